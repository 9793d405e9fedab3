package dev.tributary.batch;

import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The subscription of a stream that several threads feed. Whoever signals it runs {@link #step}
 * until there is nothing to do, unless another thread is doing so: steps never overlap.
 */
public abstract class Drain implements Flow.Subscription {
  protected final MultiSubscriber<? super Batch> downstream;
  protected final AtomicLong demand = new AtomicLong();
  protected final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  protected volatile boolean ended;

  /** Starts at one, so that nothing happens until the subscription is handed over. */
  private final AtomicInteger signals = new AtomicInteger(1);

  protected Drain(MultiSubscriber<? super Batch> downstream) {
    this.downstream = downstream;
  }

  /** Does something that is due, and says whether more may be. */
  protected abstract boolean step();

  /** Takes the place of {@link #step} once the stream has ended or failed. It may run again. */
  protected abstract void release();

  /** Hands this to its subscriber, and takes the first steps. */
  public final void start() {
    downstream.onSubscribe(this);
    drain();
  }

  @Override
  public final void request(long count) {
    Subscriptions.add(demand, count);
    signal();
  }

  @Override
  public final void cancel() {
    ended = true;
    signal();
  }

  protected final void signal() {
    if (signals.getAndIncrement() == 0) {
      drain();
    }
  }

  private void drain() {
    for (int seen = 1; seen != 0; ) {
      if (hasStopped() || !step()) {
        seen = signals.addAndGet(-seen);
      }
    }
  }

  private boolean hasStopped() {
    Throwable cause = failure.get();
    if (!ended && cause == null) {
      return false;
    }
    boolean heard = !ended;
    ended = true;
    release();
    if (heard && cause != null) {
      downstream.onFailure(cause);
    }
    return true;
  }
}
