package dev.tributary.api;

import dev.tributary.api.QueryExchange.Order;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.RunningQuery;
import dev.tributary.pipeline.Statement;
import dev.tributary.sql.Statement.Mode;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/** The routes that run queries, list them and stop them. */
@Path("/")
@NonBlocking
public final class QueryRoutes {
  private final Registry registry;
  private final Queries queries;
  private final Telemetry telemetry;
  private final ResponseBuffers buffers;
  private final ApiOptions options;

  QueryRoutes(
      Registry registry,
      Queries queries,
      Telemetry telemetry,
      ResponseBuffers buffers,
      ApiOptions options) {
    this.buffers = buffers;
    this.registry = registry;
    this.queries = queries;
    this.telemetry = telemetry;
    this.options = options;
  }

  @POST
  @Path("{name}/execute")
  @Needs(Right.PIPELINE)
  public Uni<Void> execute(@PathParam("name") String name, RoutingContext http) {
    return call(http, name, Mode.RUN);
  }

  @POST
  @Path("{name}/explain")
  @Needs({Right.EXPLAIN, Right.PIPELINE})
  public Uni<Void> explain(
      @PathParam("name") String name, @QueryParam("analyze") boolean analyze, RoutingContext http) {
    return call(http, name, analyze ? Mode.EXPLAIN_ANALYZE : Mode.EXPLAIN);
  }

  @POST
  @Path("query")
  @Needs(Right.SQL)
  public Uni<Void> query(RoutingContext http) {
    return serve(
        http,
        Metrics.AD_HOC,
        body -> {
          AdHocRequest request = AdHocRequest.of(body, options.maxSqlLength());
          return new Order(
              new Statement.AdHoc(request.sql()), OptionalLong.of(request.maxRows()), Mode.RUN);
        });
  }

  @GET
  @Path("queries")
  @Needs(Right.QUERIES)
  public JsonObject queries() {
    List<JsonObject> list = queries.all().stream().map(QueryRoutes::describe).toList();
    return Envelope.success(JsonObject.of("queries", list, "count", list.size()));
  }

  @DELETE
  @Path("queries/{id}")
  @Needs(Right.QUERIES)
  public JsonObject cancel(@PathParam("id") String id) {
    for (RunningQuery query : queries.all()) {
      if (Long.toString(query.id()).equals(id)) {
        query.cancel();
        return Envelope.success(JsonObject.of("id", query.id(), "cancelled", true));
      }
    }
    throw new ApiError(404, "query_not_found", "No running query has the id '" + id + "'");
  }

  private Uni<Void> call(RoutingContext http, String name, Mode mode) {
    return serve(
        http,
        label(name),
        body -> {
          Caller caller = Caller.of(http);
          OptionalLong cap =
              CatalogRoutes.find(registry.current(), name, caller).definition().serving().maxRows();
          return new Order(new Statement.Call(name, body.values(), caller::claim), cap, mode);
        });
  }

  private Uni<Void> serve(RoutingContext http, String label, Function<JsonFields, Order> order) {
    return new QueryExchange(http, queries, telemetry.observe(http, label), buffers.allocator())
        .serve(BodyReader.read(http, options), order);
  }

  /** Callers choose the name, so only a loaded one becomes a label. */
  private String label(String name) {
    return registry.current().hasPipeline(name) ? name : Metrics.UNKNOWN;
  }

  /** Ad-hoc SQL is left out, because its literals are the caller's values. */
  private static JsonObject describe(RunningQuery query) {
    return new JsonObject()
        .put("id", query.id())
        .put("request_id", query.caller().requestId())
        .put("session_id", query.caller().sessionId())
        .put("pipeline", query.pipeline())
        .put("state", query.isQueued() ? "queued" : "running")
        .put("started_at", query.startedAt().toString())
        .put("elapsed_ms", Duration.between(query.startedAt(), Instant.now()).toMillis());
  }
}
