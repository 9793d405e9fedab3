package dev.tributary.pipeline;

import io.smallrye.mutiny.Uni;
import java.util.concurrent.CompletableFuture;

/** Runs an action for any number of callers, but never twice at once: late callers join in. */
final class SingleFlight {
  private final Uni<Void> action;
  private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

  SingleFlight(Uni<Void> action) {
    this.action = action;
  }

  /** A caller who cancels stops waiting, and the action goes on. */
  Uni<Void> run() {
    return Uni.createFrom().completionStage(this::join);
  }

  private synchronized CompletableFuture<Void> join() {
    if (running.isDone()) {
      running = action.subscribeAsCompletionStage();
    }
    return running.copy();
  }
}
