package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.plan.PreparedQuery;
import java.util.Map;

/** A pipeline, as planned for one snapshot's tables. */
public sealed interface Pipeline {
  PipelineDefinition definition();

  default String name() {
    return definition().name();
  }

  /** Each parameter's type; empty until the pipeline is planned. */
  default Map<String, Type> parameters() {
    return Map.of();
  }

  /** It can run. */
  record Ready(PipelineDefinition definition, PreparedQuery query) implements Pipeline {
    @Override
    public Map<String, Type> parameters() {
      return query.parameters();
    }
  }

  /** It reads a source that has never answered, and is planned when that does. */
  record Waiting(PipelineDefinition definition, OpenSource source) implements Pipeline {}

  /** Its SQL does not fit the tables. {@code line} is within the query, from 1; 0 if unknown. */
  record Broken(PipelineDefinition definition, String reason, int line) implements Pipeline {
    /** The reason, with the place in the pipeline's file. */
    public String located() {
      int fileLine = definition.queryLine() + Math.max(line - 1, 0);
      return "%s:%d: pipeline '%s': spec.query: %s"
          .formatted(definition.file(), fileLine, name(), reason);
    }

    QueryException failure() {
      return new QueryException(
          Code.SCHEMA_CHANGED, "Pipeline '" + name() + "' does not fit its tables: " + reason);
    }
  }
}
