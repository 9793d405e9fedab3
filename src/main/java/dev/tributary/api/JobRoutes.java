package dev.tributary.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.job.Job;
import dev.tributary.job.JobException;
import dev.tributary.job.JobService;
import dev.tributary.job.RunJson;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRequest;
import dev.tributary.job.TimeSpan;
import dev.tributary.pipeline.Parameter;
import dev.tributary.pipeline.ParametersException;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/**
 * The routes that start jobs and follow their runs. A caller sees the runs of the jobs they may
 * run.
 */
@Path("/")
public final class JobRoutes {
  static final int USUAL_LIMIT = 50;
  static final int MAX_LIMIT = 500;

  private final JobService.Provider provider;
  private final ApiOptions options;
  private final RequestMemory memory;

  JobRoutes(JobService.Provider provider, ApiOptions options, RequestMemory memory) {
    this.provider = provider;
    this.options = options;
    this.memory = memory;
  }

  @GET
  @Path("jobs")
  @NonBlocking
  @Needs({})
  public JsonObject jobs(RoutingContext http) {
    Caller caller = Caller.of(http);
    List<JsonObject> list =
        provider.require().jobs().all().stream()
            .filter(job -> caller.maySee(Right.JOB, job.name()))
            .map(JobRoutes::describe)
            .toList();
    return Envelope.success(JsonObject.of("jobs", list, "count", list.size()));
  }

  @POST
  @Path("jobs/{name}/run")
  @NonBlocking
  @Needs(Right.JOB)
  public Uni<JsonObject> run(@PathParam("name") String name, RoutingContext http) {
    JobService service = provider.require();
    Job job = service.jobs().named(name);
    TimeSpan backfill = backfill(http);
    String caller = Caller.of(http).name();
    RequestMemory.Hold hold = memory.open();
    return BodyReader.read(http, options, hold)
        .emitOn(Infrastructure.getDefaultWorkerPool())
        .map(body -> new RunRequest(JsonFields.parse(body).values(), backfill))
        .map(request -> service.runner().submit(job, request, caller))
        .map(run -> JsonObject.of("run_id", run.id(), "status", run.status().label()))
        .onTermination()
        .invoke(hold::close)
        .onFailure(QueryException.class)
        .transform(JobRoutes::refusal);
  }

  @GET
  @Path("jobs/runs")
  @NonBlocking
  @Needs(value = Right.JOB, on = Needs.ANY)
  public JsonObject runs(
      @QueryParam("job") @Nullable String job,
      @QueryParam("limit") @Nullable String limit,
      RoutingContext http) {
    Caller caller = Caller.of(http);
    List<ObjectNode> list =
        provider
            .require()
            .runner()
            .runs()
            .filter(
                run -> (job == null || job.equals(run.job())) && caller.may(Right.JOB, run.job()))
            .limit(limit(limit))
            .map(run -> shown(run, caller))
            .toList();
    return Envelope.success(JsonObject.of("runs", list, "count", list.size()));
  }

  @GET
  @Path("jobs/runs/{id}")
  @NonBlocking
  @Needs(value = Right.JOB, on = Needs.ANY)
  public JsonNode status(@PathParam("id") String id, RoutingContext http) {
    return visible(id, http)
        .map(run -> shown(run, Caller.of(http)))
        .orElseThrow(
            () ->
                new ApiError(
                    404, "unknown_run", "There is no run '" + id + "'", Map.of("run_id", id)));
  }

  @POST
  @Path("jobs/runs/{id}/cancel")
  @Blocking
  @Needs(value = Right.JOB, on = Needs.ANY)
  public JsonObject cancel(@PathParam("id") String id, RoutingContext http) {
    boolean cancelled = visible(id, http).isPresent() && provider.require().runner().cancel(id);
    return Envelope.success(JsonObject.of("run_id", id, "cancelled", cancelled));
  }

  private static ObjectNode shown(RunRecord run, Caller caller) {
    String instead = run.cause() == null ? null : Causes.instead(run.cause(), caller);
    return instead == null ? RunJson.of(run) : RunJson.of(run).put("error", instead);
  }

  private Optional<RunRecord> visible(String id, RoutingContext http) {
    return provider
        .require()
        .runner()
        .find(id)
        .filter(run -> Caller.of(http).may(Right.JOB, run.job()));
  }

  /** Were an unknown key ignored, a misspelt one would widen the backfill. */
  private static @Nullable TimeSpan backfill(RoutingContext http) {
    for (String key : http.queryParams().names()) {
      if (!Set.of("from", "to").contains(key) || http.queryParam(key).size() > 1) {
        throw new ApiError(
            400,
            ApiError.INVALID_REQUEST,
            "The query string takes only 'from' and 'to', once each; parameters go in the body");
      }
    }
    return TimeSpan.parse(http.queryParams().get("from"), http.queryParams().get("to"));
  }

  private static int limit(@Nullable String text) {
    try {
      return text == null ? USUAL_LIMIT : Math.clamp(Long.parseLong(text), 1, MAX_LIMIT);
    } catch (NumberFormatException e) {
      throw new ApiError(400, ApiError.INVALID_REQUEST, "limit must be a whole number");
    }
  }

  private static JsonObject describe(Job job) {
    PipelineDefinition definition = job.definition().pipeline();
    List<Parameter> parameters = job.inputs().open();
    return new JsonObject()
        .put("name", job.name())
        .put("version", definition.version())
        .put("description", definition.description())
        .put("status", Metrics.state(job.query()))
        .put("destination", job.destination().describe())
        .put("parameters", parameters.stream().map(Parameter::name).toList())
        .put("parameter_schemas", parameters.stream().map(CatalogRoutes::describe).toList());
  }

  /** Skardi's job routes have error types of their own. */
  private static RuntimeException refusal(QueryException failure) {
    Map<String, Object> details =
        failure instanceof ParametersException parameters ? parameters.details() : Map.of();
    String type =
        failure.code() == Code.INVALID_SQL
            ? "sql_plan_failure"
            : details.containsKey("missing_parameters")
                ? "missing_parameters"
                : details.containsKey("unsupported_parameters") ? "unsupported_parameter" : null;
    return type == null ? failure : new ApiError(400, type, failure.getMessage(), details);
  }

  private static ApiError refusal(JobException failure) {
    int status =
        switch (failure.kind()) {
          case INVALID_REQUEST, SCHEMA_MISMATCH -> 400;
          case UNKNOWN_JOB -> 404;
          case DESTINATION_BUSY -> 409;
          case OVERLOADED -> 429;
          case JOBS_DISABLED, DESTINATION_FAILED -> 503;
          case LEDGER_FAILED -> 507;
        };
    String type = failure.kind().name().toLowerCase(Locale.ROOT);
    return new ApiError(status, type, failure.getMessage(), failure.details());
  }

  @ServerExceptionMapper
  Response refused(JobException failure, RoutingContext http) {
    ApiError error = refusal(failure);
    return Response.status(error.status())
        .type("application/json")
        .header("Retry-After", error.status() == 429 ? "1" : null)
        .entity(error.envelope(http).encode())
        .build();
  }
}
