package dev.tributary.config;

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
    return ConfigException.at(file, line, "source '%s': %s: %s".formatted(name, key, reason));
  }

  /** Options and connection strings may hold secrets, so they are left out. */
  @Override
  public String toString() {
    return type + " source '" + name + "'";
  }
}
