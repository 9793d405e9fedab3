package dev.tributary.api;

import dev.tributary.batch.Type;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.SourceDefinition;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.json.JsonObject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes that describe the pipelines and the sources. */
@Path("/")
@NonBlocking
public final class CatalogRoutes {
  private final Registry registry;

  CatalogRoutes(Registry registry) {
    this.registry = registry;
  }

  @GET
  @Path("pipelines")
  public JsonObject pipelines() {
    Snapshot snapshot = registry.current();
    List<JsonObject> list = snapshot.pipelines().stream().map(CatalogRoutes::describe).toList();
    return Envelope.success(
        JsonObject.of(
            "pipelines", list, "count", list.size(), "data_sources", snapshot.sources().size()));
  }

  @GET
  @Path("pipeline/{name}")
  public JsonObject pipeline(@PathParam("name") String name) {
    Pipeline pipeline = registry.current().pipeline(name);
    JsonObject description =
        describe(pipeline)
            .put("created_at", pipeline.definition().createdAt())
            .put("updated_at", pipeline.definition().updatedAt());
    return Envelope.success(JsonObject.of("pipeline", description));
  }

  @GET
  @Path("data_source")
  public JsonObject sources() {
    List<JsonObject> list =
        registry.current().sources().stream().map(CatalogRoutes::describe).toList();
    return Envelope.success(JsonObject.of("data", list, "count", list.size()));
  }

  private static JsonObject describe(Pipeline pipeline) {
    PipelineDefinition definition = pipeline.definition();
    String segment = URLEncoder.encode(pipeline.name(), StandardCharsets.UTF_8).replace("+", "%20");
    List<JsonObject> parameters =
        pipeline.parameters().entrySet().stream()
            .map(p -> describe(p.getKey(), p.getValue(), definition.parameters().get(p.getKey())))
            .toList();
    return new JsonObject()
        .put("name", pipeline.name())
        .put("version", definition.version())
        .put("description", definition.description())
        .put("endpoint", "/" + segment + "/execute")
        .put("status", Metrics.state(pipeline))
        .put("parameters", parameters);
  }

  private static JsonObject describe(String name, Type type, @Nullable String description) {
    JsonObject schema = ParameterTypes.jsonSchema(type);
    if (description != null) {
      schema.put("description", description);
    }
    return JsonObject.of("name", name, "type", ParameterTypes.name(type), "json_schema", schema);
  }

  private static JsonObject describe(Snapshot.Entry entry) {
    SourceDefinition source = entry.definition();
    // Each type of source refuses a URL that could hold a secret, but a file source ignores it.
    boolean file = source.path() != null;
    return new JsonObject()
        .put("name", source.name())
        .put("type", source.type())
        .put("path", source.path())
        .put("url", file ? null : source.connectionString())
        .put("tables", entry.knownTables().stream().map(t -> describe(t, source)).toList());
  }

  private static JsonObject describe(SourceTable table, SourceDefinition source) {
    JsonObject description = JsonObject.of("name", String.join(".", table.path()));
    if (source.description() != null) {
      description.put("description", source.description());
    }
    return description.put("schema", table.columns().stream().map(c -> describe(c)).toList());
  }

  private static JsonObject describe(SourceColumn column) {
    return JsonObject.of(
        "name", column.name(), "type", column.arrowType(), "nullable", column.nullable());
  }
}
