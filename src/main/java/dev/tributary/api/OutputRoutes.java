package dev.tributary.api;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The route that writes rows to a source. */
@Path("/")
public final class OutputRoutes {
  static final String LINES = "application/x-ndjson";

  /** A body of up to this size is read on the event loop. */
  private static final int LIGHT_BYTES = 16 << 10;

  /** The rows that failed for one reason. */
  private record Group(Failure failure, List<Integer> rows) {}

  private final Registry registry;
  private final Writes writes;
  private final ApiOptions options;
  private final RequestMemory memory;

  OutputRoutes(Registry registry, Writes writes, ApiOptions options, RequestMemory memory) {
    this.registry = registry;
    this.writes = writes;
    this.options = options;
    this.memory = memory;
  }

  /** A pipeline named "outputs" keeps its routes. */
  @POST
  @Path("outputs/{name:(?!execute$|explain$)[^/]+}")
  @NonBlocking
  @Needs(Right.OUTPUT)
  public Uni<JsonObject> write(@PathParam("name") String name, RoutingContext http) {
    RequestMemory.Hold hold = memory.open();
    return Uni.createFrom()
        .item(() -> HeldOutput.check(registry.current(), name))
        .chain(() -> BodyReader.read(http, options, hold, List.of("application/json", LINES)))
        .chain(
            body -> {
              Uni<JsonObject> written = Uni.createFrom().deferred(() -> write(name, body, http));
              return body.length <= LIGHT_BYTES
                  ? written
                  : written.runSubscriptionOn(Infrastructure.getDefaultWorkerPool());
            })
        .onTermination()
        .invoke(hold::close)
        .onFailure(HeldOutput.Refusal.class)
        .transform(
            refusal ->
                refusal.sourceExists()
                    ? new ApiError(403, "read_only_source", refusal.getMessage())
                    : new ApiError(404, "unknown_source", refusal.getMessage()));
  }

  private Uni<JsonObject> write(String name, byte[] body, RoutingContext http) {
    boolean lines = BodyReader.mediaType(http.request()).equals(LINES);
    return writes
        .start(
            name,
            table -> lines ? JsonReadings.ofLines(body, table) : JsonReadings.ofArray(body, table))
        .map(
            outcome -> {
              if (!outcome.failures().isEmpty()) {
                throw refusal(outcome, http);
              }
              return Envelope.success(JsonObject.of("rows", outcome.rows()));
            });
  }

  /** The status says whether sending again can help. */
  private static ApiError refusal(Writes.Outcome outcome, RoutingContext http) {
    Map<Failure, Group> groups = new LinkedHashMap<>();
    outcome
        .failures()
        .forEach(
            (row, failure) ->
                groups
                    .computeIfAbsent(failure, _ -> new Group(failure, new ArrayList<>()))
                    .rows()
                    .add(row));
    List<JsonObject> failures =
        groups.values().stream()
            .map(
                group ->
                    JsonObject.of(
                        "rows", group.rows(),
                        "error", told(group.failure(), http),
                        "retryable", group.failure().blame() == Blame.TIME))
            .toList();
    Blame worst =
        groups.keySet().stream().map(Failure::blame).max(Comparator.naturalOrder()).orElseThrow();
    int failed = outcome.failures().size();
    return new ApiError(
        switch (worst) {
          case ROW -> 422;
          case SETUP -> 500;
          case TIME -> 503;
        },
        worst == Blame.ROW ? "rows_refused" : "rows_not_written",
        "%d of %d rows failed. Row %d: %s"
            .formatted(
                failed,
                outcome.rows(),
                outcome.failures().firstKey(),
                failures.getFirst().getString("error")),
        Map.of("written", outcome.rows() - failed, "failed", failed, "failures", failures));
  }

  /** What is wrong with a row is its sender's to know. The source's own state may not be. */
  private static String told(Failure failure, RoutingContext http) {
    if (failure.blame() == Blame.ROW) {
      return failure.reason();
    }
    Code code = failure.blame() == Blame.TIME ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED;
    return Causes.told(
        new QueryException(code, failure.reason()), Caller.of(http), FrontDoor.requestId(http));
  }
}
