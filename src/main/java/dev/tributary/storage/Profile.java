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
    if (name.equals("default")) {
      read(config, name, values);
    }
    read(config, "profile " + name, values);
    read(file(options, "AWS_SHARED_CREDENTIALS_FILE", "credentials"), name, values);
    if (chosen != null && values.isEmpty()) {
      throw new IOException("AWS_PROFILE names '" + name + "', which no shared file has");
    }
    return values;
  }

  /** Were it ignored, data that is meant for another server would go to Amazon. */
  static @Nullable String endpoint(S3Options options) throws IOException {
    Map<String, String> profile = read(options);
    if (profile.containsKey("services")) {
      throw new IOException(
          "the AWS profile uses services, which is not supported; set " + S3Options.ENDPOINT);
    }
    return profile.get("endpoint_url");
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
    // A key without a value, such as s3, has the indented lines after it as its own.
    boolean nested = false;
    for (String line : Files.readAllLines(file)) {
      String text = line.replaceFirst("(^|\\s)[#;].*", "").strip();
      int equals = text.indexOf('=');
      if (text.startsWith("[")) {
        inside = text.replaceAll("[\\[\\]\\s]+", " ").strip().equals(section);
        nested = false;
      } else if (inside && equals > 0 && !(nested && Character.isWhitespace(line.charAt(0)))) {
        nested = equals == text.length() - 1;
        values.put(text.substring(0, equals).strip(), text.substring(equals + 1).strip());
      }
    }
  }
}
