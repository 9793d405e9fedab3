package dev.tributary.exec.kernel;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import dev.tributary.function.Bins;
import dev.tributary.function.DatePart;
import dev.tributary.function.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Bins and parts of time, for constant strides and units. */
final class TimeLoops {
  private TimeLoops() {}

  static Output.@Nullable Loop findBin(Expr.Call call) {
    Object given = call.arguments().size() > 2 ? Kernels.constant(call, 2) : (Object) 0L;
    if (call.argument(0).type().equals(Type.INTERVAL)
        && Kernels.constant(call, 0) instanceof Long stride
        && stride > 0
        && given instanceof Long origin) {
      return (in, out) -> bins(stride, origin, in[1], out);
    }
    return null;
  }

  static Output.@Nullable Loop findTruncation(Expr.Call call) {
    TimeUnit unit = Kernels.constant(call, 0) instanceof String name ? TimeUnit.find(name) : null;
    if (unit == null) {
      return null;
    }
    return unit.nanos() > 0
        ? (in, out) -> bins(unit.nanos(), Bins.originOf(unit), in[1], out)
        : (in, out) -> monthStarts(unit, in[1], out);
  }

  static Output.@Nullable Loop findPart(Expr.Call call) {
    Type type = call.argument(1).type();
    boolean date = type.equals(Type.DATE);
    if (!(Kernels.constant(call, 0) instanceof String name)
        || call.type().isFloat()
        || !(date || type.isTimestamp())) {
      return null;
    }
    DatePart part = DatePart.of(name);
    return date || part.isOfDay()
        ? (in, out) -> dayParts(part, date, in[1], out)
        : (in, out) -> clockParts(part, in[1], out);
  }

  /** Neighbouring rows mostly share a bin, which saves the division. */
  private static void bins(long stride, long origin, Vector times, Output out) {
    long phase = Math.floorMod(origin, stride);
    long start = phase;
    for (int row = 0; row < out.rows(); row++) {
      long time = times.getLong(row);
      if (time < start || Long.compareUnsigned(time - start, stride) >= 0) {
        long next = time - Bins.excess(time, stride, phase);
        if (next > time) {
          out.defer(row);
          continue;
        }
        start = next;
      }
      out.setLong(row, start);
    }
  }

  private static void monthStarts(TimeUnit unit, Vector times, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      long day = Bins.firstDay(unit, Math.floorDiv(times.getLong(row), NANOS_PER_DAY));
      out.setLong(row, day * NANOS_PER_DAY);
      if (day < Long.MIN_VALUE / NANOS_PER_DAY) {
        out.defer(row);
      }
    }
  }

  private static void dayParts(DatePart part, boolean date, Vector times, Output out) {
    int lastDay = 0;
    long value = part.ofDay(lastDay);
    for (int row = 0; row < out.rows(); row++) {
      // Every date fits an int, and the garbage of a NULL is made to.
      int day =
          (int) (date ? times.getLong(row) : Math.floorDiv(times.getLong(row), NANOS_PER_DAY));
      if (day != lastDay) {
        lastDay = day;
        value = part.ofDay(day);
      }
      out.setLong(row, value);
    }
  }

  private static void clockParts(DatePart part, Vector times, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      out.setLong(row, part.ofTime(Math.floorMod(times.getLong(row), NANOS_PER_DAY)));
    }
  }
}
