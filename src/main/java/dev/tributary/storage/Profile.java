package dev.tributary.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The chosen profile in AWS's shared {@code config} and {@code credentials} files. */
final class Profile {
  private Profile() {}

  static Map<String, String> read(S3Options options) throws IOException {
    String chosen = options.get("AWS_PROFILE");
    String name = Objects.requireNonNullElse(chosen, "default");
    Map<String, String> values = new HashMap<>();
    Path config = file(options, "AWS_CONFIG_FILE", "config");
    read(config, name.equals("default") ? name : "profile " + name, values);
    read(file(options, "AWS_SHARED_CREDENTIALS_FILE", "credentials"), name, values);
    if (chosen != null && values.isEmpty()) {
      throw new IOException("AWS_PROFILE names '" + name + "', which no shared file has");
    }
    return values;
  }

  private static @Nullable Path file(S3Options options, String variable, String usual) {
    String given = options.get(variable);
    String home = options.get("HOME");
    return given != null ? Path.of(given) : home == null ? null : Path.of(home, ".aws", usual);
  }

  private static void read(@Nullable Path file, String section, Map<String, String> values)
      throws IOException {
    if (file == null || !Files.exists(file)) {
      return;
    }
    boolean inside = false;
    for (String line : Files.readAllLines(file)) {
      String text = line.replaceFirst("(^|\\s)[#;].*", "").strip();
      int equals = text.indexOf('=');
      if (text.startsWith("[")) {
        inside = text.replaceAll("[\\[\\]\\s]+", " ").strip().equals(section);
      } else if (inside && equals > 0) {
        values.put(text.substring(0, equals).strip(), text.substring(equals + 1).strip());
      }
    }
  }
}
