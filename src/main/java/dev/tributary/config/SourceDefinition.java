package dev.tributary.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a context's {@code data_sources}.
 *
 * @param catalog whether {@code hierarchy_level} is {@code catalog}
 * @param writable whether {@code access_mode} is {@code read_write}
 * @param file the context file
 * @param lines the line of each key, such as {@code path} or {@code options.table}
 */
public record SourceDefinition(
    String name,
    String type,
    @Nullable String path,
    @Nullable String connectionString,
    Map<String, String> options,
    boolean catalog,
    boolean writable,
    boolean enableCache,
    @Nullable String description,
    String file,
    Map<String, Integer> lines) {

  /** A refusal that names the file, the line, this source and the key. */
  public ConfigException refuse(String key, String reason) {
    int line = lines.getOrDefault(key, lines.getOrDefault("name", 1));
    return ConfigException.at(
        file, line, "source '%s': %s: %s".formatted(name, YamlMap.shown(key), reason));
  }

  /** With a misspelt option ignored, the source would not be the one that was meant. */
  public void refuseOptionsOtherThan(List<String> known) {
    for (String option : options.keySet()) {
      if (!known.contains(option)) {
        throw refuse(
            "options." + option, "is not known; the options are " + String.join(", ", known));
      }
    }
  }

  /** An option that is true or false, in any case. */
  public boolean flag(String option, boolean otherwise) {
    String value = options.getOrDefault(option, String.valueOf(otherwise));
    if (!value.matches("(?i)true|false")) {
      throw refuse("options." + option, "must be true or false");
    }
    return Boolean.parseBoolean(value);
  }

  /** The same, as if the file had this option. */
  public SourceDefinition withOption(String option, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(option, value);
    return with(connectionString, more);
  }

  /** The same, as if the file had this connection string. */
  public SourceDefinition withConnectionString(String other) {
    return with(other, options);
  }

  private SourceDefinition with(@Nullable String url, Map<String, String> all) {
    return new SourceDefinition(
        name, type, path, url, all, catalog, writable, enableCache, description, file, lines);
  }

  /** Options and connection strings may hold secrets, so they are left out. */
  @Override
  public String toString() {
    return type + " source '" + name + "'";
  }
}
