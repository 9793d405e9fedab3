package dev.tributary.config;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline file.
 *
 * @param parameters each described parameter's name and description, in the file's order
 * @param queryLine the file's line, from 1, on which the first line of {@code query} stands
 */
public record PipelineDefinition(
    String name,
    String version,
    @Nullable String description,
    @Nullable String createdAt,
    @Nullable String updatedAt,
    String query,
    Map<String, String> parameters,
    String file,
    int queryLine) {

  /** A refusal that names the file, the query's line, this pipeline and the key. */
  public ConfigException refuse(String key, String reason) {
    return ConfigException.at(
        file, queryLine, "pipeline '%s': %s: %s".formatted(name, key, reason));
  }
}
