package dev.tributary.api;

import static dev.tributary.api.OpenApiDocument.array;
import static dev.tributary.api.OpenApiDocument.object;
import static dev.tributary.api.OpenApiDocument.type;

import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Schemas;
import dev.tributary.source.OutputTable;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import jakarta.inject.Singleton;
import java.util.List;

/** An operation in the OpenAPI document for each source that can be written to. */
@Singleton
final class OutputOperations implements Operations {
  private final Registry registry;

  OutputOperations(Registry registry) {
    this.registry = registry;
  }

  @Override
  public void describe(OpenApiDocument document, Caller caller) {
    List<OutputTable> tables =
        HeldOutput.all(registry.current()).stream()
            .filter(table -> caller.maySee(Right.OUTPUT, table.source()))
            .toList();
    if (tables.isEmpty()) {
      return;
    }
    JsonObject written =
        document.schema(
            "RowsWritten",
            object("success", "boolean", "rows", "integer", "timestamp", "date-time"));
    JsonObject failed = document.schema("RowsFailed", failed(document));
    for (OutputTable table : tables) {
      String name = table.source();
      JsonObject row = document.schema(name + " output row", row(table));
      document
          .operation(
              "POST", "/outputs/" + OpenApiDocument.segment(name), "Outputs", "write " + name)
          .summary("Upsert rows into " + name, "A column that a row leaves out keeps its value.")
          .body(array(row))
          .orBody(OutputRoutes.LINES, row)
          .errors(400, 404, 408, 413, 415, 429)
          .response(200, "Every row is written", written)
          .response(422, "Some rows are refused, and the others are written", failed)
          .response(500, "The source refused the credentials, or Tributary itself failed", failed)
          .response(503, "Some rows may not be written, and can be sent again", failed);
    }
  }

  private static JsonObject row(OutputTable table) {
    List<String> key = table.key().stream().map(i -> table.columns().get(i).name()).toList();
    JsonObject schema = Schemas.row(table.fields());
    for (String column : key) {
      JsonObject property = schema.getJsonObject("properties").getJsonObject(column);
      property.put("type", property.getJsonArray("type").getString(0));
    }
    return schema.put("required", new JsonArray(key));
  }

  private static JsonObject failed(OpenApiDocument document) {
    JsonObject failure =
        document.schema(
            "RowFailure",
            object("rows", array(type("integer")), "error", "string", "retryable", "boolean"));
    JsonObject envelope = ApiError.schema();
    envelope
        .getJsonObject("properties")
        .put(
            "details",
            object("written", "integer", "failed", "integer", "failures", array(failure))
                .mergeIn(type("object?")));
    return envelope;
  }
}
