package dev.tributary.source.relational;

import dev.tributary.source.SourceServices;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The sessions of one account. A request waits for one as long as its own deadline allows. */
final class Pool {
  /** Shorter than the time after which load balancers and firewalls forget a connection. */
  private static final long IDLE_MILLIS = 60_000;

  private final Supplier<Future<Session>> opener;
  private final Vertx vertx;
  private final Deque<Idle> idle = new ArrayDeque<>();
  private final SequencedSet<Runnable> waiting = new LinkedHashSet<>();
  private final long sweeper;
  private final int size;
  private int places;
  private boolean closed;

  private record Idle(Session session, long since) {}

  Pool(Supplier<Future<Session>> opener, SourceServices services) {
    this.opener = opener;
    this.vertx = services.vertx();
    this.size = services.maxConnections();
    this.places = size;
    this.sweeper = vertx.setPeriodic(IDLE_MILLIS / 4, _ -> closeIdleFor(IDLE_MILLIS));
  }

  /**
   * Runs {@code request} once it has a place, which it must {@link #leave}.
   *
   * @param urgent whether it goes ahead even if every place is taken
   */
  void enter(Runnable request, boolean urgent) {
    synchronized (this) {
      if (places <= 0 && !urgent) {
        waiting.add(request);
        return;
      }
      places--;
    }
    request.run();
  }

  /**
   * Runs {@code request}, which has a place but was refused a new session, again once one of ours
   * is free. Says false, and does nothing, if we have none.
   */
  boolean awaitSession(Runnable request) {
    synchronized (this) {
      if (idle.isEmpty()) {
        boolean othersRun = size - places > 1;
        if (othersRun) {
          places++;
          waiting.add(request);
        }
        return othersRun;
      }
    }
    request.run();
    return true;
  }

  /** Forgets a request, if it is still waiting. */
  synchronized void withdraw(Runnable request) {
    waiting.remove(request);
  }

  /** The session that was used last, if one is free. */
  @Nullable Session takeIdle() {
    while (true) {
      Idle next;
      synchronized (this) {
        next = idle.pollLast();
      }
      if (next == null || next.session.isOpen()) {
        return next == null ? null : next.session;
      }
      next.session.close();
    }
  }

  Future<Session> open() {
    return opener.get();
  }

  /** Gives up a place, and the session if it can serve another request. */
  void leave(@Nullable Session reusable) {
    Runnable next = null;
    boolean kept;
    synchronized (this) {
      kept = !closed && places >= 0;
      if (kept && reusable != null) {
        idle.addLast(new Idle(reusable, System.nanoTime()));
      }
      if (places >= 0 && !waiting.isEmpty()) {
        next = waiting.removeFirst();
      } else {
        places++;
      }
    }
    if (!kept && reusable != null) {
      reusable.close();
    }
    if (next != null) {
      next.run();
    }
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    vertx.cancelTimer(sweeper);
    closeIdleFor(0);
  }

  private synchronized void closeIdleFor(long millis) {
    while (!idle.isEmpty() && System.nanoTime() - idle.getFirst().since >= millis * 1_000_000) {
      idle.removeFirst().session.close();
    }
  }
}
