package dev.tributary.exec.sort;

import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Errand;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort of row positions: by the first word of the first key, and ties by the next word.
 */
public final class Sorter {
  private final List<SortWords> keys;
  private final Buffer positions;
  private final Buffer words;
  private final RadixSort spare;
  private final Scope scope;
  private final int wanted;
  private final @Nullable Buffer changes;

  private Sorter(
      List<Column> columns,
      List<SortKey> keys,
      Buffer positions,
      int count,
      int wanted,
      @Nullable Buffer changes,
      Arena work) {
    keys.forEach(key -> RowOrder.requireOrdered(columns.get(key.column()).type()));
    this.keys = keys.stream().map(key -> new SortWords(columns.get(key.column()), key)).toList();
    this.positions = positions;
    this.words = work.allocate(count * 8L);
    this.scope = work.scope();
    this.spare = new RadixSort(words, positions, wanted, work);
    this.wanted = wanted;
    this.changes = changes;
  }

  /** The positions of all rows, in order. */
  public static Buffer sort(List<Column> columns, List<SortKey> keys, int rows, Arena arena) {
    Buffer positions = Positions.identity(rows, arena);
    sortFirst(columns, keys, positions, rows, rows, arena.scope());
    return positions;
  }

  /**
   * Rearranges {@code count} positions so that the first {@code wanted} are the least, in order.
   */
  static void sortFirst(
      List<Column> columns,
      List<SortKey> keys,
      Buffer positions,
      int count,
      int wanted,
      Scope scope) {
    try (Arena work = scope.arena()) {
      new Sorter(columns, keys, positions, count, wanted, null, work).sort(count);
    }
  }

  /** Sorts rows by the partition number in the last column, and then by {@code keys}. */
  public static Partitions partition(
      List<Column> columns, List<SortKey> keys, int rows, Arena arena) {
    Buffer positions = Positions.identity(rows, arena);
    Buffer changes = arena.allocateZeroed(rows + 1L);
    changes.setByte(rows, Partitions.NEW_PARTITION);
    List<SortKey> all = Plans.concat(List.of(SortKey.ascending(columns.size() - 1)), keys);
    try (Arena work = arena.scope().arena()) {
      new Sorter(columns, all, positions, rows, rows, changes, work).sort(rows);
    }
    return new Partitions(positions, changes, rows);
  }

  private void sort(int count) {
    refine(0, count, 0, 0, spare);
  }

  /** Orders a range whose rows tie on all that comes before one word of one key. */
  private void refine(int from, int to, int key, int depth, RadixSort radix) {
    while (to - from > 1 && key < keys.size()) {
      SortWords spelling = keys.get(key);
      depth = Math.max(depth, spelling.firstDepth());
      spelling.load(positions, from, to, depth, words);
      radix.sort(from, to);
      Level level = new Level(from, to, key, depth);
      if (radix.shares(from, to)) {
        level.shareTies(radix);
      } else {
        level.refineTies(from, to, radix);
      }
      from = level.longFrom;
      to = level.longTo;
      boolean sameKey = to > from && spelling.continues(words.getLong(from), depth);
      key = sameKey ? key : key + 1;
      depth = sameKey ? depth + 1 : 0;
    }
  }

  /** A range that is in order by one word of one key. */
  private final class Level {
    private final int from;
    private final int to;
    private final int key;
    private final int depth;

    /**
     * The one run of ties that is longer than half is left over, so that recursion stays shallow.
     */
    int longFrom;

    int longTo;

    Level(int from, int to, int key, int depth) {
      this.from = from;
      this.to = to;
      this.key = key;
      this.depth = depth;
    }

    void shareTies(RadixSort radix) {
      int[] cuts = radix.cuts(from, to, place -> runEnd(place - 1, to));
      Errand.forEach(
          cuts.length - 1,
          scope,
          i -> refineTies(cuts[i], cuts[i + 1], radix.part(cuts[i] - from, cuts[i + 1] - cuts[i])));
    }

    void refineTies(int first, int last, RadixSort radix) {
      SortWords spelling = keys.get(key);
      for (int start = first, end; start < Math.min(last, wanted); start = end) {
        end = runEnd(start, last);
        if (changes != null && start > from) {
          changes.setByte(start, key == 0 ? Partitions.NEW_PARTITION : Partitions.NEW_PEERS);
        }
        if (end - start > (to - from) / 2) {
          longFrom = start;
          longTo = end;
        } else if (end - start > 1) {
          boolean sameKey = spelling.continues(words.getLong(start), depth);
          refine(start, end, sameKey ? key : key + 1, sameKey ? depth + 1 : 0, radix);
        }
      }
    }
  }

  private int runEnd(int start, int to) {
    long word = words.getLong(start);
    int end = start + 1;
    while (end < to && words.getLong(end) == word) {
      end++;
    }
    return end;
  }
}
