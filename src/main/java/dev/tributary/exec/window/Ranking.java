package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.exec.sort.Partitions;
import java.util.Locale;

/** The window functions of a row's place in its partition. */
final class Ranking {
  private enum Rank {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST
  }

  private Ranking() {}

  static Column rank(AggregateCall call, Partitions partitions, Earlier earlier, Arena arena) {
    Rank rank = Rank.valueOf(call.function().toUpperCase(Locale.ROOT));
    Buffer values = arena.allocate(partitions.rows() * 8L);
    for (int start = 0, end; start < partitions.rows(); start = end) {
      end = partitions.partitionEnd(start);
      double size = (double) earlier.partitionSize(end - start);
      long offset = earlier.rows() - start;
      long dense = earlier.peerGroups();
      for (int peers = start, peersEnd; peers < end; peers = peersEnd) {
        peersEnd = rank == Rank.ROW_NUMBER ? peers + 1 : partitions.peersEnd(peers);
        long before = peers == start ? earlier.peersStart() : offset + peers;
        long word =
            switch (rank) {
              case ROW_NUMBER -> offset + peers + 1;
              case RANK -> before + 1;
              case DENSE_RANK -> ++dense;
              case PERCENT_RANK -> Double.doubleToRawLongBits(before / Math.max(1, size - 1));
              case CUME_DIST -> Double.doubleToRawLongBits((offset + peersEnd) / size);
            };
        for (int place = peers; place < peersEnd; place++) {
          values.setLong(place, word);
        }
      }
    }
    return Column.fixed(call.type(), partitions.rows(), null, values);
  }

  /** {@code ntile}: tiles of equal size, where the first ones take a row more if they must. */
  static Column tiles(
      AggregateCall call, SortedRows rows, Earlier earlier, Arena work, Arena arena) {
    Column counts = rows.evaluate(call.arguments(), work);
    ColumnBuilder tiles = new ColumnBuilder(call.type(), rows.count(), arena);
    for (int start = 0, end; start < rows.count(); start = end) {
      end = rows.partitions().partitionEnd(start);
      for (int place = start; place < end; place++) {
        if (counts.isNull(place)) {
          tiles.appendNull();
        } else {
          long index = earlier.rows() + place - start;
          tiles.appendLong(
              tile(index, earlier.partitionSize(end - start), positive(call, counts, place)));
        }
      }
    }
    return tiles.build();
  }

  private static long tile(long index, long size, long count) {
    long small = size / count;
    long larger = size % count;
    return index < larger * (small + 1) ? index / (small + 1) + 1 : (index - larger) / small + 1;
  }

  /** An argument that counts from 1. */
  static long positive(AggregateCall call, Column numbers, int place) {
    long number = numbers.values().getLong(place);
    if (number < 1) {
      throw new QueryException(
          Code.INVALID_VALUE, call.function() + " needs a number of at least 1, but got " + number);
    }
    return number;
  }
}
