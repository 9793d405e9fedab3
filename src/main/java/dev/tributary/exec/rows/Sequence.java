package dev.tributary.exec.rows;

import dev.tributary.batch.Batch;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.mutiny.subscription.SwitchableSubscriptionSubscriber;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Streams one after another, each made only when the one before it has completed. Unlike Mutiny's
 * concatenation, it starts the first on subscription, whether or not there is demand.
 */
public final class Sequence extends AbstractMulti<Batch> {
  private final List<Supplier<Multi<Batch>>> steps;

  public Sequence(List<Supplier<Multi<Batch>>> steps) {
    this.steps = steps;
  }

  public static Multi<Batch> of(Multi<Batch> first, Supplier<Multi<Batch>> second) {
    return new Sequence(List.of(() -> first, second));
  }

  public static <T> Multi<Batch> each(List<T> items, Function<T, Multi<Batch>> stream) {
    return new Sequence(
        items.stream().<Supplier<Multi<Batch>>>map(item -> () -> stream.apply(item)).toList());
  }

  @Override
  public void subscribe(MultiSubscriber<? super Batch> downstream) {
    Steps subscriber = new Steps(downstream, steps.iterator());
    downstream.onSubscribe(subscriber);
    subscriber.onCompletion();
  }

  private static final class Steps extends SwitchableSubscriptionSubscriber<Batch> {
    private final Iterator<Supplier<Multi<Batch>>> remaining;

    /** Keeps the stack flat when streams complete as they are subscribed. */
    private final AtomicInteger due = new AtomicInteger();

    Steps(MultiSubscriber<? super Batch> downstream, Iterator<Supplier<Multi<Batch>>> remaining) {
      super(downstream);
      this.remaining = remaining;
    }

    @Override
    public void onItem(Batch batch) {
      emitted(1);
      downstream.onItem(batch);
    }

    @Override
    public void onCompletion() {
      if (due.getAndIncrement() > 0) {
        return;
      }
      do {
        if (isCancelled()) {
          return;
        }
        if (!remaining.hasNext()) {
          downstream.onCompletion();
          return;
        }
        Multi.createFrom().deferred(remaining.next()::get).subscribe().withSubscriber(this);
      } while (due.decrementAndGet() > 0);
    }
  }
}
