package dev.tributary.pipeline;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.Executor;

/**
 * Lets the kinds of query take turns on the workers, so that a task waits for one of each other
 * kind, however many they have queued.
 */
final class Turns {
  private final Executor workers;

  /** The kind whose turn is next is first. No queue is empty. */
  private final SequencedMap<Demand, Queue<Runnable>> waiting = new LinkedHashMap<>();

  Turns(Executor workers) {
    this.workers = workers;
  }

  Executor of(Demand kind) {
    return task -> {
      add(kind, task);
      workers.execute(() -> next().run());
    };
  }

  private synchronized void add(Demand kind, Runnable task) {
    waiting.computeIfAbsent(kind, _ -> new ArrayDeque<>()).add(task);
  }

  private synchronized Runnable next() {
    Map.Entry<Demand, Queue<Runnable>> first = waiting.pollFirstEntry();
    Runnable task = first.getValue().remove();
    if (!first.getValue().isEmpty()) {
      waiting.put(first.getKey(), first.getValue());
    }
    return task;
  }
}
