package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/**
 * A number compared with a constant, the commonest condition of all. Each comparison is a test for
 * being inside, or outside, a range that ends at the constant.
 */
final class RangeLoops implements Output.Loop {
  /** With fewer active rows than this among 64, only those are read. */
  private static final int FEW = 12;

  /** The bits to flip in a negative value, so that the words sort as the values do. */
  private final long flip;

  private final long low;
  private final long span;
  private final boolean outside;

  private RangeLoops(long flip, long low, long high, boolean outside) {
    this.flip = flip;
    this.low = low;
    this.span = high - low;
    this.outside = outside;
  }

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
      return new RangeLoops(0, low, high, outside);
    }
    // NaN is inside no range, which makes it the greatest value.
    if (layout == Type.Layout.DOUBLE
        && constant instanceof Double bound
        && Double.isFinite(bound)) {
      double low = point ? bound : Double.NEGATIVE_INFINITY;
      double high = below ? Math.nextDown(bound) : bound;
      // The word of -0.0 lies just below that of 0.0.
      return new RangeLoops(
          Long.MAX_VALUE,
          ComparisonLoops.orderKey(low) - (low == 0 ? 1 : 0),
          ComparisonLoops.orderKey(high),
          outside);
    }
    return null;
  }

  @Override
  public void run(Vector[] in, Output out) {
    Buffer values = in[0].column().values();
    for (int first = 0; first < out.rows(); first += 64) {
      long active = out.activeWord(first >>> 6);
      long bits;
      if (in[0].isConstant()) {
        bits = -isOutside(values.getLong(0));
      } else if (Long.bitCount(active) < FEW) {
        bits = testSome(values, first, active);
      } else {
        bits = testAll(values, first, Math.min(64, out.rows() - first));
      }
      out.setLong(first >>> 6, outside ? bits : ~bits);
    }
  }

  private long testSome(Buffer values, int first, long rows) {
    long bits = 0;
    for (long left = rows; left != 0; left &= left - 1) {
      int i = Long.numberOfTrailingZeros(left);
      bits |= isOutside(values.getLong(first + i)) << i;
    }
    return bits;
  }

  private long testAll(Buffer values, int first, int count) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= isOutside(values.getLong(first + i)) << i;
    }
    return bits;
  }

  /** The borrow of an unsigned span - offset, with no branch for unsorted data to mispredict. */
  private long isOutside(long word) {
    long offset = (word ^ (word >> 63 & flip)) - low;
    return ((~span & offset) | (~(span ^ offset) & (span - offset))) >>> 63;
  }
}
