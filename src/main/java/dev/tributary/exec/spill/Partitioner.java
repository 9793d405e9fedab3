package dev.tributary.exec.spill;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.batch.Widths;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.batch.hash.RowHash;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.rows.Sequence;
import io.smallrye.mutiny.Multi;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes each row to one of a few runs, by the hash of its key. Equal keys meet in one run. */
public final class Partitioner {
  private static final int BITS = 4;
  private static final int COUNT = 1 << BITS;

  private final Expressions keys;
  private final List<Integer> strict;
  private final Spill spill;
  private final SpillFile file;

  /** The partitions, then the strays. */
  private final List<Run> runs;

  private @Nullable KeyTable seen;

  /** A row with a NULL in one of the {@code strict} keys, given by their places, is a stray. */
  public Partitioner(
      List<Type> types, List<Expr> keys, List<Integer> strict, Spill spill, SpillFile file) {
    this.keys = new Expressions(keys);
    this.strict = strict;
    this.spill = spill;
    this.file = file;
    this.runs = Stream.generate(() -> new Run(types)).limit(COUNT + 1).toList();
  }

  /** The partitions, empty ones too. The same key has the same place at the same depth. */
  public List<Run> partitions() {
    return runs.subList(0, COUNT);
  }

  public Run strays() {
    return runs.getLast();
  }

  public Run all() {
    return Run.concat(runs);
  }

  public boolean isEmpty() {
    return runs.stream().allMatch(run -> run.rows() == 0);
  }

  /** Whether all rows have the same key, so that no hash can part them. */
  public boolean hasOneKey() {
    return seen != null && seen.size() == 1;
  }

  /** Runs an operator on each partition that has rows, one after another. */
  public Multi<Batch> each(BiFunction<Multi<Batch>, Spill, Multi<Batch>> operator) {
    return Sequence.each(
        partitions().stream().filter(run -> run.rows() > 0).toList(),
        run -> operator.apply(run.read(spill.scope()), spill.deeper()));
  }

  /** Starts the writing, whose memory is the arena's. */
  Writer writer(Arena state) {
    return new Writer(state);
  }

  /**
   * Collects rows before it parts them, since each block costs a write and an entry on the heap.
   */
  final class Writer {
    private final Arena state;
    private final Arena collecting;
    private @Nullable RowStore collected;

    private Writer(Arena state) {
      this.state = state;
      this.collecting = state.child();
    }

    /** Adds the rows at some positions. The batch stays the caller's. */
    void add(Batch batch, int[] rows) {
      int span = Widths.rowsPerBatch(batch.bytes(), batch.rows(), spill.scope());
      for (int from = 0; from < rows.length; from += span) {
        RowStore store = collected == null ? new RowStore(strays().types(), collecting) : collected;
        collected = store;
        int[] some = Arrays.copyOfRange(rows, from, Math.min(from + span, rows.length));
        store.append(batch.columns(), some, some.length);
        if (store.rows() >= COUNT * Batch.TARGET_ROWS / 2
            || 2 * Widths.bytes(store.columns(), 0, store.rows()) >= spill.scope().batchBytes()) {
          flush();
        }
      }
    }

    /** Writes what is collected. It is the last call too. */
    void flush() {
      if (collected != null) {
        try (Arena scratch = spill.scope().arena();
            Batch batch = new Batch(collected.columns(), collected.rows())) {
          write(batch, state, scratch);
        }
        collected = null;
        collecting.close();
      }
    }
  }

  private void write(Batch batch, Arena state, Arena scratch) {
    List<Column> values = keys.evaluate(batch, scratch);
    int[] places = new int[batch.rows()];
    long[] hashes = RowHash.of(values, places.length, spill.depth());
    Arrays.setAll(places, row -> (int) (hashes[row] >>> (Long.SIZE - BITS)));
    strict.forEach(key -> Positions.clearNulls(values.get(key), places));
    int[] counts = new int[runs.size()];
    for (int row = 0; row < places.length; row++) {
      places[row] = places[row] < 0 ? COUNT : places[row];
      counts[places[row]]++;
    }
    int[][] members = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (int row = places.length - 1; row >= 0; row--) {
      members[places[row]][--counts[places[row]]] = row;
    }
    for (int place = 0; place < members.length; place++) {
      write(batch, members[place], runs.get(place));
    }
    watch(values, places.length, state, scratch);
  }

  private void write(Batch batch, int[] rows, Run run) {
    int span = Widths.rowsPerBatch(batch.bytes(), batch.rows(), spill.scope());
    for (int from = 0; from < rows.length; ) {
      int[] some = Arrays.copyOfRange(rows, from, Math.min(from + span, rows.length));
      try (Arena arena = spill.scope().arena();
          Batch part = Positions.takeFitting(batch.columns(), some, arena)) {
        run.write(part, file, spill.scope());
        from += part.rows();
      }
    }
  }

  /** Remembers the first key, and the first that differs from it. */
  private void watch(List<Column> values, int rows, Arena state, Arena scratch) {
    KeyTable table = seen == null ? new KeyTable(keys.types(), state) : seen;
    seen = table;
    if (table.size() == 0) {
      table.insert(values, Math.min(1, rows), scratch);
    }
    if (table.size() == 1) {
      int[] ids = table.find(values, rows, scratch);
      int[] other = IntStream.range(0, rows).filter(row -> ids[row] < 0).limit(1).toArray();
      table.insert(Positions.take(values, other, other.length, scratch), other.length, scratch);
    }
  }
}
