package dev.tributary.pipeline;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many queries run and how many wait. Those of one kind start in order of arrival, and a
 * free place goes to the kind that has the fewest running.
 */
final class Admission<T> {
  private final Places<T> running;
  private final Places<T> queued;
  private final Consumer<T> start;

  /** The kind that was served longest ago is first. No line is empty. */
  private final Map<Demand, SequencedSet<T>> lines = new LinkedHashMap<>();

  /** {@code start} is told, under the lock, of each query whose wait is over. */
  Admission(Queries.Limits limits, Consumer<T> start) {
    this.running = new Places<>(limits.maxRunning(), limits.maxRunningPerSource());
    this.queued = new Places<>(limits.maxQueued(), Queries.sourceShare(limits.maxQueued()));
    this.start = start;
  }

  /**
   * Says whether the query may run now; if not, it waits. It gives up any place that it had.
   *
   * @throws OverloadedException if it may not even wait
   */
  synchronized boolean enter(T query, Demand demand) {
    boolean hadPlace = running.free(query) != null;
    try {
      if (!lines.containsKey(demand) && running.haveRoomFor(demand)) {
        running.take(query, demand);
        return true;
      }
      if (!queued.haveRoomFor(demand)) {
        throw new OverloadedException(running.heldBy(demand), queued.heldBy(demand));
      }
      queued.take(query, demand);
      lines.computeIfAbsent(demand, _ -> new LinkedHashSet<>()).add(query);
      return false;
    } finally {
      if (hadPlace) {
        startWaiting();
      }
    }
  }

  synchronized void leave(T query) {
    Demand waited = queued.free(query);
    if (waited != null) {
      lines.computeIfPresent(
          waited, (_, line) -> line.remove(query) && line.isEmpty() ? null : line);
    } else if (running.free(query) != null) {
      startWaiting();
    }
  }

  synchronized int running() {
    return running.holders().size();
  }

  synchronized int queued() {
    return queued.holders().size();
  }

  /** The running queries, then the waiting ones. */
  synchronized List<T> all() {
    return Stream.concat(running.holders().stream(), queued.holders().stream()).toList();
  }

  private void startWaiting() {
    for (Demand demand; (demand = nextInTurn()) != null; ) {
      SequencedSet<T> line = Objects.requireNonNull(lines.remove(demand));
      T query = line.removeFirst();
      if (!line.isEmpty()) {
        lines.put(demand, line);
      }
      queued.free(query);
      running.take(query, demand);
      start.accept(query);
    }
  }

  private @Nullable Demand nextInTurn() {
    return lines.isEmpty()
        ? null
        : lines.keySet().stream()
            .filter(running::haveRoomFor)
            .min(Comparator.comparingInt(running::heldBy))
            .orElse(null);
  }
}
