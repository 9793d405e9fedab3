package dev.tributary.source;

import dev.tributary.config.SourceDefinition;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A credential that a source's option names. Two are equal when they name the same file or hold the
 * same fixed value. Each factory gives null if the option is absent, and refuses a blank value.
 */
public abstract sealed class Secret {
  /** The options that {@link #named} reads for a user and a password. */
  public static final List<String> LOGIN_OPTIONS =
      List.of("user_env", "pass_env", "user_file", "pass_file");

  private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Z_][A-Z0-9_]{0,63}");

  /** The option holds the value itself. */
  public static @Nullable Secret inline(SourceDefinition definition, String option) {
    String value = definition.options().get(option);
    if (value != null && value.isBlank()) {
      throw definition.refuse("options." + option, "is blank");
    }
    return value == null ? null : new Fixed(value);
  }

  /** The option names an environment variable. */
  public static @Nullable Secret fromEnvironment(
      SourceDefinition definition, String option, SourceServices services) {
    String name = definition.options().get(option);
    if (name == null) {
      return null;
    }
    String value = services.environment().get(name);
    if (value == null || value.isBlank()) {
      // What does not look like a name may be the secret, pasted in its place.
      String variable = VARIABLE_NAME.matcher(name).matches() ? name : "that it names";
      throw definition.refuse(
          "options." + option,
          "the environment variable " + variable + (value == null ? " is not set" : " is empty"));
    }
    return new Fixed(value);
  }

  /** The option names a file, which may be replaced while the process runs. */
  public static @Nullable Secret fromFile(
      SourceDefinition definition, String option, SourceServices services) {
    String name = definition.options().get(option);
    if (name == null) {
      return null;
    }
    try {
      Path path = Path.of(name).toAbsolutePath().normalize();
      String value = Mounted.read(path);
      if (value.isBlank()) {
        throw definition.refuse("options." + option, "the file that it names is empty");
      }
      return new Mounted(path, value, services.vertx());
    } catch (IOException | InvalidPathException e) {
      throw definition.refuse("options." + option, "the file that it names cannot be read as text");
    }
  }

  /** Either of two options, such as {@code pass_env} and {@code pass_file} for {@code pass}. */
  public static @Nullable Secret named(
      SourceDefinition definition, String stem, SourceServices services) {
    String variable = stem + "_env";
    String file = stem + "_file";
    if (!definition.options().containsKey(file)) {
      return fromEnvironment(definition, variable, services);
    }
    if (definition.options().containsKey(variable)) {
      throw definition.refuse("options." + file, "cannot be used together with " + variable);
    }
    return fromFile(definition, file, services);
  }

  /** The value, at most a second old. It never blocks and never fails. */
  public abstract Uni<String> value();

  /** The value last seen. */
  public abstract String current();

  @Override
  public final String toString() {
    return "Secret";
  }

  private static final class Fixed extends Secret {
    private final String value;

    Fixed(String value) {
      this.value = value;
    }

    @Override
    public Uni<String> value() {
      return Uni.createFrom().item(value);
    }

    @Override
    public String current() {
      return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Fixed fixed && value.equals(fixed.value);
    }

    @Override
    public int hashCode() {
      return value.hashCode();
    }
  }

  private static final class Mounted extends Secret {
    private static final long FRESH_NANOS = 1_000_000_000;

    private final Path path;
    private final Vertx vertx;
    private volatile String current;
    private CompletableFuture<String> reading;
    private long readAt = System.nanoTime();

    Mounted(Path path, String value, Vertx vertx) {
      this.path = path;
      this.vertx = vertx;
      this.current = value;
      this.reading = CompletableFuture.completedFuture(value);
    }

    static String read(Path path) throws IOException {
      return Files.readString(path).replaceFirst("[\r\n]+\\z", "");
    }

    @Override
    public Uni<String> value() {
      return Uni.createFrom().completionStage(() -> refresh().copy());
    }

    private synchronized CompletableFuture<String> refresh() {
      if (reading.isDone() && System.nanoTime() - readAt > FRESH_NANOS) {
        readAt = System.nanoTime();
        reading =
            vertx
                .executeBlocking(() -> read(path), false)
                // A file that is being replaced can be missing or empty for a moment.
                .otherwise("")
                .map(this::remember)
                .toCompletionStage()
                .toCompletableFuture();
      }
      return reading;
    }

    private String remember(@Nullable String value) {
      if (value != null && !value.isBlank()) {
        current = value;
      }
      return current;
    }

    @Override
    public String current() {
      return current;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Mounted mounted && path.equals(mounted.path);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }
  }
}
