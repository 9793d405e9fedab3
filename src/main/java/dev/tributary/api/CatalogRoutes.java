package dev.tributary.api;

import dev.tributary.batch.ArrowNames;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.SourceDefinition;
import dev.tributary.pipeline.Parameter;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Schemas;
import dev.tributary.pipeline.Snapshot;
import dev.tributary.pipeline.UnknownPipelineException;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;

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
  @Needs({})
  public JsonObject pipelines(RoutingContext http) {
    Snapshot snapshot = registry.current();
    Caller caller = Caller.of(http);
    List<JsonObject> list =
        snapshot.pipelines().stream()
            .filter(pipeline -> caller.maySee(Right.PIPELINE, pipeline.name()))
            .map(CatalogRoutes::describe)
            .toList();
    int sources = caller.may(Right.METADATA) ? snapshot.sources().size() : 0;
    return Envelope.success(
        JsonObject.of("pipelines", list, "count", list.size(), "data_sources", sources));
  }

  @GET
  @Path("pipeline/{name}")
  @Needs({})
  public JsonObject pipeline(@PathParam("name") String name, RoutingContext http) {
    Caller caller = Caller.of(http);
    if (!caller.maySee(Right.PIPELINE, name)) {
      caller.require(Right.PIPELINE, name);
    }
    Pipeline pipeline = find(registry.current(), name, caller);
    JsonObject description =
        describe(pipeline)
            .put("created_at", pipeline.definition().createdAt())
            .put("updated_at", pipeline.definition().updatedAt());
    if (pipeline instanceof Pipeline.Ready ready) {
      description.put("row_schema", Schemas.of(ready).row());
    }
    return Envelope.success(JsonObject.of("pipeline", description));
  }

  @GET
  @Path("data_source")
  @Needs(Right.METADATA)
  public JsonObject sources() {
    List<JsonObject> list =
        registry.current().sources().stream().map(CatalogRoutes::describe).toList();
    return Envelope.success(JsonObject.of("data", list, "count", list.size()));
  }

  /** The pipeline of this name, or a 404 that lists only those which the caller may see. */
  static Pipeline find(Snapshot snapshot, String name, Caller caller) {
    if (snapshot.hasPipeline(name)) {
      return snapshot.pipeline(name);
    }
    throw new UnknownPipelineException(
        name,
        snapshot.pipelines().stream()
            .map(Pipeline::name)
            .filter(other -> caller.maySee(Right.PIPELINE, other))
            .toList());
  }

  private static JsonObject describe(Pipeline pipeline) {
    PipelineDefinition definition = pipeline.definition();
    List<Parameter> open =
        pipeline instanceof Pipeline.Ready ready ? ready.inputs().open() : List.of();
    return new JsonObject()
        .put("name", pipeline.name())
        .put("version", definition.version())
        .put("description", definition.description())
        .put("endpoint", "/" + OpenApiDocument.segment(pipeline.name()) + "/execute")
        .put("status", Metrics.state(pipeline))
        .put("parameters", open.stream().map(CatalogRoutes::describe).toList());
  }

  static JsonObject describe(Parameter parameter) {
    return new JsonObject()
        .put("name", parameter.name())
        .put("type", ArrowNames.of(parameter.type()))
        .put("required", parameter.isRequired())
        .put("json_schema", Schemas.of(parameter));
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
