package dev.tributary.config;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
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

  /** The query as a pipeline, without the parameters that only the destination has. */
  public PipelineDefinition query(Set<String> destinationParameters) {
    PipelineDefinition p = pipeline;
    Map<String, ParameterDefinition> own = new LinkedHashMap<>(p.parameters());
    own.keySet()
        .removeIf(
            name -> destinationParameters.contains(name) && !p.query().contains("{" + name + "}"));
    return new PipelineDefinition(
        p.name(),
        p.version(),
        p.description(),
        p.createdAt(),
        p.updatedAt(),
        p.query(),
        own,
        p.serving(),
        p.file(),
        p.queryLine());
  }
}
