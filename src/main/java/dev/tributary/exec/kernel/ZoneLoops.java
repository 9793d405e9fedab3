package dev.tributary.exec.kernel;

import static dev.tributary.function.SteadyOffsets.UNSTEADY;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.Bins;
import dev.tributary.function.SteadyOffsets;
import dev.tributary.function.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Clock times and their bins in a constant zone. Times near a change of offset are deferred. */
final class ZoneLoops {
  private ZoneLoops() {}

  static Output.@Nullable Loop findConversion(Expr.Call call) {
    SteadyOffsets zone = zone(call, 0);
    long sign = call.type().equals(Type.TIMESTAMP) ? 1 : -1;
    return zone == null ? null : (in, out) -> convert(zone, sign, in[1], out);
  }

  static Output.@Nullable Loop findTruncation(Expr.Call call) {
    TimeUnit unit = Kernels.constant(call, 0) instanceof String name ? TimeUnit.find(name) : null;
    return unit == null ? null : binning(zone(call, 2), clock -> Bins.truncate(unit, clock));
  }

  static Output.@Nullable Loop findBin(Expr.Call call) {
    return Kernels.constant(call, 0) instanceof Long stride
            && stride > 0
            && Kernels.constant(call, 2) instanceof Long origin
        ? binning(zone(call, 3), clock -> Bins.fixed(stride, clock, origin))
        : null;
  }

  /** An unknown zone fails only if a row reaches it, which the row-wise adapter sees to. */
  private static @Nullable SteadyOffsets zone(Expr.Call call, int index) {
    try {
      return Kernels.constant(call, index) instanceof String name ? new SteadyOffsets(name) : null;
    } catch (QueryException _) {
      return null;
    }
  }

  private static void convert(SteadyOffsets zone, long sign, Vector times, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      long time = times.getLong(row);
      long offset = out.isWanted(row) ? zone.at(time) : 0;
      out.setLong(row, time + sign * offset);
      if (offset == UNSTEADY) {
        out.defer(row);
      }
    }
  }

  private static Output.@Nullable Loop binning(
      @Nullable SteadyOffsets zone, LongUnaryOperator bin) {
    if (zone == null) {
      return null;
    }
    return (in, out) -> {
      for (int row = 0; row < out.rows(); row++) {
        long start = out.isWanted(row) ? start(zone, bin, in[1].getLong(row)) : 0;
        out.setLong(row, start);
        if (start == UNSTEADY) {
          out.defer(row);
        }
      }
    };
  }

  private static long start(SteadyOffsets zone, LongUnaryOperator bin, long time) {
    long offset = zone.at(time);
    if (offset == UNSTEADY) {
      return UNSTEADY;
    }
    try {
      long clock = bin.applyAsLong(time + offset);
      long then = zone.at(clock);
      return then == UNSTEADY ? UNSTEADY : clock - then;
    } catch (ArithmeticException _) {
      return UNSTEADY;
    }
  }
}
