package dev.tributary.source.parquet;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.files.Repeated;
import dev.tributary.source.files.Sieve;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the wanted columns of one row group, a batch at a time. The columns with a condition are
 * read first, and the others only where rows are left.
 */
final class GroupReader {
  private final Footer.Group group;
  private final List<Wanted> wanted;
  private final long batchBytes;

  // By the number of the wanted column.
  private final Map<Integer, ColumnReader> readers = new LinkedHashMap<>();
  private final Map<Integer, Sifter> sifters = new LinkedHashMap<>();
  private final Map<Integer, Repeated> constants = new HashMap<>();
  private final Map<Integer, Lazy> sifted = new HashMap<>();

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
      Footer.Group group,
      List<Wanted> wanted,
      Sieve sieve,
      LongConsumer received,
      Arena state)
      throws IOException {
    this.group = group;
    this.wanted = wanted;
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
        constants.put(i, new Repeated(constant.value(), constant.type(), state));
      } else if (wanted.get(i) instanceof Wanted.Stored stored) {
        readers.put(i, new ColumnReader(stored, leaves, state));
        SourceQuery.Selector selector = sieve.selector(i);
        if (selector != null && !stored.type().isNested()) {
          sifters.put(i, new Sifter(selector, chunks.size() > 1));
        }
      }
    }
  }

  @Nullable Batch next(Arena arena) throws IOException {
    try {
      while (nextPick == pickCount) {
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
    int rows = fitting(sifters.keySet(), start, (int) Math.min(picks.length, group.rows() - start));
    end = start + rows;
    nextPick = 0;
    pickCount = rows;
    System.arraycopy(Positions.identity(rows), 0, picks, 0, rows);
    // A dictionary's test costs least, and leaves the others fewer rows.
    List<Integer> columns = new ArrayList<>(sifters.keySet());
    columns.sort(Comparator.comparing(column -> !reader(column).isCoded()));
    for (int column : columns) {
      if (pickCount > 0) {
        Lazy values = reader(column).read(rows, end == group.rows(), held).kept();
        sifted.put(column, values);
        pickCount =
            requireNonNull(sifters.get(column)).sift(values, picks, pickCount, scratch, held);
      }
    }
  }

  private ColumnReader reader(int column) {
    ColumnReader reader = requireNonNull(readers.get(column));
    current = reader.name;
    return reader;
  }

  /** Moves these columns to a row, and gives how many rows from there, at most, make a batch. */
  private int fitting(Collection<Integer> columns, long row, int most) throws IOException {
    double width = 1;
    for (int column : columns) {
      width += (double) reader(column).moveTo(row);
    }
    return Math.clamp((long) (batchBytes / width), 1, most);
  }

  private Batch batch(Arena arena) throws IOException {
    List<Integer> others = readers.keySet().stream().filter(i -> !sifters.containsKey(i)).toList();
    int first = picks[nextPick];
    int rows = fitting(others, start + first, (int) (end - start - first));
    int from = nextPick;
    int found = Arrays.binarySearch(picks, from, pickCount, first + rows);
    nextPick = found < 0 ? ~found : found;
    int count = nextPick - from;
    int[] among = from == 0 ? picks : Arrays.copyOfRange(picks, from, nextPick);
    for (int i = 0; i < count && first > 0; i++) {
      window[i] = among[i] - first;
    }
    List<Column> columns = new ArrayList<>(wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      Lazy ready = sifted.get(i);
      Repeated constant = constants.get(i);
      if (ready != null) {
        columns.add(ready.take(among, count, scratch, arena));
      } else if (constant != null) {
        columns.add(constant.take(count));
      } else if (readers.containsKey(i)) {
        Lazy values = reader(i).read(rows, start + first + rows == group.rows(), arena);
        columns.add(values.take(first > 0 ? window : among, count, scratch, arena));
      } else {
        columns.add(positions(among, count, arena));
      }
    }
    return new Batch(columns, count);
  }

  private Column positions(int[] rows, int count, Arena arena) {
    Buffer numbers = arena.allocate(count * 8L);
    for (int i = 0; i < count; i++) {
      numbers.setLong(i, group.first() + start + rows[i]);
    }
    return Column.fixed(Type.BIGINT, count, null, numbers);
  }
}
