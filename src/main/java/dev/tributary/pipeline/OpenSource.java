package dev.tributary.pipeline;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.config.ConfigException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.source.Tls;
import io.smallrye.mutiny.Uni;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A source and what was last heard from it. The snapshots that define it alike share it, and it
 * closes when the last of them lets go.
 */
public final class OpenSource {
  private static final System.Logger LOG = System.getLogger(OpenSource.class.getName());

  private final SourceDefinition definition;
  private final Map<Path, ByteBuffer> pemFiles;
  private final Source source;
  private final SingleFlight probe;
  private final SingleFlight read;
  private final AtomicInteger references = new AtomicInteger(1);
  private volatile @Nullable List<SourceTable> tables;
  private volatile @Nullable Throwable probeFailure;
  private volatile @Nullable Throwable readFailure;
  private boolean reportedDown;

  OpenSource(
      SourceDefinition definition, SourceType type, Duration probeLimit, Duration readLimit) {
    this.definition = definition;
    // Read first, so that a file that is replaced in between is seen as replaced.
    this.pemFiles = Contents.of(Tls.files(definition));
    this.source = type.create(definition);
    this.probe =
        new SingleFlight(
            within(probeLimit, source::probe)
                .onItemOrFailure()
                .transform((_, failure) -> probeFailure = failure)
                .replaceWithVoid());
    this.read =
        new SingleFlight(
            within(readLimit, source::tables).onItemOrFailure().transform(this::heard));
  }

  public String name() {
    return definition.name();
  }

  /** Why the source is taken to be down, or null while it is up. */
  public @Nullable String problem() {
    Throwable failure = probeFailure != null ? probeFailure : readFailure;
    if (failure == null) {
      return null;
    }
    // Only these two promise a message without secrets.
    return failure instanceof QueryException || failure instanceof ConfigException
        ? failure.getMessage()
        : failure.getClass().getName();
  }

  /** Asks the source whether it is up. Never fails: the answer is in {@link #problem}. */
  public Uni<Void> probe() {
    return probe.run().invoke(this::report);
  }

  /** Reads the schemas again. Never fails: the tables that were known stay. */
  Uni<Void> read() {
    return read.run();
  }

  /** The latest tables, or null if the source has never answered. */
  @Nullable List<SourceTable> tables() {
    return tables;
  }

  boolean answersProbes() {
    return probeFailure == null;
  }

  boolean lastReadFailed() {
    return readFailure != null;
  }

  /** Whether the last read failed in a way that passes without anybody changing a file. */
  boolean unreachable() {
    return readFailure instanceof QueryException failure
        && (failure.code() == Code.SOURCE_UNAVAILABLE || failure.code() == Code.TIMEOUT);
  }

  /** The last read's failure, as a refusal of the context. */
  ConfigException refusal() {
    if (readFailure instanceof ConfigException refusal) {
      return refusal;
    }
    String key =
        definition.path() != null
            ? "path"
            : unreachable() && definition.connectionString() != null
                ? "connection_string"
                : "options";
    return definition.refuse(key, String.valueOf(problem()));
  }

  /** Whether {@code other} differs at most in its description and its place in the file. */
  boolean isDefinedBy(SourceDefinition other) {
    return essence(definition).equals(essence(other));
  }

  /** What the source's PEM files hold now, or nothing if it was opened with just that. */
  Map<Path, ByteBuffer> replacedPemFiles() {
    Map<Path, ByteBuffer> now = Contents.of(pemFiles.keySet());
    return now.equals(pemFiles) ? Map.of() : now;
  }

  OpenSource retain() {
    references.incrementAndGet();
    return this;
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      source.close();
    }
  }

  /** Logs a change between up and down. */
  synchronized void report() {
    String problem = problem();
    if (problem != null && !reportedDown) {
      LOG.log(WARNING, () -> "Source '" + name() + "' is down: " + problem);
    } else if (problem == null && reportedDown) {
      LOG.log(INFO, () -> "Source '" + name() + "' is up again");
    }
    reportedDown = problem != null;
  }

  /** Keeps the instance of each table whose columns are the same, and so the plans made for it. */
  private @Nullable Void heard(@Nullable List<SourceTable> fresh, @Nullable Throwable failure) {
    if (fresh != null) {
      Map<List<String>, SourceTable> known = new HashMap<>();
      List<SourceTable> before = tables;
      if (before != null) {
        before.forEach(table -> known.put(table.path(), table));
      }
      tables = fresh.stream().map(table -> unlessSame(known.get(table.path()), table)).toList();
    }
    readFailure = failure;
    return null;
  }

  private static SourceTable unlessSame(@Nullable SourceTable known, SourceTable fresh) {
    return known != null && known.columns().equals(fresh.columns()) ? known : fresh;
  }

  private <T> Uni<T> within(Duration limit, Supplier<Uni<? extends T>> question) {
    String silence = "Source '%s' did not answer in %d ms".formatted(name(), limit.toMillis());
    return Uni.createFrom()
        .deferred(question)
        .ifNoItem()
        .after(limit)
        .failWith(() -> new QueryException(Code.SOURCE_UNAVAILABLE, silence));
  }

  private static SourceDefinition essence(SourceDefinition d) {
    return new SourceDefinition(
        d.name(),
        d.type(),
        d.path(),
        d.connectionString(),
        d.options(),
        d.catalog(),
        d.writable(),
        d.enableCache(),
        null,
        "",
        Map.of());
  }
}
