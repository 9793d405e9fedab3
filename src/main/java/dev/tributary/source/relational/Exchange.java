package dev.tributary.source.relational;

import com.google.common.math.LongMath;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/** One request: a place in the pool, a session, and its results at the reader's pace. */
final class Exchange {
  /** A result that is nearly there is read to its end, which is cheaper than a new connection. */
  private static final long GRACE_MILLIS = 20;

  /** A server ignores a stop that comes before the statement has begun, so there is a second. */
  private static final long SECOND_STOP_MILLIS = 1_000;

  private final Server server;
  private final Pool pool;
  private final Vertx vertx;
  private final Request work;
  private final boolean urgent;
  private final MultiEmitter<? super Rows> emitter;
  private final Runnable begin = this::begin;
  private @Nullable Session running;
  private boolean abandoned;

  /** Parts asked for, less those emitted. One read can give several, so it may be negative. */
  private long demand;

  /** Once a stop is on its way it could hit another statement, so the session is not used again. */
  private @Nullable Future<?> stopping;

  private volatile boolean answered;

  Exchange(
      Server server,
      Pool pool,
      Vertx vertx,
      Request work,
      boolean urgent,
      MultiEmitter<? super Rows> emitter) {
    this.server = server;
    this.pool = pool;
    this.vertx = vertx;
    this.work = work;
    this.urgent = urgent;
    this.emitter = emitter;
  }

  void start() {
    emitter.onRequest(this::request).onTermination(this::abandon);
    // The first request comes before there is a listener.
    request(emitter.requested());
    pool.enter(begin, urgent);
  }

  private void begin() {
    if (emitter.isCancelled()) {
      pool.leave(null);
      return;
    }
    Session idle = pool.takeIdle();
    if (idle == null) {
      connect();
    } else {
      send(idle, true);
    }
  }

  private void connect() {
    pool.open()
        .onSuccess(session -> send(session, false))
        .onFailure(
            failure -> {
              if (!server.isFull(failure) || !pool.awaitSession(begin)) {
                pool.leave(null);
                fail(server.failure(failure, true));
              }
            });
  }

  private void send(Session session, boolean reused) {
    boolean wanted;
    synchronized (this) {
      wanted = !abandoned;
      running = wanted ? session : null;
    }
    if (wanted) {
      work.run(session, rows -> deliver(rows, session), this::isWanted)
          .onComplete(outcome -> end(session, reused, outcome.cause()));
    } else {
      pool.leave(session);
    }
  }

  private synchronized boolean isWanted() {
    return !abandoned;
  }

  private void deliver(Rows rows, Session session) {
    answered = true;
    emitter.emit(rows);
    synchronized (this) {
      if (--demand <= 0 && !abandoned) {
        session.pause();
      }
    }
  }

  private void end(Session session, boolean reused, @Nullable Throwable cause) {
    Future<?> stop;
    synchronized (this) {
      running = null;
      stop = stopping;
    }
    QueryException failure = cause == null ? null : server.failure(cause, false);
    boolean lost = failure != null && failure.code() == Code.SOURCE_UNAVAILABLE;
    if (stop != null) {
      stop.onComplete(_ -> session.close());
    } else if (lost) {
      session.close();
    }
    if (lost && reused && !answered && !emitter.isCancelled()) {
      connect();
      return;
    }
    if (stop != null || lost) {
      pool.leave(null);
    } else {
      // A schema read that fails may leave its own settings behind.
      release(session, !urgent || failure == null);
    }
    if (failure == null) {
      emitter.complete();
    } else {
      fail(failure);
    }
  }

  /** The reader does not wait for this. */
  private void release(Session session, boolean reusable) {
    work.tidy(session)
        .onComplete(
            tidied -> {
              boolean kept = reusable && tidied.succeeded();
              if (!kept) {
                session.close();
              }
              pool.leave(kept ? session : null);
            });
  }

  private void fail(QueryException failure) {
    if (!emitter.isCancelled()) {
      emitter.fail(failure);
    }
  }

  private synchronized void request(long parts) {
    demand = LongMath.saturatedAdd(demand, parts);
    if (demand > 0 && running != null && answered) {
      running.resume();
    }
  }

  private synchronized void abandon() {
    abandoned = true;
    pool.withdraw(begin);
    if (running != null) {
      running.resume();
      vertx.setTimer(GRACE_MILLIS, _ -> stop());
    }
  }

  private synchronized void stop() {
    Session session = running;
    if (session != null) {
      boolean again = stopping != null;
      stopping = server.stop(session);
      if (again) {
        session.abort();
      } else {
        vertx.setTimer(SECOND_STOP_MILLIS, _ -> stop());
      }
    }
  }
}
