package dev.tributary.config;

import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline file.
 *
 * @param parameters those that the file mentions, in its order
 * @param queryLine the file's line, from 1, on which the first line of {@code query} stands
 */
public record PipelineDefinition(
    String name,
    String version,
    @Nullable String description,
    @Nullable String createdAt,
    @Nullable String updatedAt,
    String query,
    Map<String, ParameterDefinition> parameters,
    Serving serving,
    String file,
    int queryLine) {

  /** How calls are answered. A {@code timeout} takes the place of the server's own. */
  public record Serving(@Nullable Duration timeout, OptionalLong maxRows, @Nullable Cache cache) {
    public static final Serving USUAL = new Serving(null, OptionalLong.empty(), null);
  }

  /**
   * A result is fresh for {@code ttl}, and is then served for {@code stale} while it is renewed.
   */
  public record Cache(Duration ttl, Duration stale) {}

  /** A refusal that names the file, the query's line, this pipeline and the key. */
  public ConfigException refuse(String key, String reason) {
    return ConfigException.at(
        file, queryLine, "pipeline '%s': %s: %s".formatted(name, key, reason));
  }
}
