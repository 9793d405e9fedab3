package dev.tributary.batch;

import io.netty.util.ReferenceCounted;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link Stage}: on the thread that signals while the work is light, then on the workers.
 */
final class StageMulti<I, O> extends AbstractMulti<O> {
  private static final int LIGHT_ROWS = 2048;

  /** Inputs requested ahead, so that the upstream works while this stage does. */
  private static final int PREFETCH = 2;

  /** How long a stage keeps a worker before other queries get a turn. */
  private static final long TURN_NANOS = 10_000_000;

  private final Scope scope;
  private final Multi<I> upstream;
  private final Function<Arena, Stage<I, O>> factory;

  StageMulti(Scope scope, Multi<I> upstream, Function<Arena, Stage<I, O>> factory) {
    this.scope = scope;
    this.upstream = upstream;
    this.factory = factory;
  }

  @Override
  public void subscribe(MultiSubscriber<? super O> downstream) {
    upstream.subscribe().withSubscriber(new Driver(downstream));
  }

  private final class Driver implements MultiSubscriber<I>, Flow.Subscription {
    private final MultiSubscriber<? super O> downstream;
    private final Queue<I> inputs = new ConcurrentLinkedQueue<>();
    private final AtomicLong demand = new AtomicLong();
    private final AtomicInteger signals = new AtomicInteger();
    private volatile Flow.Subscription subscription = Subscriptions.empty();
    private volatile @Nullable Throwable failure;
    private volatile boolean completed;
    private volatile boolean cancelled;

    // The rest belongs to the one thread that drains.
    private final Arena state = scope.arena();
    private final Arena scratch = scope.arena();
    private @Nullable Stage<I, O> stage;
    private @Nullable O output;
    private long rows;
    private int toRequest = PREFETCH;
    private boolean heavy;
    private boolean needsWorker;
    private boolean wantsInput;
    private boolean finished;
    private boolean ended;

    Driver(MultiSubscriber<? super O> downstream) {
      this.downstream = downstream;
    }

    @Override
    public void onSubscribe(Flow.Subscription upstreamSubscription) {
      subscription = upstreamSubscription;
      signals.incrementAndGet();
      downstream.onSubscribe(this);
      drain(false);
    }

    @Override
    public void onItem(I item) {
      inputs.add(item);
      signal();
    }

    @Override
    public void onFailure(Throwable cause) {
      failure = cause;
      signal();
    }

    @Override
    public void onCompletion() {
      completed = true;
      signal();
    }

    @Override
    public void request(long count) {
      Subscriptions.add(demand, count);
      signal();
    }

    @Override
    public void cancel() {
      cancelled = true;
      subscription.cancel();
      signal();
    }

    private void signal() {
      if (signals.getAndIncrement() == 0) {
        drain(false);
      }
    }

    private void drain(boolean onWorker) {
      long turnEnds = System.nanoTime() + TURN_NANOS;
      int seen = signals.get();
      while (seen != 0) {
        while (hasWork(onWorker)) {
          if ((heavy && !onWorker) || System.nanoTime() - turnEnds > 0) {
            scope.workers().execute(() -> drain(true));
            return;
          }
          step();
        }
        seen = signals.addAndGet(-seen);
      }
    }

    /** Delivers what is due, and says whether the stage can be called. */
    private boolean hasWork(boolean onWorker) {
      if (ended) {
        inputs.forEach(StageMulti::discard);
        inputs.clear();
        return false;
      }
      Throwable cause = failure;
      if (cancelled || cause != null) {
        if (needsWorker && !onWorker) {
          return true;
        }
        end(cause);
        return false;
      }
      O ready = output;
      if (ready != null) {
        if (demand.get() == 0) {
          return false;
        }
        output = null;
        Subscriptions.produced(demand, 1);
        downstream.onItem(ready);
      }
      if (!wantsInput) {
        return true;
      }
      if (finished) {
        end(null);
        return false;
      }
      if (stage != null && stage.satisfied()) {
        return true;
      }
      requestOwed();
      boolean noMore = completed;
      I input = inputs.peek();
      if (input != null && !heavy) {
        heavy = rows + rowsOf(input) > LIGHT_ROWS || (stage != null && stage.isHeavy(input));
      }
      if (input == null && !noMore && stage != null && stage.flush()) {
        wantsInput = false;
      }
      return input != null || noMore || !wantsInput;
    }

    private void requestOwed() {
      if (toRequest > 0) {
        int count = toRequest;
        toRequest = 0;
        subscription.request(count);
      }
    }

    private void step() {
      try (scratch) {
        if (!scope.guard(this::callStage)) {
          end(Scope.cancelled());
        }
      } catch (RuntimeException | Error e) {
        end(e);
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private void callStage() {
      if (stage == null) {
        stage = factory.apply(state);
      } else if (wantsInput) {
        give(stage);
      } else {
        O next = stage.next(scratch);
        wantsInput = next == null;
        output = next == Batch.NOT_YET ? null : next;
        rows += rowsOf(next);
      }
      needsWorker = needsWorker || stage.needsWorker();
      heavy |= needsWorker || rows > LIGHT_ROWS;
    }

    private void give(Stage<I, O> stage) {
      wantsInput = false;
      I input = stage.satisfied() ? null : inputs.poll();
      if (input == null) {
        finished = true;
        subscription.cancel();
        stage.finish(scratch);
      } else {
        rows += rowsOf(input);
        toRequest++;
        stage.add(input, scratch);
      }
    }

    private void end(@Nullable Throwable cause) {
      ended = true;
      subscription.cancel();
      discard(output);
      inputs.forEach(StageMulti::discard);
      inputs.clear();
      if (stage != null) {
        stage.close();
      }
      state.close();
      if (cancelled) {
        return;
      }
      if (cause == null) {
        downstream.onCompletion();
      } else {
        downstream.onFailure(cause);
      }
    }
  }

  private static int rowsOf(@Nullable Object item) {
    return item instanceof Batch batch ? batch.rows() : 0;
  }

  private static void discard(@Nullable Object item) {
    if (item instanceof Batch batch) {
      batch.close();
    } else if (item instanceof ReferenceCounted buffer) {
      buffer.release();
    }
  }
}
