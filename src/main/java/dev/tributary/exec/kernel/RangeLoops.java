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
  /** If fewer than one row in so many is active, only those are read. */
  private static final int SPARSE = 6;

  /** The bits to flip in a negative value, so that the words sort as the values do. */
  private final long flip;

  private final long low;
  private final long span;
  private final boolean outside;

  private RangeLoops(long flip, long low, long high, boolean outside) {
    this.flip = flip;
    // Words wrap around, so what a range leaves out is a range too. The shorter of the two is kept.
    boolean shorter = high - low >= 0;
    this.low = shorter ? low : high + 1;
    this.span = shorter ? high - low : low - high - 2;
    this.outside = outside == shorter;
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
    int[] few = in[0].isConstant() ? null : out.activeRowsBelow(out.rows() / SPARSE);
    if (few != null) {
      testSome(values, few, out);
      return;
    }
    for (int first = 0; first < out.rows(); first += 64) {
      if (out.wantsAnyOf64(first)) {
        long bits =
            in[0].isConstant()
                ? -isOutside(values.getLong(0))
                : test64(values, first, Math.min(64, out.rows() - first));
        out.setLong(first >>> 6, outside ? bits : ~bits);
      }
    }
  }

  private void testSome(Buffer values, int[] rows, Output out) {
    long inverted = outside ? 0 : 1;
    for (int row : rows) {
      out.addBit(row, isOutside(values.getLong(row)) ^ inverted);
    }
  }

  private long test64(Buffer values, int first, int count) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= isOutside(values.getLong(first + i)) << i;
    }
    return bits;
  }

  /** 1 or 0, with no branch for unsorted data to mispredict. */
  private long isOutside(long word) {
    long offset = (word ^ (word >> 63 & flip)) - low;
    return (offset | (span - offset)) >>> 63;
  }
}
