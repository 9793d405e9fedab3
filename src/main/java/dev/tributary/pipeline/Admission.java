package dev.tributary.pipeline;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.stream.Stream;

/** Bounds how many queries run and how many wait. The waiting ones start in order of arrival. */
final class Admission<T> {
  private final int maxRunning;
  private final int maxQueued;
  private final SequencedSet<T> running = new LinkedHashSet<>();
  private final SequencedSet<T> queued = new LinkedHashSet<>();

  Admission(int maxRunning, int maxQueued) {
    this.maxRunning = maxRunning;
    this.maxQueued = maxQueued;
  }

  /**
   * Says whether the query may run now; if not, it waits.
   *
   * @throws OverloadedException if it may not even wait
   */
  synchronized boolean enter(T query) {
    if (running.size() < maxRunning) {
      return running.add(query);
    }
    if (queued.size() >= maxQueued) {
      throw new OverloadedException(running.size(), queued.size());
    }
    queued.add(query);
    return false;
  }

  /** Forgets a query, and gives the one that may run in its place. */
  synchronized Optional<T> leave(T query) {
    queued.remove(query);
    if (!running.remove(query) || queued.isEmpty()) {
      return Optional.empty();
    }
    T next = queued.removeFirst();
    running.add(next);
    return Optional.of(next);
  }

  synchronized int running() {
    return running.size();
  }

  synchronized int queued() {
    return queued.size();
  }

  /** The running queries, then the waiting ones. */
  synchronized List<T> all() {
    return Stream.concat(running.stream(), queued.stream()).toList();
  }
}
