package dev.tributary.job.parquet;

import com.google.common.math.LongMath;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.format.parquet.Pages;
import dev.tributary.format.parquet.RowGroupBuffer;
import dev.tributary.job.JobQuery;
import dev.tributary.job.Rows;
import dev.tributary.job.Run;
import dev.tributary.job.TimeSpan;
import dev.tributary.job.parquet.ExportOptions.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reader's rows on their way to the files: a row group for each partition. When they take too
 * much heap together, the largest are written early.
 */
final class Router {
  private final Run run;
  private final ExportOptions options;
  private final Layout layout;
  private final OpenFiles files;
  private final long maxHeapBytes;
  private final @Nullable Period period;
  private final Pages pages;
  private final Map<Partition, Group> groups = new LinkedHashMap<>();
  private long heapBytes;

  private static final class Group {
    final Partition partition;
    final RowGroupBuffer rows;
    @Nullable TimeSpan times;
    long heapBytes;

    Group(Partition partition, RowGroupBuffer rows) {
      this.partition = partition;
      this.rows = rows;
    }
  }

  Router(Run run, ExportOptions options, Layout layout, OpenFiles files, Budget budget) {
    this.run = run;
    this.options = options;
    this.layout = layout;
    this.files = files;
    this.maxHeapBytes = budget.readerBytes();
    this.period = options.partitioning().time();
    this.pages = new Pages(layout.schema());
  }

  /** Reads a query to its end, and skips the days or hours outside {@code wanted}. */
  void read(JobQuery query, TimeSpan wanted) throws IOException {
    try (Rows rows = query.read()) {
      for (Batch next; (next = rows.next()) != null; ) {
        try (Batch batch = next;
            Arena scratch = rows.scope().arena()) {
          files.checkOpen();
          if (batch.rows() > 0) {
            route(batch, wanted, scratch);
          }
        }
      }
    }
  }

  private void route(Batch batch, TimeSpan wanted, Arena scratch) throws IOException {
    List<Column> stored = layout.stored().stream().map(batch::column).toList();
    if (layout.keys().isEmpty()) {
      add(Partition.WHOLE, batch, stored, Positions.identity(batch.rows()), 0, batch.rows());
      return;
    }
    List<Column> keys = new ArrayList<>(layout.keys().stream().map(batch::column).toList());
    int timeKey = period == null ? -1 : layout.keys().indexOf(layout.time());
    if (period != null) {
      keys.set(timeKey, periods(keys.get(timeKey), period, scratch));
    }
    KeyTable table = new KeyTable(keys.stream().map(Column::type).toList(), scratch);
    int[] ids = table.insert(keys, batch.rows(), scratch);
    int[] ends = new int[table.size()];
    int[] sorted = sortById(ids, batch.rows(), ends);
    for (int id = 0, from = 0; id < ends.length; from = ends[id++]) {
      Long number = period == null ? null : (Long) keys.get(timeKey).get(sorted[from]);
      if (number == null && options.mode() == Mode.INCREMENTAL) {
        throw new QueryException(
            QueryException.Code.INVALID_VALUE,
            "Column '%s' has a NULL, which an incremental run cannot place; filter such rows out"
                .formatted(layout.columns().get(layout.time()).name()));
      }
      if (period == null || number == null || period.isIn(number, wanted)) {
        String directory = options.partitioning().directory(keys, sorted[from]);
        add(new Partition(directory, number), batch, stored, sorted, from, ends[id]);
      }
    }
  }

  private static Column periods(Column times, Period period, Arena scratch) {
    Buffer numbers = scratch.allocate(8L * times.length());
    long number = 0;
    long start = 0;
    long end = 0;
    for (int row = 0; row < times.length(); row++) {
      long time = times.values().getLong(row);
      if (time < start || time >= end) {
        number = period.of(time);
        start = period.start(number);
        end = period.start(number + 1);
      }
      numbers.setLong(row, number);
    }
    return Column.fixed(Type.BIGINT, times.length(), times.validity(), numbers);
  }

  /** The rows in the order of their ids, and otherwise as they came, with where each id's end. */
  private static int[] sortById(int[] ids, int rows, int[] ends) {
    for (int row = 0; row < rows; row++) {
      ends[ids[row]]++;
    }
    for (int id = 0, start = 0; id < ends.length; id++) {
      int count = ends[id];
      ends[id] = start;
      start += count;
    }
    int[] sorted = new int[rows];
    for (int row = 0; row < rows; row++) {
      sorted[ends[ids[row]]++] = row;
    }
    return sorted;
  }

  private void add(
      Partition partition, Batch batch, List<Column> stored, int[] rows, int from, int to)
      throws IOException {
    for (int at = from, end; at < to; at = end) {
      Group group =
          groups.computeIfAbsent(
              partition, _ -> new Group(partition, new RowGroupBuffer(layout.schema(), pages)));
      end = group.rows.add(stored, rows, at, to);
      if (partition.period() != null) {
        group.times = Spans.union(group.times, times(batch.column(layout.time()), rows, at, end));
      }
      heapBytes -= group.heapBytes;
      group.heapBytes = group.rows.heapBytes();
      heapBytes += group.heapBytes;
      if (group.rows.isFull()) {
        write(group);
      } else if (heapBytes > maxHeapBytes) {
        shed();
      }
    }
    run.wrote((long) to - from, 0);
  }

  private static TimeSpan times(Column column, int[] rows, int from, int to) {
    long first = Long.MAX_VALUE;
    long last = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      long time = column.values().getLong(rows[i]);
      first = Math.min(first, time);
      last = Math.max(last, time);
    }
    return new TimeSpan(first, LongMath.saturatedAdd(last, 1));
  }

  private void shed() throws IOException {
    List<Group> bySize = new ArrayList<>(groups.values());
    bySize.sort(Comparator.comparingLong(group -> group.heapBytes));
    while (heapBytes > maxHeapBytes * 3 / 4) {
      write(bySize.removeLast());
    }
  }

  /** Gives the files all rows so far. */
  void flush() throws IOException {
    for (Group group : List.copyOf(groups.values())) {
      write(group);
    }
  }

  private void write(Group group) throws IOException {
    run.check();
    groups.remove(group.partition);
    heapBytes -= group.heapBytes;
    files.append(group.partition, group.rows, group.times);
  }
}
