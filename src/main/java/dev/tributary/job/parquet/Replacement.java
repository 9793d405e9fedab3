package dev.tributary.job.parquet;

import static java.util.stream.Collectors.groupingBy;

import dev.tributary.batch.Timestamps;
import dev.tributary.job.JobException;
import dev.tributary.job.TimeSpan;
import dev.tributary.job.parquet.ExportOptions.Vanished;
import dev.tributary.job.parquet.Manifest.DataFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What an incremental run does with the days or hours that it has read again. A source drops old
 * points, and to replace a period with what is left of it would lose the only copy.
 *
 * @param replaced the exported files that go
 * @param tails for each period that stays in place of its new files, the time after its last row
 */
record Replacement(Set<DataFile> replaced, List<TimeSpan> tails) {

  static Replacement of(
      List<DataFile> exported, List<DataFile> read, TimeSpan span, Period period, Vanished policy) {
    Replacement result = new Replacement(new HashSet<>(), new ArrayList<>());
    Map<Long, List<DataFile>> fresh = byPeriod(read, period);
    byPeriod(exported, period)
        .forEach(
            (number, old) -> {
              List<DataFile> now = fresh.getOrDefault(number, List.of());
              if (!period.isIn(number, span) || (now.isEmpty() && policy != Vanished.REPLACE)) {
                return;
              }
              if (policy == Vanished.REPLACE
                  || (rows(now) >= rows(old) && times(now).from() <= times(old).from())) {
                result.replaced.addAll(old);
              } else if (policy == Vanished.KEEP) {
                result.tails.add(new TimeSpan(times(old).to(), period.start(number + 1)));
              } else {
                throw vanished(String.join("T", period.values(number)), old, now);
              }
            });
    return result;
  }

  private static Map<Long, List<DataFile>> byPeriod(List<DataFile> files, Period period) {
    return files.stream()
        .filter(file -> file.times() != null)
        .collect(
            groupingBy(
                file -> period.of(times(List.of(file)).from()), TreeMap::new, Collectors.toList()));
  }

  private static long rows(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::rows).sum();
  }

  /** The least span that holds the times of some files, of which one at least has times. */
  private static TimeSpan times(List<DataFile> files) {
    TimeSpan all = null;
    for (DataFile file : files) {
      all = Spans.union(all, file.times());
    }
    return Objects.requireNonNull(all);
  }

  private static JobException vanished(String period, List<DataFile> old, List<DataFile> now) {
    return new JobException(
        JobException.Kind.DESTINATION_FAILED,
        ("Replacing %s would lose rows: the export has %s from %s on, and the query now gives %s"
                + " from %s on. Set if_rows_vanish to keep if the source has expired them, or to"
                + " replace if they are meant to go")
            .formatted(
                period,
                rows(old),
                Timestamps.toInstant(times(old).from()),
                rows(now),
                Timestamps.toInstant(times(now).from())));
  }
}
