package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/**
 * A number compared with a constant, the commonest condition of all. Each comparison is a test for
 * being inside, or outside, a range that ends at the constant.
 */
final class RangeLoops {
  /** Tests up to 64 rows, and gives a bit for each. */
  private interface Test {
    long inside(Buffer values, int first, int count);
  }

  private RangeLoops() {}

  static Output.@Nullable Loop find(Expr.Call call) {
    String operator = call.function();
    boolean outside = operator.contains(">");
    boolean point = operator.equals("=") || operator.equals("<>");
    boolean below = operator.equals("<") || operator.equals(">=");
    Type.Layout layout = call.argument(0).type().layout();
    Object constant = call.argument(0) instanceof Expr.Constant ? null : Kernels.constant(call, 1);
    if (layout == Type.Layout.LONG && constant instanceof Long bound && bound > Long.MIN_VALUE) {
      long low = point ? bound : Long.MIN_VALUE;
      long high = below ? bound - 1 : bound;
      return loop(outside, (values, first, count) -> longs(values, first, count, low, high - low));
    }
    // NaN is inside no range, which makes it the greatest value.
    if (layout == Type.Layout.DOUBLE
        && constant instanceof Double bound
        && Double.isFinite(bound)) {
      double low = point ? bound : Double.NEGATIVE_INFINITY;
      double high = below ? Math.nextDown(bound) : bound;
      return loop(outside, (values, first, count) -> doubles(values, first, count, low, high));
    }
    return null;
  }

  private static Output.Loop loop(boolean outside, Test test) {
    return (in, out) -> {
      Buffer values = in[0].column().values();
      for (int first = 0; first < out.rows(); first += 64) {
        if (out.wantsAnyOf64(first)) {
          long bits =
              in[0].isConstant()
                  ? -test.inside(values, 0, 1)
                  : test.inside(values, first, Math.min(64, out.rows() - first));
          out.setLong(first >>> 6, outside ? ~bits : bits);
        }
      }
    };
  }

  private static long longs(Buffer values, int first, int count, long low, long span) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      long offset = values.getLong(first + i) - low;
      // The borrow of an unsigned span - offset, with no branch for unsorted data to mispredict.
      bits |= ((~span & offset) | (~(span ^ offset) & (span - offset))) >>> 63 << i;
    }
    return ~bits & -1L >>> (64 - count);
  }

  private static long doubles(Buffer values, int first, int count, double low, double high) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      double value = values.getDouble(first + i);
      bits |= ((value >= low ? 1L : 0L) & (value <= high ? 1L : 0L)) << i;
    }
    return bits;
  }
}
