package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one chunk by whole rows, across its pages. */
final class LeafReader {
  /** The levels of one batch lie on the heap, of which they may take about this share. */
  private static final int HEAP_SHARE = 16;

  /** Arrays for as many entries as are decoded in one go, which a row group's readers share. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Scratch(int[] levels, int[] places, int[] indexes) {
    Scratch(int size) {
      this(new int[size], new int[size], new int[size]);
    }
  }

  private final DataPages pages;
  private final Node.Levels levels;
  private final Type type;
  private final Scratch scratch;
  private final long entriesPerRow;

  /** The entries of the page that have not been read. */
  private int left;

  /** The rows that have been read or passed over. */
  private long position;

  /** Repetition levels that were decoded to find where a row ends. */
  private final int[] ahead;

  private int aheadFrom;
  private int aheadTo;

  // The entries of the latest rows, which are kept only for a nested column.
  private final boolean nested;
  private byte[] repetitions = {};
  private byte[] definitions = {};
  private int entries;

  LeafReader(
      DataPages pages,
      Node.Levels levels,
      Type type,
      boolean nested,
      long entriesPerRow,
      Scratch scratch) {
    this.pages = pages;
    this.levels = levels;
    this.type = type;
    this.nested = nested;
    this.entriesPerRow = entriesPerRow;
    this.scratch = scratch;
    this.ahead = new int[levels.repetition() > 0 ? scratch.levels.length : 0];
  }

  /** About the bytes that each of the next rows takes. */
  long width() throws IOException {
    hasEntries();
    return pages.width() * Math.min(entriesPerRow, Integer.MAX_VALUE);
  }

  boolean isCoded() {
    return pages.isCoded();
  }

  boolean hasEntries() throws IOException {
    if (left == 0) {
      left = pages.next(0);
    }
    return left > 0;
  }

  /** Passes over the rows before this one, and whole pages of them without decoding. */
  void skipTo(long row, Scope scope) throws IOException {
    while (position < row) {
      if (levels.repetition() == 0 && left <= row - position) {
        position += left;
        long unread = pages.unread();
        left = pages.next(row - position);
        require(left > 0, "a column has too few rows");
        position += unread - pages.unread() - left;
      } else {
        try (Arena unused = scope.arena()) {
          long fitting = Math.clamp(scope.batchBytes() / width(), 1, scratch.levels.length);
          int rows = (int) Math.min(row - position, fitting);
          if (levels.repetition() == 0) {
            skipInPage(rows, unused);
          } else {
            read(rows, unused);
          }
        }
      }
    }
  }

  private void skipInPage(int rows, Arena arena) {
    int values = rows;
    if (levels.value() > 0 && !pages.definitions().skipGreatest(rows)) {
      pages.definitions().read(scratch.levels, 0, rows);
      for (int i = 0; i < rows; i++) {
        values += (scratch.levels[i] - levels.value()) >> 31;
      }
    }
    pages.skipValues(values, scratch.indexes, arena);
    left -= rows;
    position += rows;
  }

  /**
   * The leaf's values in the next rows: one for each row, or for each element if it is in a list.
   */
  Lazy read(int rows, Arena arena) throws IOException {
    List<Lazy> pieces = new ArrayList<>(1);
    position += rows;
    entries = 0;
    int begun = 0;
    boolean repeated = levels.repetition() > 0;
    while ((repeated || begun < rows) && hasEntries()) {
      int count = Math.min(left, rows - begun);
      if (repeated) {
        if (aheadFrom == aheadTo) {
          aheadFrom = 0;
          aheadTo = Math.min(left, ahead.length);
          pages.repetitions().read(ahead, 0, aheadTo);
        }
        require(begun > 0 || ahead[aheadFrom] == 0, "a row starts within a list");
        int end = aheadFrom;
        for (; end < aheadTo && (ahead[end] > 0 || begun < rows); end++) {
          begun += ahead[end] == 0 ? 1 : 0;
        }
        count = end - aheadFrom;
        if (count == 0) {
          break;
        }
      } else {
        begun += count;
      }
      Lazy piece = piece(count, arena);
      left -= count;
      if (!repeated && count == rows) {
        return piece;
      }
      pieces.add(piece.kept());
    }
    require(begun == rows, "a column has too few rows");
    return pieces.size() == 1 ? pieces.getFirst() : Lazy.concat(pieces, type, arena);
  }

  private Lazy piece(int count, Arena arena) {
    int[] defined = scratch.levels;
    boolean full = levels.value() == 0 || pages.definitions().skipGreatest(count);
    if (!full) {
      pages.definitions().read(defined, 0, count);
    }
    if (nested) {
      keepLevels(count, full);
    }
    if (full) {
      return pages.values(count, scratch.indexes, arena);
    }
    int[] places = scratch.places;
    int isRow = levels.row();
    int isValue = levels.value();
    int rows = 0;
    int values = 0;
    for (int i = 0; i < count; i++) {
      int absent = (defined[i] - isValue) >> 31;
      places[rows] = values | absent;
      values += 1 + absent;
      rows += 1 + ((defined[i] - isRow) >> 31);
    }
    return values == rows && values > 0
        ? pages.values(values, scratch.indexes, arena)
        : pages.values(values, places, rows, scratch.indexes, arena);
  }

  private void keepLevels(int count, boolean full) {
    long needed = (long) entries + count;
    if (needed > definitions.length) {
      long limit = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE / 4, 1 << 28);
      if (needed > limit) {
        throw new Unreadable("the lists of some rows have more than " + limit + " elements");
      }
      definitions = Arrays.copyOf(definitions, (int) needed * 2);
      repetitions = Arrays.copyOf(repetitions, (int) needed * 2);
    }
    for (int i = 0; i < count; i++) {
      definitions[entries + i] = (byte) (full ? levels.value() : scratch.levels[i]);
    }
    if (levels.repetition() > 0) {
      for (int i = 0; i < count; i++) {
        repetitions[entries + i] = (byte) ahead[aheadFrom++];
      }
    }
    entries += count;
  }

  /**
   * The rows of a node above this leaf, among the entries that were read last, without children.
   *
   * @param element the levels of its element, if it is a list or a map
   */
  Column outline(Type outer, Node.Levels node, Node.@Nullable Levels element, Arena arena) {
    Buffer validity = arena.allocateBits(entries);
    Buffer offsets = arena.allocate(element == null ? 0 : (entries + 1L) * 4);
    int rows = 0;
    int elements = 0;
    boolean anyNull = false;
    for (int i = 0; i < entries; i++) {
      if (starts(i, node)) {
        boolean valid = (definitions[i] & 0xff) >= node.value();
        anyNull |= !valid;
        validity.setBit(rows, valid);
        if (element != null) {
          offsets.setInt(rows, elements);
        }
        rows++;
      }
      elements += element != null && starts(i, element) ? 1 : 0;
    }
    if (element != null) {
      offsets.setInt(rows, elements);
    }
    return Column.nested(outer, rows, anyNull ? validity : null, offsets, List.of());
  }

  private boolean starts(int entry, Node.Levels node) {
    return (repetitions[entry] & 0xff) <= node.repetition()
        && (definitions[entry] & 0xff) >= node.row();
  }
}
