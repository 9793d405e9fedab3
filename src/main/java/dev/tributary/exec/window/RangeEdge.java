package dev.tributary.exec.window;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds one edge of RANGE frames with an offset. Each row has a <i>limit</i>, its key moved by the
 * offset. The limit is exact even outside the key's type, so a large offset neither wraps nor
 * fails.
 */
final class RangeEdge {
  /** No two keys are this far apart, in their own units. */
  private static final BigDecimal FAR = BigDecimal.TWO.pow(130);

  /** Twenty million years: more than any two dates are apart, and within the calendar's range. */
  private static final long FAR_MONTHS = 240_000_000;

  private final Column keys;
  private final SortKey order;
  private final boolean isEnd;
  private final double floatDelta;
  private final BigInteger delta;
  private final long months;
  private final long unitsPerDay;

  private double floatLimit;
  private long limit;

  /** The limit, where it or the keys do not fit a long. */
  private @Nullable BigInteger wideLimit;

  RangeEdge(
      WindowCall.Bound bound, boolean isEnd, List<SortKey> order, SortedRows rows, Arena arena) {
    Type offsetType = requireNonNull(bound.offset()).type();
    Type type = order.size() == 1 ? rows.types().get(order.getFirst().column()) : Type.NULL;
    if (!takes(type, offsetType)) {
      throw new QueryException(
          Code.INVALID_SQL,
          "A RANGE offset of type "
              + offsetType
              + " needs one ORDER BY key that it can be added to");
    }
    this.order = order.getFirst();
    this.keys = rows.partitions().arrange(rows.columns().get(this.order.column()), arena);
    this.isEnd = isEnd;
    this.unitsPerDay = type.isTimestamp() ? Timestamps.NANOS_PER_DAY : 1;
    Number offset = Frames.offset(bound);
    int sign = (bound.edge() == WindowCall.Edge.PRECEDING) == this.order.descending() ? 1 : -1;
    boolean calendar = offsetType.equals(Type.MONTHS) && !type.equals(Type.MONTHS);
    this.months = calendar ? sign * Math.min(offset.longValue(), FAR_MONTHS) : 0;
    this.floatDelta = sign * offset.doubleValue();
    // A limit between two whole keys moves to the one inside the frame.
    RoundingMode inward =
        isEnd == this.order.descending() ? RoundingMode.CEILING : RoundingMode.FLOOR;
    boolean days = type.equals(Type.DATE) && offsetType.equals(Type.INTERVAL);
    this.delta =
        exact(offset)
            .movePointRight(type.scale())
            .divide(BigDecimal.valueOf(sign * (days ? Timestamps.NANOS_PER_DAY : 1)), 0, inward)
            .toBigInteger();
  }

  private static boolean takes(Type key, Type offset) {
    boolean interval = offset.equals(Type.INTERVAL) || offset.equals(Type.MONTHS);
    return switch (key.kind()) {
      case DATE -> interval || offset.isInteger();
      case TIMESTAMP, TIMESTAMPTZ -> interval;
      case INTERVAL, MONTHS -> offset.equals(key);
      default -> key.isNumber() && offset.isNumber();
    };
  }

  private static BigDecimal exact(Number offset) {
    return Double.isInfinite(offset.doubleValue()) ? FAR : new BigDecimal(offset.toString());
  }

  /** A row whose key is NULL has no limit: its edge is that of its peers. */
  boolean applies(int place) {
    return !keys.isNull(place);
  }

  /**
   * The edge for a place of the partition from {@code start} to {@code end}, sought from nearby.
   */
  int find(int place, int near, int start, int end) {
    aim(place);
    int edge = near;
    // The limit can step back: a month before 31 March 01:00 is earlier than before 30 March 23:00.
    while (edge > start && !isBeforeEdge(edge - 1)) {
      edge--;
    }
    while (edge < end && isBeforeEdge(edge)) {
      edge++;
    }
    return edge;
  }

  private void aim(int place) {
    if (keys.type().isFloat()) {
      double key = keys.values().getDouble(place);
      floatLimit =
          Double.isInfinite(floatDelta) && !Double.isNaN(key) ? floatDelta : key + floatDelta;
      return;
    }
    BigInteger step = months == 0 ? delta : calendarStep(keys.values().getLong(place));
    if (keys.type().layout() == Type.Layout.LONG && step.bitLength() < 64) {
      long key = keys.values().getLong(place);
      limit = key + step.longValue();
      if ((limit < key) == (step.signum() < 0)) {
        wideLimit = null;
        return;
      }
    }
    wideLimit = Exact.read(keys, place).add(step);
  }

  private BigInteger calendarStep(long key) {
    long day = Math.floorDiv(key, unitsPerDay);
    long days = LocalDate.ofEpochDay(day).plusMonths(months).toEpochDay() - day;
    return BigInteger.valueOf(days).multiply(BigInteger.valueOf(unitsPerDay));
  }

  private boolean isBeforeEdge(int place) {
    if (keys.isNull(place)) {
      return order.nullsFirst();
    }
    int sign;
    if (keys.type().isFloat()) {
      sign = Double.compare(keys.values().getDouble(place) + 0.0, floatLimit + 0.0);
    } else if (wideLimit != null) {
      sign = Exact.read(keys, place).compareTo(wideLimit);
    } else {
      sign = Long.compare(keys.values().getLong(place), limit);
    }
    return sign == 0 ? isEnd : (sign > 0) == order.descending();
  }
}
