package dev.tributary.exec;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Drain;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;

/**
 * UNION ALL: the batches of several inputs, as they come. Mutiny's merge would drop the batches
 * that it has queued when it ends early.
 */
final class Union extends AbstractMulti<Batch> {
  /** Later inputs start as earlier ones end, so that a source is not sent hundreds of queries. */
  static final int AT_ONCE = 16;

  private final List<Multi<Batch>> inputs;

  Union(List<Multi<Batch>> inputs) {
    this.inputs = inputs;
  }

  @Override
  public void subscribe(MultiSubscriber<? super Batch> downstream) {
    new Merge(downstream).start();
  }

  private record Arrival(Batch batch, Flow.Subscription from) {}

  private final class Merge extends Drain {
    private final Iterator<Multi<Batch>> unstarted = inputs.iterator();
    private final Set<Input> running = ConcurrentHashMap.newKeySet();
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();

    Merge(MultiSubscriber<? super Batch> downstream) {
      super(downstream);
    }

    @Override
    protected boolean step() {
      if (running.size() < AT_ONCE && unstarted.hasNext() && arrivals.size() < AT_ONCE) {
        Input input = new Input();
        running.add(input);
        unstarted.next().subscribe().withSubscriber(input);
        return true;
      }
      boolean noMore = running.isEmpty() && !unstarted.hasNext();
      if (arrivals.isEmpty()) {
        if (noMore) {
          ended = true;
          downstream.onCompletion();
        }
        return false;
      }
      if (demand.get() == 0) {
        return false;
      }
      Arrival next = arrivals.remove();
      Subscriptions.produced(demand, 1);
      downstream.onItem(next.batch());
      next.from().request(1);
      return true;
    }

    @Override
    protected void release() {
      running.forEach(input -> input.subscription.cancel());
      running.clear();
      for (Arrival left = arrivals.poll(); left != null; left = arrivals.poll()) {
        left.batch().close();
      }
    }

    private final class Input implements MultiSubscriber<Batch> {
      private final Subscriptions.DeferredSubscription subscription =
          new Subscriptions.DeferredSubscription();

      @Override
      public void onSubscribe(Flow.Subscription upstream) {
        subscription.set(upstream);
        subscription.request(1);
      }

      @Override
      public void onItem(Batch batch) {
        arrivals.add(new Arrival(batch, subscription));
        signal();
      }

      /** A failed input stays among the running ones, so that it never looks complete. */
      @Override
      public void onFailure(Throwable cause) {
        failure.compareAndSet(null, cause);
        signal();
      }

      @Override
      public void onCompletion() {
        running.remove(this);
        signal();
      }
    }
  }
}
