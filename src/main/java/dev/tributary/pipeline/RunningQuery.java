package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.sql.SqlException;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One query, from its arrival to the one {@link #end} that every ending goes through. Its state
 * changes only on its Vert.x context.
 */
public final class RunningQuery {
  /** How long a misspelt name waits for the sources' schemas before it is refused. */
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(2);

  private final long id;
  private final Queries.Caller caller;
  private final Statement statement;
  private final Delivery delivery;
  private final Queries.Services services;
  private final Context context;
  private final Instant startedAt = Instant.now();
  private volatile boolean admitted;
  private volatile @Nullable UniEmitter<? super Void> outcome;
  private volatile Demand demand = Demand.UNKNOWN;

  private long timer;
  private Cancellable work = () -> {};
  private @Nullable Snapshot snapshot;
  private @Nullable Scope scope;
  private @Nullable PreparedQuery prepared;
  private boolean retried;

  RunningQuery(
      long id,
      Queries.Caller caller,
      Statement statement,
      Delivery delivery,
      Queries.Services services,
      Context context) {
    this.id = id;
    this.caller = caller;
    this.statement = statement;
    this.delivery = delivery;
    this.services = services;
    this.context = context;
  }

  /** Unique within this process. */
  public long id() {
    return id;
  }

  public Queries.Caller caller() {
    return caller;
  }

  /** Null for ad-hoc SQL. */
  public @Nullable String pipeline() {
    return statement instanceof Statement.Call call ? call.pipeline() : null;
  }

  public Instant startedAt() {
    return startedAt;
  }

  public boolean isQueued() {
    return !admitted;
  }

  /** Stops the query, from any thread. Its caller is told so. */
  public void cancel() {
    onContext(
        () -> {
          if (outcome != null) {
            end(new QueryException(Code.CANCELLED, "The query was cancelled on request"));
          }
        });
  }

  void start(UniEmitter<? super Void> emitter) {
    demand = services.registry().current().demandOf(statement);
    boolean now = services.admission().enter(this, demand);
    outcome = emitter;
    long millis = services.timeLimit(statement).toMillis();
    timer = context.owner().setTimer(millis, _ -> end(timeout(millis)));
    emitter.onTermination(this::cancel);
    if (now) {
      attempt();
    }
  }

  /** Ends the wait for a turn, from any thread. */
  void admit() {
    context.runOnContext(_ -> attempt());
  }

  private QueryException timeout(long millis) {
    String what = admitted ? "The query did not finish" : "The query did not get its turn";
    return new QueryException(Code.TIMEOUT, what + " within " + millis + " ms");
  }

  private void attempt() {
    if (outcome == null) {
      return;
    }
    admitted = true;
    releaseAttempt();
    Snapshot tables = services.registry().acquire();
    Scope memory = services.memory().open(caller.requestId(), this::work);
    snapshot = tables;
    scope = memory;
    Uni<Void> delivered =
        switch (statement) {
          case Statement.Call call ->
              Uni.createFrom()
                  .item(() -> tables.ready(call.pipeline()))
                  .chain(ready -> run(ready.query(), bind(ready, call), memory));
          case Statement.AdHoc adHoc ->
              tables
                  .prepare(adHoc.sql(), this::workUnlessEnded)
                  .emitOn(this::onContext)
                  .chain(
                      query ->
                          mayRead(tables.sourcesOf(query))
                              ? run(query, bind(query), memory)
                              : Uni.createFrom().nothing());
        };
    await(delivered, () -> end(null));
  }

  /** Ad-hoc SQL shows its sources only once it is planned, and may have to wait for them. */
  private boolean mayRead(List<OpenSource> sources) {
    Demand known = Demand.of(null, sources);
    if (outcome != null && !known.equals(demand)) {
      demand = known;
      admitted = services.admission().enter(this, known);
    }
    return outcome != null && admitted;
  }

  private void work(Runnable task) {
    services.workers().of(demand).execute(task);
  }

  /** A query that has ended has no place, so work for it could pile up without a bound. */
  private void workUnlessEnded(Runnable task) {
    work(
        () -> {
          if (outcome != null) {
            task.run();
          }
        });
  }

  private Uni<Void> run(PreparedQuery query, Uni<BoundQuery> binding, Scope memory) {
    return binding
        .emitOn(this::onContext)
        .invoke(() -> prepared = query)
        .chain(bound -> delivery.deliver(query, bound, memory));
  }

  private Uni<BoundQuery> bind(Pipeline.Ready pipeline, Statement.Call call) {
    return pipeline
        .inputs()
        .bind(pipeline.query(), call.values(), call.claims(), this::workUnlessEnded);
  }

  /** Ad-hoc SQL has no values, so a placeholder in it is a missing one. */
  private Uni<BoundQuery> bind(PreparedQuery query) {
    return new ParameterSet(query.parameters(), Map.of())
        .bind(query, Map.of(), claim -> claim, this::workUnlessEnded);
  }

  /** Outcomes come in a task of their own, so {@link #work} is set before they are handled. */
  private void await(Uni<Void> step, Runnable then) {
    work =
        step.subscribe()
            .with(
                _ -> context.runOnContext(_ -> then.run()),
                failure -> context.runOnContext(_ -> failed(failure)));
  }

  private void failed(Throwable failure) {
    Uni<Void> remedy = outcome == null || retried || delivery.committed() ? null : remedy(failure);
    if (remedy == null) {
      end(failure);
    } else {
      retried = true;
      await(remedy, this::attempt);
    }
  }

  /** The refresh after which a second attempt may succeed, if there is one. */
  private @Nullable Uni<Void> remedy(Throwable failure) {
    Registry registry = services.registry();
    boolean stale = failure instanceof QueryException e && e.code() == Code.SCHEMA_CHANGED;
    if (stale && snapshot != null && prepared != null) {
      return registry.refresh(snapshot.sourcesOf(prepared));
    }
    // A stale query with no plan is a pipeline that an earlier change broke.
    boolean unknownName =
        failure instanceof SqlException refusal
            && (refusal.details().containsKey("table") || refusal.details().containsKey("column"));
    if ((stale || unknownName) && registry.mayLookUp()) {
      return registry
          .refreshAll()
          .ifNoItem()
          .after(LOOKUP_LIMIT)
          .recoverWithUni(Uni.createFrom().voidItem());
    }
    return null;
  }

  private void end(@Nullable Throwable failure) {
    UniEmitter<? super Void> emitter = outcome;
    if (emitter == null) {
      return;
    }
    outcome = null;
    context.owner().cancelTimer(timer);
    try {
      releaseAttempt();
    } finally {
      services.admission().leave(this);
      if (failure == null) {
        emitter.complete(null);
      } else {
        emitter.fail(failure);
      }
    }
  }

  /** Cancels first, so that a source is still open when it is told to stop. */
  private void releaseAttempt() {
    work.cancel();
    if (scope != null) {
      scope.close();
      scope = null;
    }
    if (snapshot != null) {
      snapshot.release();
      snapshot = null;
    }
  }

  private void onContext(Runnable task) {
    if (context.equals(Vertx.currentContext())) {
      task.run();
    } else {
      context.runOnContext(_ -> task.run());
    }
  }
}
