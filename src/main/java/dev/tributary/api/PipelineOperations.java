package dev.tributary.api;

import static dev.tributary.api.OpenApiDocument.anyObject;
import static dev.tributary.api.OpenApiDocument.array;
import static dev.tributary.api.OpenApiDocument.object;
import static dev.tributary.api.OpenApiDocument.type;

import dev.tributary.config.PipelineDefinition;
import dev.tributary.format.Format;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Schemas;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.Objects;

/** An operation for each pipeline, and one for ad-hoc SQL. */
@Singleton
final class PipelineOperations implements Operations {
  private final Registry registry;

  PipelineOperations(Registry registry) {
    this.registry = registry;
  }

  @Override
  public void describe(OpenApiDocument document, Caller caller) {
    registry.current().pipelines().stream()
        .filter(pipeline -> caller.maySee(Right.PIPELINE, pipeline.name()))
        .sorted(Comparator.comparing(Pipeline::name))
        .forEach(pipeline -> describe(document, pipeline));
    if (caller.may(Right.SQL)) {
      JsonObject request = object("sql", "string");
      JsonObject maxRows = type("int64").put("minimum", 1);
      request
          .getJsonObject("properties")
          .put("max_rows", maxRows.put("default", AdHocRequest.DEFAULT_MAX_ROWS));
      OpenApiDocument.Operation operation =
          document
              .operation("POST", "/v1/query", "Sql", "ad hoc query")
              .summary("Run one read-only statement", null)
              .body(document.schema("ad hoc request", request));
      answers(operation, document.schema("ad hoc result", envelope(anyObject(), true)), false);
    }
  }

  private static void describe(OpenApiDocument document, Pipeline pipeline) {
    String name = pipeline.name();
    PipelineDefinition.Serving serving = pipeline.definition().serving();
    String description = pipeline.definition().description();
    Schemas schemas = new Schemas(anyObject(), anyObject());
    if (pipeline instanceof Pipeline.Ready ready) {
      schemas = Schemas.of(ready);
    } else {
      String note = " (Its schemas are not known while it is " + Metrics.state(pipeline) + ".)";
      description = (Objects.requireNonNullElse(description, "") + note).strip();
    }
    OpenApiDocument.Operation operation =
        document
            .operation(
                "POST", "/v1/" + OpenApiDocument.segment(name) + "/execute", "Pipelines", name)
            .summary(name, description)
            .body(document.schema(name + " parameters", schemas.parameters()));
    JsonObject row = document.schema(name + " row", schemas.rowWithSafeNumbers());
    JsonObject result = envelope(row, serving.maxRows().isPresent());
    answers(operation, document.schema(name + " result", result), serving.cache() != null);
  }

  private static JsonObject envelope(JsonObject row, boolean capped) {
    JsonObject schema =
        object(
            "success", "boolean",
            "data", array(row),
            "rows", "int64",
            "execution_time_ms", "int64",
            "timestamp", "date-time");
    if (capped) {
      JsonObject truncated = type("boolean").put("description", "Whether rows were left out");
      schema.getJsonObject("properties").put("truncated", truncated);
    }
    return schema;
  }

  private static void answers(
      OpenApiDocument.Operation operation, JsonObject result, boolean cached) {
    JsonObject content = new JsonObject();
    for (Format format : Format.values()) {
      // With a second schema, a generator would have to choose between them.
      content.put(
          format.mediaType(),
          format == Format.JSON ? JsonObject.of("schema", result) : new JsonObject());
    }
    JsonObject headers =
        JsonObject.of(ResponseWriter.TRUNCATED, header("With a row cap: whether it cut the rows"));
    if (cached) {
      headers
          .put(QueryExchange.CACHE_STATUS, header("HIT, STALE, MISS, SHARED or BYPASS"))
          .put(
              "ETag",
              header("Sent back in If-None-Match, it gives a 304 if the rows are the same"));
      operation.response(304, JsonObject.of("description", "The rows are those of If-None-Match"));
    }
    operation
        .parameter(
            "query",
            "numbers",
            type("string").put("enum", new JsonArray(Representation.NUMBERS)),
            "With safe, the default, a number that JavaScript would change comes as a string: an"
                + " integer beyond 2^53, a decimal of more than 15 digits, NaN and the infinities."
                + " With plain, every number is a JSON number, and NaN and the infinities are null.")
        .response(
            200,
            JsonObject.of(
                "description",
                "The rows, in the accepted format",
                "headers",
                headers,
                "content",
                content))
        .errors(400, 404, 408, 409, 413, 415, 422, 429, 503, 504, 507);
  }

  private static JsonObject header(String description) {
    return JsonObject.of("description", description, "schema", type("string"));
  }
}
