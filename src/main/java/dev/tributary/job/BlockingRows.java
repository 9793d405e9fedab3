package dev.tributary.job;

import com.google.common.base.Throwables;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands a stream's batches to a thread that waits for them. */
final class BlockingRows implements Rows, Flow.Subscriber<Batch> {
  private static final int BATCHES_AHEAD = 2;

  private final Scope scope;
  private final Consumer<BlockingRows> onClose;
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final Queue<Batch> ready = new ArrayDeque<>();
  private @Nullable Throwable failure;
  private boolean complete;

  BlockingRows(Scope scope, Consumer<BlockingRows> onClose) {
    this.scope = scope;
    this.onClose = onClose;
  }

  @Override
  public @Nullable Batch next() {
    for (Batch batch; (batch = take()) != null; batch.close()) {
      subscription.join().request(1);
      if (batch.rows() > 0) {
        return batch;
      }
    }
    return null;
  }

  private synchronized @Nullable Batch take() {
    try {
      while (failure == null && !complete && ready.isEmpty()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new QueryException(Code.CANCELLED, "The reading was interrupted", e);
    }
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
      throw new IllegalStateException(failure);
    }
    return ready.poll();
  }

  @Override
  public Scope scope() {
    return scope;
  }

  /** Stops the query, from any thread. The batches that the reader holds stay valid. */
  void stop(RuntimeException reason) {
    onError(reason);
    var _ = subscription.thenAccept(Flow.Subscription::cancel);
  }

  @Override
  public void close() {
    stop(new QueryException(Code.CANCELLED, "The reading was closed"));
    scope.close();
    onClose.accept(this);
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription.complete(given);
    given.request(BATCHES_AHEAD);
  }

  @Override
  public synchronized void onNext(Batch batch) {
    ready.add(batch);
    notifyAll();
  }

  @Override
  public synchronized void onError(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  @Override
  public synchronized void onComplete() {
    complete = true;
    notifyAll();
  }
}
