package dev.tributary.api;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tributary.config.PipelineDefinition;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whole results by key, within a number of bytes. Callers of one key share one query, which goes on
 * for as long as any of them waits. Safe on any thread.
 */
final class ResultCache {
  /** How a request was answered, as the response's header names it. */
  enum Status {
    HIT,
    STALE,
    MISS,
    /** By another request's query. */
    SHARED,
    /** By a query of its own, whose result is not kept. */
    BYPASS
  }

  /** Without a {@code result}, the caller runs the query itself. */
  record Answer(Status status, @Nullable CachedResult result, Duration age) {
    static final Answer BYPASS = new Answer(Status.BYPASS, null, Duration.ZERO);
  }

  /** Runs the query. It tells its consumer each size that the result grows to. */
  interface Fill extends Function<LongConsumer, Uni<CachedResult>> {}

  /** One result may take this part of the cache. */
  static final int SHARES = 8;

  /** How long a key whose result did not fit is not tried again. */
  static final Duration TOO_LARGE_FOR = Duration.ofMinutes(1);

  private static final int ENTRY_OVERHEAD = 300;

  /** Without a result, it marks one that did not fit. */
  private record Entry(@Nullable CachedResult result, long made) {}

  private final long maxBytes;
  private final LongSupplier clock;
  private final Cache<String, Entry> entries;
  private final Map<String, Flight> flights = new HashMap<>();
  private long fillingBytes;

  /** {@code clock} gives nanoseconds. */
  ResultCache(long maxBytes, LongSupplier clock) {
    this.maxBytes = maxBytes;
    this.clock = clock;
    this.entries =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher(ResultCache::weight)
            .executor(Runnable::run)
            .build();
  }

  private static int weight(String key, Entry entry) {
    return ENTRY_OVERHEAD + 2 * key.length() + (entry.result() == null ? 0 : entry.result().size());
  }

  long usedBytes() {
    return entries.policy().eviction().orElseThrow().weightedSize().orElse(0);
  }

  /** The answer, if there is one that needs no wait. A stale one starts its renewal. */
  @Nullable Answer peek(String key, PipelineDefinition.Cache policy, Fill fill) {
    Entry entry = entries.getIfPresent(key);
    if (entry == null) {
      return null;
    }
    Answer answer = answer(entry, policy);
    if (answer != null && answer.status() == Status.STALE) {
      Flight renewal = null;
      synchronized (this) {
        if (!flights.containsKey(key) && entry.equals(entries.getIfPresent(key))) {
          renewal = new Flight(key, true);
        }
      }
      if (renewal != null) {
        renewal.start(fill);
      }
    }
    return answer;
  }

  /** Waits for the key's query, after {@link #peek} gave nothing. It may end on any thread. */
  Uni<Answer> await(String key, PipelineDefinition.Cache policy, Fill fill) {
    return Uni.createFrom().emitter(waiter -> join(key, policy, fill, waiter));
  }

  private void join(
      String key, PipelineDefinition.Cache policy, Fill fill, UniEmitter<? super Answer> emitter) {
    Answer landed;
    Flight flight = null;
    Waiter waiter = null;
    synchronized (this) {
      Entry entry = entries.getIfPresent(key);
      landed = entry == null ? null : answer(entry, policy);
      if (landed == null) {
        flight = flights.get(key);
        waiter = new Waiter(emitter, flight == null ? Status.MISS : Status.SHARED);
        flight = flight == null ? new Flight(key, false) : flight;
        flight.waiters.add(waiter);
      }
    }
    if (flight == null || waiter == null) {
      emitter.complete(landed);
    } else {
      flight.serve(waiter, fill);
    }
  }

  private @Nullable Answer answer(Entry entry, PipelineDefinition.Cache policy) {
    Duration age = Duration.ofNanos(clock.getAsLong() - entry.made());
    if (entry.result() == null) {
      return age.compareTo(TOO_LARGE_FOR) < 0 ? Answer.BYPASS : null;
    }
    if (age.compareTo(policy.ttl().plus(policy.stale())) >= 0) {
      return null;
    }
    return new Answer(
        age.compareTo(policy.ttl()) < 0 ? Status.HIT : Status.STALE, entry.result(), age);
  }

  private record Waiter(UniEmitter<? super Answer> emitter, Status status) {}

  /** One running query. Its fields are guarded by the cache. */
  private final class Flight {
    private final String key;
    private final boolean renewal;
    private final List<Waiter> waiters = new ArrayList<>();
    private Cancellable query = () -> {};
    private long bytes;
    private boolean over;

    Flight(String key, boolean renewal) {
      this.key = key;
      this.renewal = renewal;
      flights.put(key, this);
    }

    /** The first waiter cannot leave until the query has started, so none starts for nobody. */
    void serve(Waiter waiter, Fill fill) {
      if (waiter.status() == Status.MISS) {
        start(fill);
      }
      waiter.emitter().onTermination(() -> leave(waiter));
    }

    void start(Fill fill) {
      Cancellable started =
          Uni.createFrom()
              .deferred(() -> fill.apply(this::grow))
              .subscribe()
              .with(this::land, this::fail);
      synchronized (ResultCache.this) {
        query = started;
      }
    }

    /** Results in the making take no more than the cache itself. */
    private void grow(long size) {
      synchronized (ResultCache.this) {
        if (over || size > maxBytes / SHARES || fillingBytes + size - bytes > maxBytes) {
          throw new TooLarge();
        }
        fillingBytes += size - bytes;
        bytes = size;
      }
    }

    private void leave(Waiter waiter) {
      Cancellable abandoned;
      synchronized (ResultCache.this) {
        if (!waiters.remove(waiter) || !waiters.isEmpty() || renewal) {
          return;
        }
        abandoned = query;
        end(null);
      }
      abandoned.cancel();
    }

    private void land(CachedResult result) {
      for (Waiter waiter : end(new Entry(result, clock.getAsLong()))) {
        waiter.emitter().complete(new Answer(waiter.status(), result, Duration.ZERO));
      }
    }

    private void fail(Throwable failure) {
      if (failure instanceof TooLarge) {
        end(new Entry(null, clock.getAsLong()))
            .forEach(waiter -> waiter.emitter().complete(Answer.BYPASS));
      } else {
        end(null).forEach(waiter -> waiter.emitter().fail(failure));
      }
    }

    /** Gives those who still wait. */
    private List<Waiter> end(@Nullable Entry entry) {
      synchronized (ResultCache.this) {
        if (over) {
          return List.of();
        }
        over = true;
        flights.remove(key);
        fillingBytes -= bytes;
        if (entry != null) {
          entries.put(key, entry);
        }
        List<Waiter> waiting = List.copyOf(waiters);
        waiters.clear();
        return waiting;
      }
    }
  }

  /** Whether a fill failed only because its result is not to be kept. */
  static boolean isTooLarge(Throwable failure) {
    return failure instanceof TooLarge;
  }

  private static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TooLarge() {
      super("The result does not fit the cache", null, false, false);
    }
  }
}
