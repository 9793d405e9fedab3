package dev.tributary.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One job file.
 *
 * @param pipeline its metadata, query and parameters, which are written as a pipeline's are
 * @param destination {@code spec.destination}, which its kind of destination reads and checks
 * @param timeout how long a run may take; null for as long as it needs
 */
public record JobDefinition(
    PipelineDefinition pipeline, YamlMap destination, @Nullable Duration timeout) {
  public String name() {
    return pipeline.name();
  }
}
