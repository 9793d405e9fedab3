package dev.tributary.source.cassandra;

import com.google.common.collect.Lists;
import dev.tributary.source.Output;
import dev.tributary.source.cassandra.Fault.Reach;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The queue in front of a table. At most one row of a key is on its way, since a server runs the
 * rows of a batch in any order. Apart from the counts, its state belongs to one Vert.x context.
 */
final class Writer implements Output {
  /**
   * How rows are batched and retried.
   *
   * @param linger how long a row waits for its batch to fill
   * @param inFlight how many batches are on their way at once
   * @param attempts how often one row is sent
   * @param patience how long a row stays while nothing at all can be written
   */
  record Limits(
      int batchRows,
      Duration linger,
      int inFlight,
      int attempts,
      Duration patience,
      int queueRows) {}

  private static final long BATCH_BYTES = 1 << 20;
  private static final long QUEUE_BYTES = 32 << 20;
  private static final long FIRST_BACK_OFF_MILLIS = 100;
  private static final long MAX_BACK_OFF_MILLIS = 5000;
  private static final Failure DROPPED = new Failure(Blame.TIME, "The write was cancelled");
  private static final System.Logger LOG = System.getLogger(Writer.class.getName());

  /**
   * What the writers of one source share. After a reload the old one still has rows, which must not
   * land on top of later ones.
   */
  static final class Lineage {
    private final Context context;
    private final Map<List<Object>, Entry> lastOfKey = new HashMap<>();

    Lineage(Vertx vertx) {
      context = ((VertxInternal) vertx).createEventLoopContext();
    }
  }

  /** One caller's rows. */
  private final class Write {
    final Writer writer = Writer.this;
    final CompletableFuture<SortedMap<Integer, Failure>> done = new CompletableFuture<>();
    final SortedMap<Integer, Failure> failures = new TreeMap<>();
    final long arrived = System.nanoTime();
    final long due;
    int open;

    Write(Duration linger) {
      due = arrived + linger.toNanos();
    }
  }

  /** A row, and the next one of its key, which waits for it. */
  private static final class Entry {
    final Insert row;
    final Write write;
    final int position;
    @Nullable Entry next;
    int attempts;

    Entry(Insert row, Write write, int position) {
      this.row = row;
      this.write = write;
      this.position = position;
    }
  }

  /**
   * From the first failure to the latest, with nothing written in between. It starts at a failure
   * and not at its request, so that a request which timed out is sent again.
   */
  private record Outage(long first, long latest, Failure failure) {
    long nanosSufferedBy(Write write) {
      return Math.min(latest - first, latest - write.arrived);
    }
  }

  private final Function<List<Insert>, Uni<List<@Nullable Fault>>> server;
  private final Limits limits;
  private final Context context;
  private final Map<List<Object>, Entry> lastOfKey;
  private final Tally tally;

  private final Deque<Entry> ready = new ArrayDeque<>();
  private final Deque<List<Entry>> halves = new ArrayDeque<>();
  private @Nullable Outage outage;
  private long pausedUntil = System.nanoTime();
  private long timer = -1;
  private int inFlight;
  private boolean hurried;

  /** {@code server} is a {@link Backend#insert}. */
  Writer(
      Function<List<Insert>, Uni<List<@Nullable Fault>>> server, Limits limits, Lineage lineage) {
    this.server = server;
    this.limits = limits;
    this.context = lineage.context;
    this.lastOfKey = lineage.lastOfKey;
    this.tally = new Tally(limits.queueRows(), QUEUE_BYTES);
  }

  @Override
  public @Nullable CompletableFuture<SortedMap<Integer, Failure>> offer(List<Row> rows) {
    return tally.admit(rows, false) ? start(rows, limits.linger()) : null;
  }

  @Override
  public CompletableFuture<SortedMap<Integer, Failure>> put(List<Row> rows) {
    tally.admit(rows, true);
    return start(rows, Duration.ZERO);
  }

  @Override
  public int capacity() {
    return limits.queueRows();
  }

  @Override
  public int window() {
    return limits.batchRows() * limits.inFlight();
  }

  @Override
  public void hurry() {
    context.runOnContext(
        _ -> {
          hurried = true;
          pump();
        });
  }

  @Override
  public Counts counts() {
    return tally.counts();
  }

  private CompletableFuture<SortedMap<Integer, Failure>> start(List<Row> rows, Duration linger) {
    Write write = new Write(linger);
    context.runOnContext(_ -> enqueue(rows, write));
    return write.done;
  }

  private void enqueue(List<Row> rows, Write write) {
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i) instanceof Insert row) {
        Entry entry = new Entry(row, write, i);
        Entry earlier = lastOfKey.put(row.key(), entry);
        if (earlier == null) {
          ready.add(entry);
        } else {
          earlier.next = entry;
        }
        write.open++;
      } else {
        write.failures.put(i, (Failure) rows.get(i));
      }
    }
    if (write.open == 0) {
      write.done.complete(write.failures);
    }
    pump();
  }

  /** Sends what is due, and sets the timer for what is not. */
  private void pump() {
    context.owner().cancelTimer(timer);
    while (inFlight < limits.inFlight() && !(ready.isEmpty() && halves.isEmpty())) {
      long now = System.nanoTime();
      long wait = Math.max(pausedUntil - now, lingerLeft(now));
      if (wait > 0) {
        timer = context.owner().setTimer(Math.ceilDiv(wait, 1_000_000), _ -> pump());
        return;
      }
      List<Entry> batch = halves.isEmpty() ? take() : halves.remove();
      if (!batch.isEmpty()) {
        send(batch);
      }
    }
  }

  private long lingerLeft(long now) {
    return hurried || !halves.isEmpty() || ready.size() >= limits.batchRows()
        ? 0
        : ready.stream().mapToLong(entry -> entry.write.due - now).min().orElse(0);
  }

  private List<Entry> take() {
    List<Entry> batch = new ArrayList<>();
    long bytes = 0;
    while (!ready.isEmpty() && batch.size() < limits.batchRows() && bytes < BATCH_BYTES) {
      Entry entry = ready.remove();
      if (entry.write.done.isCancelled()) {
        finish(entry, DROPPED);
      } else if (outage != null
          && outage.nanosSufferedBy(entry.write) >= limits.patience().toNanos()) {
        finish(entry, outage.failure);
      } else {
        batch.add(entry);
        bytes += entry.row.bytes();
      }
    }
    return batch;
  }

  private void send(List<Entry> batch) {
    inFlight++;
    tally.sent(batch.stream().filter(entry -> entry.attempts > 0).count());
    Consumer<List<@Nullable Fault>> answered =
        (List<@Nullable Fault> faults) ->
            context.runOnContext(
                _ -> {
                  inFlight--;
                  settle(batch, faults);
                  pump();
                });
    Uni.createFrom()
        .<List<@Nullable Fault>>deferred(
            () -> server.apply(Lists.transform(batch, entry -> entry.row)))
        .subscribe()
        .with(
            answered,
            failure ->
                answered.accept(
                    Collections.<@Nullable Fault>nCopies(batch.size(), asFault(failure))));
  }

  private void settle(List<Entry> batch, List<@Nullable Fault> faults) {
    long now = System.nanoTime();
    List<Entry> suspects = new ArrayList<>();
    List<Entry> again = new ArrayList<>();
    boolean serverFailed = false;
    for (int i = 0; i < batch.size(); i++) {
      Entry entry = batch.get(i);
      Fault fault = faults.get(i);
      if (fault == null) {
        finish(entry, null);
      } else if (fault.reach() == Reach.REQUEST && batch.size() > 1) {
        suspects.add(entry);
      } else {
        Failure failure = failure(fault);
        if (failure.blame() == Blame.TIME) {
          outage = new Outage(outage == null ? now : outage.first, now, failure);
          serverFailed |= fault.reach() == Reach.SERVER;
        }
        if (failure.blame() == Blame.TIME && ++entry.attempts < limits.attempts()) {
          again.add(entry);
        } else {
          finish(entry, failure);
        }
      }
    }
    if (faults.stream().anyMatch(Objects::isNull)) {
      outage = null;
    }
    if (!suspects.isEmpty()) {
      halves.addAll(Lists.partition(suspects, Math.ceilDiv(suspects.size(), 2)));
    }
    if (!again.isEmpty()) {
      retry(again, serverFailed);
    }
  }

  private void retry(List<Entry> rows, boolean serverFailed) {
    int attempts = rows.stream().mapToInt(entry -> entry.attempts).max().orElseThrow();
    long most = Math.min(FIRST_BACK_OFF_MILLIS << Math.min(attempts - 1, 16), MAX_BACK_OFF_MILLIS);
    long millis = ThreadLocalRandom.current().nextLong(most / 2, most + 1);
    if (serverFailed) {
      long until = System.nanoTime() + millis * 1_000_000;
      pausedUntil = until - pausedUntil > 0 ? until : pausedUntil;
      rows.reversed().forEach(ready::addFirst);
    } else {
      context
          .owner()
          .setTimer(
              millis,
              _ -> {
                rows.reversed().forEach(ready::addFirst);
                pump();
              });
    }
  }

  private void finish(Entry entry, @Nullable Failure failure) {
    if (entry.next == null) {
      lastOfKey.remove(entry.row.key());
    } else {
      Writer heir = entry.next.write.writer;
      heir.ready.add(entry.next);
      if (heir != this) {
        context.runOnContext(_ -> heir.pump());
      }
    }
    if (tally.ended(entry.row, failure == null) == 0) {
      outage = null;
    }
    Write write = entry.write;
    if (failure != null) {
      write.failures.put(entry.position, failure);
    }
    if (--write.open == 0) {
      write.done.complete(write.failures);
    }
  }

  private static Failure failure(Fault fault) {
    return switch (fault.reach()) {
      case REFUSED, REQUEST -> new Failure(Blame.ROW, fault.anonymous());
      case SETUP, SCHEMA -> new Failure(Blame.SETUP, fault.getMessage());
      case STATEMENT, SERVER -> new Failure(Blame.TIME, fault.getMessage());
    };
  }

  private static Fault asFault(Throwable failure) {
    if (failure instanceof Fault fault) {
      return fault;
    }
    LOG.log(System.Logger.Level.ERROR, "A write failed unexpectedly", failure);
    return new Fault(Reach.SETUP, "Internal error (" + failure.getClass().getName() + ")");
  }
}
