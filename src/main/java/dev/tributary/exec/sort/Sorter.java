package dev.tributary.exec.sort;

import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.exec.rows.Lists;
import dev.tributary.exec.rows.Positions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort of row positions: by the first word of the first key, and ties by the next word.
 */
public final class Sorter {
  private final List<SortWords> keys;
  private final Buffer positions;
  private final Buffer words;
  private final RadixSort radix;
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
    this.radix = new RadixSort(words, positions, wanted, work);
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
      new Sorter(columns, keys, positions, count, wanted, null, work).refine(0, count, 0, 0);
    }
  }

  /** Sorts rows by the partition number in the last column, and then by {@code keys}. */
  public static Partitions partition(
      List<Column> columns, List<SortKey> keys, int rows, Arena arena) {
    Buffer positions = Positions.identity(rows, arena);
    Buffer changes = arena.allocateZeroed(rows + 1L);
    changes.setByte(rows, Partitions.NEW_PARTITION);
    List<SortKey> all = Lists.concat(List.of(SortKey.ascending(columns.size() - 1)), keys);
    try (Arena work = arena.scope().arena()) {
      new Sorter(columns, all, positions, rows, rows, changes, work).refine(0, rows, 0, 0);
    }
    return new Partitions(positions, changes, rows);
  }

  /** Orders a range whose rows tie on all that comes before one word of one key. */
  private void refine(int from, int to, int key, int depth) {
    while (to - from > 1 && key < keys.size()) {
      SortWords spelling = keys.get(key);
      depth = Math.max(depth, spelling.firstDepth());
      spelling.load(positions, from, to, depth, words);
      radix.sort(from, to);
      // The loop takes the one run that is longer than half, so that recursion stays shallow.
      int longFrom = 0;
      int longTo = 0;
      for (int start = from, end; start < Math.min(to, wanted); start = end) {
        end = runEnd(start, to);
        if (changes != null && start > from) {
          changes.setByte(start, key == 0 ? Partitions.NEW_PARTITION : Partitions.NEW_PEERS);
        }
        if (end - start > (to - from) / 2) {
          longFrom = start;
          longTo = end;
        } else if (end - start > 1) {
          boolean sameKey = spelling.continues(words.getLong(start), depth);
          refine(start, end, sameKey ? key : key + 1, sameKey ? depth + 1 : 0);
        }
      }
      from = longFrom;
      to = longTo;
      boolean sameKey = spelling.continues(words.getLong(from), depth);
      key = sameKey ? key : key + 1;
      depth = sameKey ? depth + 1 : 0;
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
