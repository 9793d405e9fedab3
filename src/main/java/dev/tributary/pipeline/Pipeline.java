package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.plan.PreparedQuery;
import java.util.LinkedHashMap;
import java.util.Map;

/** A pipeline, as planned for one snapshot's tables. */
public sealed interface Pipeline {
  PipelineDefinition definition();

  default String name() {
    return definition().name();
  }

  /** The type of each parameter that a caller may give; empty until the pipeline is planned. */
  default Map<String, Type> parameters() {
    return Map.of();
  }

  /** It can run. */
  record Ready(PipelineDefinition definition, PreparedQuery query, ParameterSet inputs)
      implements Pipeline {
    @Override
    public Map<String, Type> parameters() {
      Map<String, Type> types = new LinkedHashMap<>();
      inputs.open().forEach(parameter -> types.put(parameter.name(), parameter.type()));
      return types;
    }
  }

  /** It reads a source that has never answered, and is planned when that does. */
  record Waiting(PipelineDefinition definition, OpenSource source) implements Pipeline {}

  /**
   * What its file has under {@code key} does not fit. {@code line} is within the query, from 1; 0
   * if unknown.
   */
  record Broken(PipelineDefinition definition, String key, String reason, int line)
      implements Pipeline {
    /** The reason, with the place in the file. {@code kind} is "pipeline" or "job". */
    public String located(String kind) {
      int fileLine = definition.queryLine() + Math.max(line - 1, 0);
      return "%s:%d: %s '%s': %s: %s"
          .formatted(definition.file(), fileLine, kind, name(), key, reason);
    }

    QueryException failure() {
      return new QueryException(
          Code.SCHEMA_CHANGED, "Pipeline '" + name() + "' does not fit its tables: " + reason);
    }
  }
}
