package dev.tributary.api;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.format.Format;
import dev.tributary.format.Style;
import dev.tributary.pipeline.Delivery;
import dev.tributary.pipeline.ParameterSet;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Statement;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.sql.Statement.Mode;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Turns requests into orders and orders into bytes, under the caller's rights and claims. */
@Singleton
final class Calls {
  /** One order on its way: who is told of it, and the context on which it runs and ends. */
  record Run(Order order, Queries.Caller ids, Observation observation, Context context) {}

  private static final Representation FOR_TOOLS =
      new Representation(Format.JSON, new Style(true, true, false), false, true, true);

  private final Registry registry;
  private final Queries queries;
  private final Telemetry telemetry;
  private final ResponseBuffers buffers;
  private final ApiOptions options;

  Calls(
      Registry registry,
      Queries queries,
      Telemetry telemetry,
      ResponseBuffers buffers,
      ApiOptions options) {
    this.registry = registry;
    this.queries = queries;
    this.telemetry = telemetry;
    this.buffers = buffers;
    this.options = options;
  }

  Order pipeline(Caller caller, String name, JsonFields body, Mode mode) {
    return pipeline(caller, name, body.values(), mode);
  }

  Order pipeline(Caller caller, String name, Map<String, @Nullable Object> values, Mode mode) {
    caller.require(Right.PIPELINE, name);
    Pipeline pipeline = CatalogRoutes.find(registry.current(), name, caller);
    OptionalLong maxRows =
        mode == Mode.RUN ? pipeline.definition().serving().maxRows() : OptionalLong.empty();
    return new Order(caller, new Statement.Call(name, values, caller::claim), maxRows, mode);
  }

  Order adHoc(Caller caller, JsonFields body) {
    caller.require(Right.SQL);
    AdHocRequest request = AdHocRequest.of(body, options.maxSqlLength());
    return new Order(
        caller, new Statement.AdHoc(request.sql()), OptionalLong.of(request.maxRows()), Mode.RUN);
  }

  /**
   * The success envelope in one piece, with timestamps in RFC 3339. It is subscribed to on the
   * request's context, and fails only with an {@link ApiError}.
   */
  Uni<byte[]> json(RoutingContext http, Order order, long maxBytes) {
    String requestId = FrontDoor.requestId(http);
    Observation observation = telemetry.observe(http, order.label());
    Context context = http.vertx().getOrCreateContext();
    Run run = new Run(order, new Queries.Caller(requestId, null), observation, context);
    LongConsumer limit =
        size -> {
          if (size > maxBytes) {
            String message = "The result is larger than " + maxBytes + " bytes; ask for less";
            throw new ApiError(413, "result_too_large", message);
          }
        };
    return collect(run, FOR_TOOLS, limit)
        .map(Body::bytes)
        .onFailure()
        .transform(failure -> ApiError.of(failure, http))
        .onTermination()
        .invoke(
            (_, failure, cancelled) ->
                observation.ended(cancelled ? ApiError.callerLeft() : (ApiError) failure));
  }

  Duration timeLimit(Order order) {
    return queries.timeLimit(order.statement());
  }

  /** As {@link Body#collect}. */
  Uni<Body> collect(Run run, Representation form, LongConsumer grown) {
    AtomicReference<@Nullable Body> body = new AtomicReference<>();
    return run(
            run,
            form,
            chunks -> Body.collect(chunks, grown).invoke(body::set).replaceWithVoid(),
            () -> false)
        .map(_ -> Objects.requireNonNull(body.get()));
  }

  /** Gives the body to {@code sink}: once more after a schema change, unless it is committed. */
  Uni<Void> run(
      Run run,
      Representation form,
      Function<Multi<Chunk>, Uni<Void>> sink,
      BooleanSupplier committed) {
    return queries.run(
        run.context(),
        run.ids(),
        run.order().statement(),
        new Delivery() {
          @Override
          public Uni<Void> deliver(PreparedQuery prepared, BoundQuery query, Scope scope) {
            Mode asked = run.order().mode();
            Mode mode = asked == Mode.RUN ? prepared.explainMode() : asked;
            if (mode != Mode.RUN) {
              run.order().caller().require(Right.EXPLAIN);
            }
            return sink.apply(body(run, form, query, mode, scope));
          }

          @Override
          public boolean committed() {
            return committed.getAsBoolean();
          }
        });
  }

  private Multi<Chunk> body(
      Run run, Representation form, BoundQuery query, Mode mode, Scope scope) {
    List<Field> fields = mode == Mode.RUN ? query.fields() : PlanRows.FIELDS;
    OptionalLong maxRows = run.order().maxRows();
    Observation observation = run.observation();
    Multi<Batch> rows =
        Multi.createFrom()
            .deferred(
                () ->
                    mode == Mode.RUN
                        ? capped(query, maxRows).run(scope, observation)
                        : PlanRows.of(query, mode == Mode.EXPLAIN_ANALYZE, scope, observation));
    // Writing a long list into the sources' SQL is too much for an event loop.
    boolean heavy =
        run.order().statement() instanceof Statement.Call call
            && ParameterSet.hasLongList(call.values());
    Multi<Chunk> chunks =
        scope.pipe(
            heavy ? rows.runSubscriptionOn(scope.workers()) : rows,
            _ ->
                new ResultStage(
                    form.format().encoder(fields, form.style()),
                    form.gzip(),
                    maxRows,
                    observation.startedNanos(),
                    buffers.allocator()));
    return form.needsWholeBody(maxRows.isPresent())
        ? scope.pipe(chunks, _ -> new Spool(buffers.allocator()))
        : chunks;
  }

  /** One row past the cap shows whether the result was cut. */
  private static BoundQuery capped(BoundQuery query, OptionalLong maxRows) {
    long rows = maxRows.orElse(Long.MAX_VALUE);
    return rows < Integer.MAX_VALUE ? query.first(rows + 1) : query;
  }
}
