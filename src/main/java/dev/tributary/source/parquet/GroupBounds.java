package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.source.files.Bounds;
import dev.tributary.source.files.Contest;
import dev.tributary.source.files.Sieve;
import dev.tributary.source.files.StoredFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Which rows of a row group one read may pass over, by its statistics and its {@link Zones}. */
final class GroupBounds {
  final Footer.Group group;

  private final StoredFile file;
  private final Footer.Writer writer;
  private final List<Wanted> wanted;
  private final Sieve sieve;
  private final Zones zones;

  // By the number of the wanted column.
  private final Map<Integer, Bounds> statistics = new HashMap<>();
  private final Map<Integer, AtomicReferenceArray<@Nullable Bounds>> known = new HashMap<>();

  GroupBounds(
      StoredFile file,
      Footer.Group group,
      Footer.Writer writer,
      List<Wanted> wanted,
      Sieve sieve,
      Zones zones) {
    this.file = file;
    this.group = group;
    this.writer = writer;
    this.wanted = wanted;
    this.sieve = sieve;
    this.zones = zones;
    Contest contest = sieve.contest();
    for (int i = 0; i < wanted.size(); i++) {
      boolean tested = sieve.test(i) != null || (contest != null && contest.column() == i);
      Zones.Key key = tested ? Zones.key(file, group, wanted.get(i)) : null;
      AtomicReferenceArray<@Nullable Bounds> found = key == null ? null : zones.find(key);
      if (found != null) {
        known.put(i, found);
      }
    }
  }

  /** The first row from this one on that may be wanted, or else the number of rows. */
  long next(long from) {
    if (known.isEmpty()) {
      return sieve.contest() == null || sieve.mayMatch(this::whole) ? from : group.rows();
    }
    for (long row = from; row < group.rows(); row = zoneEnd(row)) {
      int zone = (int) (row / Zones.ROWS);
      if (sieve.mayMatch(column -> bounds(column, zone))) {
        return row;
      }
    }
    return group.rows();
  }

  long zoneEnd(long row) {
    return row + Math.min(Zones.ROWS - row % Zones.ROWS, group.rows() - row);
  }

  private Bounds whole(int column) {
    return statistics.computeIfAbsent(
        column, _ -> ChunkBounds.of(wanted.get(column), group, writer));
  }

  private Bounds bounds(int column, int zone) {
    AtomicReferenceArray<@Nullable Bounds> own = known.get(column);
    Bounds found = own == null ? null : own.get(zone);
    return found == null ? whole(column) : found;
  }

  /** Remembers the bounds of a column's values from a row on, if those are a whole zone. */
  void learn(int column, long row, Lazy values, Arena arena) {
    Zones.Key key = Zones.key(file, group, wanted.get(column));
    if (key != null && row % Zones.ROWS == 0 && row + values.rows() == zoneEnd(row)) {
      AtomicReferenceArray<@Nullable Bounds> own =
          known.computeIfAbsent(column, _ -> zones.findOrAdd(key, group.rows()));
      int zone = (int) (row / Zones.ROWS);
      if (own.get(zone) == null) {
        own.set(zone, Zones.measure(values.all(arena)));
      }
    }
  }
}
