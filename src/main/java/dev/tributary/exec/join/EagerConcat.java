package dev.tributary.exec.join;

import dev.tributary.batch.Batch;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.mutiny.subscription.SerializedSubscriber;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One stream and then another, both subscribed at once so that their sources work at the same time.
 * The second gets no demand until the first has ended, but its failure counts at once.
 */
final class EagerConcat extends AbstractMulti<Batch> {
  private final Multi<Batch> first;
  private final Multi<Batch> second;

  EagerConcat(Multi<Batch> first, Multi<Batch> second) {
    this.first = first;
    this.second = second;
  }

  @Override
  public void subscribe(MultiSubscriber<? super Batch> downstream) {
    new Run(new SerializedSubscriber<>(downstream)).start();
  }

  private final class Run implements Flow.Subscription {
    private final MultiSubscriber<Batch> downstream;
    private final Side head = new Side();
    private final Side tail = new Side();
    private final AtomicInteger running = new AtomicInteger(2);
    private volatile boolean cancelled;

    // Guarded by this.
    private Side active = head;
    private long unmet;

    Run(MultiSubscriber<Batch> downstream) {
      this.downstream = downstream;
    }

    /** The first goes first, so that it never waits for a connection that the second holds. */
    void start() {
      downstream.onSubscribe(this);
      if (!cancelled) {
        first.subscribe().withSubscriber(head);
      }
      if (!cancelled) {
        second.subscribe().withSubscriber(tail);
      }
    }

    @Override
    public void request(long count) {
      Side side;
      synchronized (this) {
        unmet = Subscriptions.add(unmet, count);
        side = active;
      }
      side.subscription.request(count);
    }

    @Override
    public void cancel() {
      cancelled = true;
      head.subscription.cancel();
      tail.subscription.cancel();
    }

    private synchronized void delivered() {
      unmet--;
    }

    private void completed(Side side) {
      long owed = 0;
      synchronized (this) {
        if (side.equals(head)) {
          active = tail;
          owed = unmet;
        }
      }
      if (running.decrementAndGet() == 0) {
        downstream.onCompletion();
      } else if (owed > 0) {
        tail.subscription.request(owed);
      }
    }

    private final class Side implements MultiSubscriber<Batch> {
      private final Subscriptions.DeferredSubscription subscription =
          new Subscriptions.DeferredSubscription();

      @Override
      public void onSubscribe(Flow.Subscription upstream) {
        subscription.set(upstream);
      }

      @Override
      public void onItem(Batch batch) {
        delivered();
        downstream.onItem(batch);
      }

      @Override
      public void onFailure(Throwable failure) {
        cancel();
        downstream.onFailure(failure);
      }

      @Override
      public void onCompletion() {
        completed(this);
      }
    }
  }
}
