package dev.tributary.source.parquet;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.files.ColumnTest;
import dev.tributary.source.files.Contest;
import dev.tributary.source.files.Repeated;
import dev.tributary.source.files.Sieve;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the wanted columns of one row group, a batch at a time. The columns with a condition are
 * read first, and the others only where rows are left.
 */
final class GroupReader {
  /** Bounds are worth measuring where a query keeps no more than one row in so many. */
  private static final int SELECTIVE = 1000;

  private final Footer.Group group;
  private final GroupBounds bounds;
  private final List<Wanted> wanted;
  private final RoaringBitmap deleted;
  private final long batchBytes;

  // By the number of the wanted column.
  private final Map<Integer, ColumnReader> readers = new LinkedHashMap<>();
  private final Map<Integer, Sifter> sifters = new LinkedHashMap<>();
  private final Map<Integer, Repeated> constants = new HashMap<>();
  private final Map<Integer, Lazy> sifted = new HashMap<>();

  // The stored columns: those that have a test or are a top-N's key, and the others. A tested one
  // whose values all have one size need not be touched until its turn comes.
  private final List<Integer> testedTexts;
  private final int testedWords;
  private final List<Integer> others;

  private final @Nullable Contest contest;
  private @Nullable Sifter contestSifter;

  /** Holds the columns that have been sifted. */
  private final Arena held;

  private final int[] picks;
  private final int[] window;
  private final int[] scratch;

  // The rows that were sifted last, and which of their picks are still to be given.
  private long start;
  private long end;
  private int nextPick;
  private int pickCount;

  /** The column that is being read, for messages. */
  private String current = "";

  GroupReader(
      StoredFile file,
      GroupBounds bounds,
      List<Wanted> wanted,
      Sieve sieve,
      RoaringBitmap deleted,
      LongConsumer received,
      Arena state)
      throws IOException {
    this.group = bounds.group;
    this.bounds = bounds;
    this.wanted = wanted;
    this.deleted = deleted;
    this.batchBytes = state.scope().batchBytes();
    this.held = state.child();
    List<Footer.Chunk> chunks =
        wanted.stream()
            .flatMap(ColumnReader::leaves)
            .map(Node.Leaf::index)
            .distinct()
            .map(group.chunks()::get)
            .toList();
    Ranges ranges = new Ranges(file, chunks, received, state);
    long entries = chunks.stream().mapToLong(Footer.Chunk::entries).max().orElse(group.rows());
    int size = (int) Math.min(entries, Batch.TARGET_ROWS);
    this.picks = new int[size];
    this.window = new int[size];
    this.scratch = new int[size];
    LeafReader.Scratch shared = new LeafReader.Scratch(size);
    ColumnReader.Leaves leaves =
        (leaf, type, nested) -> {
          Footer.Chunk chunk = group.chunks().get(leaf.index());
          DataPages pages =
              new DataPages(new Pages(ranges, chunk, state), leaf, chunk.entries(), type, state);
          long perRow = Math.ceilDiv(chunk.entries(), group.rows());
          return new LeafReader(pages, leaf.levels(), type, nested, perRow, shared);
        };
    for (int i = 0; i < wanted.size(); i++) {
      if (wanted.get(i) instanceof Wanted.Constant constant) {
        Repeated value = new Repeated(constant.value(), constant.type(), state);
        constants.put(i, value);
        end = sieve.drops(i, value, state) ? group.rows() : end;
      } else if (wanted.get(i) instanceof Wanted.Stored stored) {
        readers.put(i, new ColumnReader(stored, leaves, state));
        ColumnTest test = sieve.test(i);
        if (test != null) {
          sifters.put(i, new Sifter(test, chunks.size() > 1));
        }
        if (test != null && test.onlyTested()) {
          constants.put(i, new Repeated(null, stored.type(), state));
        }
      }
    }
    Set<Integer> tested = new LinkedHashSet<>(sifters.keySet());
    Contest top = sieve.contest();
    this.contest = top != null && readers.containsKey(top.column()) ? top : null;
    if (contest != null) {
      tested.add(contest.column());
    }
    this.testedTexts =
        tested.stream().filter(i -> wanted.get(i).type().layout() == Type.Layout.BYTES).toList();
    this.testedWords = tested.size() - testedTexts.size();
    this.others = readers.keySet().stream().filter(i -> !tested.contains(i)).toList();
  }

  @Nullable Batch next(Arena arena) throws IOException {
    try {
      while (nextPick == pickCount) {
        end = bounds.next(end);
        if (end == group.rows()) {
          return null;
        }
        arena.scope().check();
        sift();
      }
      return batch(arena);
    } catch (Unreadable e) {
      throw e.in(current);
    } catch (QueryException e) {
      throw e.code() == QueryException.Code.INVALID_VALUE
          ? new Unreadable(e.getMessage()).in(current)
          : e;
    }
  }

  private void sift() throws IOException {
    held.close();
    sifted.clear();
    start = end;
    int most = (int) Math.min(picks.length, bounds.zoneEnd(start) - start);
    int rows = fitting(testedTexts, testedWords * (long) Long.BYTES, start, most);
    end = start + rows;
    nextPick = 0;
    pickCount = rows;
    System.arraycopy(Positions.identity(rows), 0, picks, 0, rows);
    if (contest != null) {
      ColumnTest bar = contest.test();
      if (bar != null && (contestSifter == null || !contestSifter.test.equals(bar))) {
        contestSifter = new Sifter(bar, true);
      }
      sift(contest.column(), contestSifter);
    }
    // A dictionary's test costs least, and leaves the others fewer rows.
    List<Integer> columns = new ArrayList<>(sifters.keySet());
    columns.sort(Comparator.comparing(column -> !reader(column).isCoded()));
    for (int column : columns) {
      sift(column, sifters.get(column));
    }
    if (pickCount <= rows / SELECTIVE) {
      sifted.forEach((column, values) -> bounds.learn(column, start, values, held));
    }
    if (!deleted.isEmpty()) {
      dropDeleted();
    }
  }

  private void dropDeleted() {
    PeekableIntIterator gone = deleted.getIntIterator();
    long first = group.first() + start;
    long next = -1;
    int kept = 0;
    for (int i = 0; i < pickCount; i++) {
      long position = first + picks[i];
      if (next < position) {
        gone.advanceIfNeeded((int) position);
        next = gone.hasNext() ? gone.peekNext() : Long.MAX_VALUE;
      }
      picks[kept] = picks[i];
      kept += next == position ? 0 : 1;
    }
    pickCount = kept;
  }

  private void sift(int column, @Nullable Sifter sifter) throws IOException {
    if (pickCount == 0) {
      return;
    }
    Lazy values = sifted.get(column);
    if (values == null) {
      reader(column).moveTo(start);
      values = reader(column).read((int) (end - start), end == group.rows(), held).kept();
      sifted.put(column, values);
    }
    if (sifter != null) {
      pickCount = sifter.sift(values, picks, pickCount, scratch, held);
    }
  }

  private ColumnReader reader(int column) {
    ColumnReader reader = requireNonNull(readers.get(column));
    current = reader.name;
    return reader;
  }

  /**
   * Moves these columns to a row, and gives how many rows from there, at most, make a batch.
   *
   * @param beside the bytes that each row takes in other columns
   */
  private int fitting(List<Integer> columns, long beside, long row, int most) throws IOException {
    double width = 1 + (double) beside;
    for (int column : columns) {
      width += (double) reader(column).moveTo(row);
    }
    return Math.clamp((long) (batchBytes / width), 1, most);
  }

  private Batch batch(Arena arena) throws IOException {
    int first = picks[nextPick];
    int rows = fitting(others, 0, start + first, picks[pickCount - 1] + 1 - first);
    int from = nextPick;
    int found = Arrays.binarySearch(picks, from, pickCount, first + rows);
    nextPick = found < 0 ? ~found : found;
    int count = nextPick - from;
    int[] among = from == 0 ? picks : Arrays.copyOfRange(picks, from, nextPick);
    if (first > 0 && !others.isEmpty()) {
      shift(among, count, first);
    }
    List<Column> columns = new ArrayList<>(wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      Lazy ready = sifted.get(i);
      Repeated constant = constants.get(i);
      if (constant != null) {
        columns.add(constant.take(count));
      } else if (ready != null) {
        columns.add(ready.take(among, count, scratch, arena));
      } else {
        Lazy values = reader(i).read(rows, start + first + rows == group.rows(), arena);
        columns.add(values.take(first > 0 ? window : among, count, scratch, arena));
      }
    }
    return new Batch(columns, count);
  }

  private void shift(int[] rows, int count, int first) {
    for (int i = 0; i < count; i++) {
      window[i] = rows[i] - first;
    }
  }
}
