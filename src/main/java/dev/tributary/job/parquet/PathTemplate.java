package dev.tributary.job.parquet;

import static java.util.stream.Collectors.toCollection;

import dev.tributary.config.YamlMap;
import dev.tributary.job.JobException;
import dev.tributary.storage.Location;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A destination's path, in which a parameter can fill in a part of a name and nothing more. */
record PathTemplate(String text) {
  private static final String KEY = "path";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([A-Za-z_][A-Za-z0-9_]*)}");
  private static final Pattern VALUE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

  static PathTemplate of(YamlMap yaml) {
    PathTemplate path = new PathTemplate(yaml.text(KEY).strip());
    if (path.text.matches("(?s)(\\w+:/+|/|\\./)?[^/]*\\{.*")) {
      throw yaml.refuse(KEY, "must not have a parameter in its bucket or its first directory");
    }
    if (path.text.matches("(?s)~.*|.*\\$\\{.*") || path.sample().matches("(?s).*[{}].*")) {
      throw yaml.refuse(
          KEY, "may have {parameters}, but no ~ in front, ${variable} or other brace");
    }
    try {
      Location.parse(path.sample());
    } catch (IllegalArgumentException e) {
      throw yaml.refuse(KEY, String.valueOf(e.getMessage()));
    }
    return path;
  }

  private String sample() {
    return PLACEHOLDER.matcher(text).replaceAll("x");
  }

  boolean isInS3() {
    return Location.parse(sample()) instanceof Location.Bucket;
  }

  Set<String> parameters() {
    return PLACEHOLDER
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .collect(toCollection(LinkedHashSet::new));
  }

  Location resolve(Map<String, @Nullable Object> values) {
    return Location.parse(
        PLACEHOLDER.matcher(text).replaceAll(found -> part(found.group(1), values)));
  }

  private static String part(String name, Map<String, @Nullable Object> values) {
    Object value = values.get(name);
    if (value == null || !VALUE.matcher(value.toString()).matches()) {
      throw new JobException(
          JobException.Kind.INVALID_REQUEST,
          "Parameter '%s' is a part of the destination's path, so it must be a letter or digit and"
                  .formatted(name)
              + " then up to 127 letters, digits, dots, hyphens and underscores");
    }
    return value.toString();
  }
}
