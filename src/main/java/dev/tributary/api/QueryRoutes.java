package dev.tributary.api;

import dev.tributary.api.QueryExchange.Request;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.RunningQuery;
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
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** The routes that run queries, list them and stop them. */
@Path("/")
@NonBlocking
public final class QueryRoutes {
  private static final String ANALYZE = "analyze";

  private final Registry registry;
  private final Queries queries;
  private final Telemetry telemetry;
  private final Calls calls;
  private final CachedCalls cache;
  private final ApiOptions options;
  private final RequestMemory memory;

  QueryRoutes(
      Registry registry,
      Queries queries,
      Telemetry telemetry,
      Calls calls,
      CachedCalls cache,
      ApiOptions options,
      RequestMemory memory) {
    this.registry = registry;
    this.queries = queries;
    this.telemetry = telemetry;
    this.calls = calls;
    this.cache = cache;
    this.options = options;
    this.memory = memory;
  }

  @POST
  @Path("{name}/execute")
  @Needs(Right.PIPELINE)
  public Uni<Void> execute(@PathParam("name") String name, RoutingContext http) {
    return post(http, name, Mode.RUN, false);
  }

  @GET
  @Path("{name}/execute")
  @Needs(Right.PIPELINE)
  public Uni<Void> fetch(@PathParam("name") String name, RoutingContext http) {
    return get(http, name, false);
  }

  /**
   * Under {@code v1} are the operations of the OpenAPI document, whose JSON suits typed clients.
   */
  @POST
  @Path("v1/{name}/execute")
  @Needs(Right.PIPELINE)
  public Uni<Void> executeTyped(@PathParam("name") String name, RoutingContext http) {
    return post(http, name, Mode.RUN, true);
  }

  @GET
  @Path("v1/{name}/execute")
  @Needs(Right.PIPELINE)
  public Uni<Void> fetchTyped(@PathParam("name") String name, RoutingContext http) {
    return get(http, name, true);
  }

  @POST
  @Path("{name}/explain")
  @Needs({Right.EXPLAIN, Right.PIPELINE})
  public Uni<Void> explain(@PathParam("name") String name, RoutingContext http) {
    boolean analyze = QueryString.of(http.request().uri()).flag(ANALYZE);
    return post(http, name, analyze ? Mode.EXPLAIN_ANALYZE : Mode.EXPLAIN, false);
  }

  @POST
  @Path("query")
  @Needs(Right.SQL)
  public Uni<Void> query(RoutingContext http) {
    return adHoc(http, false);
  }

  @POST
  @Path("v1/query")
  @Needs(Right.SQL)
  public Uni<Void> queryTyped(RoutingContext http) {
    return adHoc(http, true);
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

  private Uni<Void> post(RoutingContext http, String name, Mode mode, boolean typed) {
    return serveBody(
        http,
        label(name),
        body -> {
          Order order = calls.pipeline(Caller.of(http), name, body, mode);
          QueryString query = QueryString.of(http.request().uri());
          if (!query.entries().isEmpty()) {
            refuseStrayValues(query, name, mode);
          }
          return new Request(order, Representation.of(http.request(), query, typed, _ -> false));
        });
  }

  /** Ignored, such a value would leave its parameter at the default without a word. */
  private void refuseStrayValues(QueryString query, String pipeline, Mode mode) {
    for (String name : parameters(pipeline)) {
      boolean option =
          Representation.OPTIONS.contains(name) || (mode != Mode.RUN && name.equals(ANALYZE));
      if (query.has(name) && !option) {
        throw ApiError.field(name, "belongs in the body of a POST, or in the URL of a GET");
      }
    }
  }

  private Uni<Void> get(RoutingContext http, String name, boolean typed) {
    return serve(
        http,
        label(name),
        Uni.createFrom()
            .item(
                () -> {
                  QueryString query = QueryString.of(http.request().uri());
                  Order order = calls.pipeline(Caller.of(http), name, query.values(), Mode.RUN);
                  Predicate<String> taken =
                      option -> query.has(option) && parameters(name).contains(option);
                  return new Request(order, Representation.of(http.request(), query, typed, taken));
                }));
  }

  private Set<String> parameters(String pipeline) {
    return registry.current().pipeline(pipeline).parameters().keySet();
  }

  private Uni<Void> adHoc(RoutingContext http, boolean typed) {
    return serveBody(
        http,
        Metrics.AD_HOC,
        body ->
            new Request(
                calls.adHoc(Caller.of(http), body),
                Representation.of(
                    http.request(), QueryString.of(http.request().uri()), typed, _ -> false)));
  }

  private Uni<Void> serveBody(
      RoutingContext http, String label, Function<JsonFields, Request> meaning) {
    RequestMemory.Hold hold = memory.open();
    return serve(
            http, label, BodyReader.read(http, options, hold).map(JsonFields::parse).map(meaning))
        .eventually(hold::close);
  }

  private Uni<Void> serve(RoutingContext http, String label, Uni<Request> request) {
    Observation observation = telemetry.observe(http, label);
    return new QueryExchange(http, calls, cache, observation).serve(request);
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
