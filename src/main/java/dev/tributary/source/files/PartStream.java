package dev.tributary.source.files;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Drain;
import dev.tributary.batch.Scope;
import dev.tributary.storage.Patience;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a tree of parts, in their order if that is wanted. The first few parts are worked on
 * at once, each as far ahead as its share of memory allows. No thread waits while nothing is
 * demanded.
 */
final class PartStream extends AbstractMulti<Batch> {
  private static final long MAX_AHEAD_BYTES = 16 << 20;

  /** What a batch counts for at least, so that those without columns are bounded too. */
  private static final long MIN_BATCH_BYTES = 16 << 10;

  /** The share of the query's room that all reading ahead may take. */
  private static final int ROOM_SHARE = 8;

  /** A query that is content with this many batches, as under a LIMIT, reads only one part. */
  private static final int SERIAL_BATCHES = 2;

  /** Up to here rows keep their order in any case, so that a small result is always the same. */
  static final int ORDERED_ROWS = 1 << 16;

  /** Rows that need not wait for their turn are passed on while they are in the CPU's cache. */
  private static final long UNORDERED_AHEAD_BYTES = 1 << 20;

  private static final long TURN_NANOS = 2_000_000;

  /**
   * Where the work runs.
   *
   * @param waiting runs what may wait long for a server
   * @param remote whether reading rows does so too; asked once the parts are known
   */
  record Threads(Executor waiting, BooleanSupplier remote) {
    private static final int MIN_REMOTE_PARTS = 8;

    int lanes(Scope scope) {
      return Math.max(scope.parallelism(), remote.getAsBoolean() ? MIN_REMOTE_PARTS : 1);
    }
  }

  private final Part root;
  private final boolean ordered;
  private final Scope scope;
  private final Threads threads;

  PartStream(Part root, boolean ordered, Scope scope, Threads threads) {
    this.root = root;
    this.ordered = ordered;
    this.scope = scope;
    this.threads = threads;
  }

  @Override
  public void subscribe(MultiSubscriber<? super Batch> downstream) {
    new Run(downstream).start();
  }

  /** A part on its way. While it is running, all but its queue belongs to the worker. */
  private final class Slot {
    final Part part;
    final Arena state = scope.arena();
    final Queue<Batch> outputs = new ConcurrentLinkedQueue<>();
    final AtomicLong queuedBytes = new AtomicLong();
    volatile boolean running;
    volatile boolean done;
    Part.@Nullable Cursor cursor;
    List<? extends Part> children = List.of();

    Slot(Part part) {
      this.part = part;
    }

    void close() {
      if (cursor != null) {
        cursor.close();
        cursor = null;
      }
      state.close();
    }
  }

  private final class Run extends Drain {
    /** The most that one part has held for its cursor. */
    private final AtomicLong footprint = new AtomicLong();

    private final AtomicLong progress = new AtomicLong();

    // The rest belongs to the one thread that drains.
    private final List<Slot> window = new ArrayList<>();
    private final Deque<Slot> later = new ArrayDeque<>(List.of(new Slot(root)));
    private long given;

    Run(MultiSubscriber<? super Batch> downstream) {
      super(downstream);
    }

    @Override
    protected boolean step() {
      fillWindow();
      if (window.isEmpty()) {
        ended = true;
        downstream.onCompletion();
        return false;
      }
      startWork();
      for (int i = 0; i < (keepsOrder() ? 1 : window.size()); i++) {
        if (passOn(window.get(i))) {
          return true;
        }
      }
      return false;
    }

    private boolean keepsOrder() {
      return ordered || given < ORDERED_ROWS;
    }

    /** Gives a part's next batch, or drops the part at its end, and says whether it did either. */
    private boolean passOn(Slot slot) {
      boolean done = slot.done;
      Batch batch = demand.get() > 0 ? slot.outputs.poll() : null;
      if (batch != null) {
        slot.queuedBytes.addAndGet(-weight(batch));
        Subscriptions.produced(demand, 1);
        progress.incrementAndGet();
        given += batch.rows();
        downstream.onItem(batch);
        return true;
      }
      if (done && slot.part instanceof Part.Rows && slot.outputs.isEmpty()) {
        window.remove(slot);
        progress.incrementAndGet();
        return true;
      }
      return false;
    }

    /** Puts the parts that have been found in their groups' places. */
    private void fillWindow() {
      int lanes = threads.lanes(scope);
      for (int i = 0; i < lanes && (i < window.size() || !later.isEmpty()); ) {
        if (i == window.size()) {
          window.add(later.removeFirst());
        }
        Slot slot = window.get(i);
        if (slot.done && slot.part instanceof Part.Group) {
          while (window.size() > i + 1) {
            later.addFirst(window.removeLast());
          }
          window.removeLast();
          slot.children.reversed().forEach(child -> later.addFirst(new Slot(child)));
        } else {
          i++;
        }
      }
    }

    /** Rows behind a group wait for it, so a part that holds memory never leaves the window. */
    private void startWork() {
      long room = scope.room();
      long ahead =
          Math.min(
              keepsOrder() ? MAX_AHEAD_BYTES : UNORDERED_AHEAD_BYTES,
              room / ROOM_SHARE / window.size());
      boolean behindGroup = false;
      for (int i = 0; i < window.size(); i++) {
        Slot slot = window.get(i);
        behindGroup |= slot.part instanceof Part.Group;
        if (slot.running || slot.done) {
          continue;
        }
        if (slot.part instanceof Part.Group group) {
          begin(slot, threads.waiting(), () -> split(slot, group));
        } else if (slot.part instanceof Part.Rows rows && !behindGroup) {
          boolean affordable = slot.cursor != null || footprint.get() * 2 * (i + 1) < room;
          boolean wanted = i == 0 || (progress.get() >= SERIAL_BATCHES && affordable);
          if (wanted && hasRoom(slot, ahead / 2)) {
            Executor pool = threads.remote().getAsBoolean() ? threads.waiting() : scope.workers();
            begin(slot, pool, () -> read(slot, rows, ahead));
          }
        }
      }
    }

    private boolean hasRoom(Slot slot, long ahead) {
      return slot.queuedBytes.get() <= ahead
          && (progress.get() >= SERIAL_BATCHES || slot.outputs.size() < SERIAL_BATCHES);
    }

    /** The work says whether the part is done. */
    private void begin(Slot slot, Executor pool, Callable<Boolean> work) {
      slot.running = true;
      try {
        pool.execute(
            () -> {
              try {
                slot.done = !ended && Patience.until(() -> ended, work);
              } catch (Exception | Error e) {
                failure.compareAndSet(null, e instanceof UncheckedIOException ? e.getCause() : e);
              }
              slot.running = false;
              signal();
            });
      } catch (RejectedExecutionException e) {
        slot.running = false;
        failure.compareAndSet(null, e);
        signal();
      }
    }

    private boolean split(Slot slot, Part.Group group) throws IOException {
      slot.children = group.parts();
      return true;
    }

    private boolean read(Slot slot, Part.Rows rows, long ahead) {
      long turnEnds = System.nanoTime() + TURN_NANOS;
      do {
        if (scope.guarded(() -> readBatch(slot, rows))) {
          return true;
        }
        signal();
      } while (!ended && hasRoom(slot, ahead) && System.nanoTime() - turnEnds < 0);
      return false;
    }

    private boolean readBatch(Slot slot, Part.Rows rows) {
      try (Arena scratch = scope.arena()) {
        if (slot.cursor == null) {
          slot.cursor = rows.open(slot.state);
        }
        Batch batch = slot.cursor.next(scratch);
        if (batch == null) {
          slot.close();
          return true;
        }
        footprint.accumulateAndGet(slot.state.bytes(), Math::max);
        if (batch.rows() == 0) {
          batch.close();
        } else {
          slot.queuedBytes.addAndGet(weight(batch));
          slot.outputs.add(batch);
        }
        return false;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** A part that is still running is cleared away when it signals. */
    @Override
    protected void release() {
      later.clear();
      for (Slot slot : window) {
        if (!slot.running) {
          slot.close();
          for (Batch left = slot.outputs.poll(); left != null; left = slot.outputs.poll()) {
            left.close();
          }
        }
      }
    }
  }

  private static long weight(Batch batch) {
    return Math.max(batch.bytes(), MIN_BATCH_BYTES);
  }
}
