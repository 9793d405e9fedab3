package dev.tributary.api;

import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.pipeline.Delivery;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Statement;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.sql.Statement.Mode;
import io.netty.buffer.ByteBufAllocator;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One HTTP request that runs a query: from its body to the last byte of its response. */
final class QueryExchange {
  /** What a request asks for. Unless {@code mode} is to explain, the SQL's own mode holds. */
  record Order(Statement statement, OptionalLong maxRows, Mode mode) {}

  private static final String SESSION_HEADER = "X-Skardi-Session-Id";
  private static final Pattern SESSION_ID = Pattern.compile("[!-~&&[^,]]{1,200}");

  private final RoutingContext http;
  private final Context context;
  private final Queries queries;
  private final Observation observation;
  private final ByteBufAllocator buffers;
  private boolean over;

  QueryExchange(
      RoutingContext http, Queries queries, Observation observation, ByteBufAllocator buffers) {
    this.buffers = buffers;
    this.http = http;
    this.context = http.vertx().getOrCreateContext();
    this.queries = queries;
    this.observation = observation;
  }

  /** Writes the whole response, an error too. Quarkus cancels the result if the caller leaves. */
  Uni<Void> serve(Uni<byte[]> body, Function<JsonFields, Order> interpret) {
    Uni<Void> work = body.map(JsonFields::parse).map(interpret).chain(this::run);
    return Uni.createFrom()
        .emitter(
            served -> {
              Cancellable running =
                  work.subscribe().with(_ -> end(null, served), failure -> end(failure, served));
              served.onTermination(
                  () -> {
                    // HTTP/2 closes every stream, so after the last write that write decides.
                    if (!over && !http.response().ended()) {
                      running.cancel();
                      end(ApiError.callerLeft(), served);
                    }
                  });
            });
  }

  private Uni<Void> run(Order order) {
    Queries.Caller caller = new Queries.Caller(FrontDoor.requestId(http), sessionId());
    return queries.run(
        context,
        caller,
        order.statement(),
        new Delivery() {
          @Override
          public Uni<Void> deliver(PreparedQuery prepared, BoundQuery query, Scope scope) {
            Mode mode = order.mode() == Mode.RUN ? prepared.explainMode() : order.mode();
            return ResponseWriter.write(
                body(query, mode, order.maxRows(), scope), http.response(), context);
          }

          @Override
          public boolean committed() {
            return http.response().headWritten();
          }
        });
  }

  private Multi<Chunk> body(BoundQuery query, Mode mode, OptionalLong maxRows, Scope scope) {
    List<Field> fields = mode == Mode.RUN ? query.fields() : PlanRows.FIELDS;
    return scope.pipe(
        mode == Mode.RUN
            ? capped(query, maxRows).run(scope, observation)
            : PlanRows.of(query, mode == Mode.EXPLAIN_ANALYZE, scope, observation),
        _ -> new JsonResult(fields, maxRows, observation.startedNanos(), buffers));
  }

  /** One row past the cap shows whether the result was cut. */
  private static BoundQuery capped(BoundQuery query, OptionalLong maxRows) {
    long rows = maxRows.orElse(Long.MAX_VALUE);
    return rows < Integer.MAX_VALUE ? query.first(rows + 1) : query;
  }

  private @Nullable String sessionId() {
    List<String> values = http.request().headers().getAll(SESSION_HEADER);
    if (values.isEmpty()) {
      return null;
    }
    if (values.size() > 1 || !SESSION_ID.matcher(values.getFirst()).matches()) {
      throw new ApiError(
          400,
          ApiError.INVALID_PARAMETER,
          SESSION_HEADER + " must be sent once, as 1 to 200 visible ASCII characters but no comma",
          Map.of("header", SESSION_HEADER));
    }
    return values.getFirst();
  }

  private void end(@Nullable Throwable failure, UniEmitter<? super Void> served) {
    if (over) {
      return;
    }
    over = true;
    ApiError error = failure == null ? null : ApiError.of(failure, FrontDoor.requestId(http));
    observation.ended(error);
    if (error == null) {
      served.complete(null);
    } else if (http.response().headWritten() || http.response().closed()) {
      // Completing would have Quarkus end the response properly.
      ResponseWriter.abort(http.request());
    } else {
      error.send(http);
      served.complete(null);
    }
  }
}
