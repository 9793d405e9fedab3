package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/** The six comparisons, in one loop per layout. */
final class ComparisonLoops {
  private final long whenLess;
  private final long whenEqual;
  private final long whenGreater;

  private ComparisonLoops(String operator) {
    whenLess = operator.contains("<") ? 1 : 0;
    whenEqual = operator.contains("=") ? 1 : 0;
    whenGreater = operator.contains(">") ? 1 : 0;
  }

  static Output.@Nullable Loop find(Expr.Call call) {
    Type type = call.argument(0).type();
    if (type.scale() != call.argument(1).type().scale()) {
      return null;
    }
    Output.Loop range = RangeLoops.find(call);
    if (range != null) {
      return range;
    }
    ComparisonLoops loops = new ComparisonLoops(call.function());
    return switch (type.layout()) {
      case BIT -> (in, out) -> loops.bits(in[0], in[1], out);
      case LONG -> (in, out) -> loops.longs(in[0], in[1], out);
      case DOUBLE -> (in, out) -> loops.doubles(in[0], in[1], out);
      case INT128 -> (in, out) -> loops.int128s(in[0], in[1], out);
      case BYTES -> (in, out) -> loops.bytes(in[0], in[1], out);
      case LIST, STRUCT -> null;
    };
  }

  /** A long in the order of the dialect's doubles: one zero, and one NaN above all else. */
  static long orderKey(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** 1 or 0, without a branch that unsorted data would mispredict. */
  private long holds(long left, long right) {
    long difference = left - right;
    long less = (difference ^ ((left ^ right) & (difference ^ left))) >>> 63;
    long unequal = (difference | -difference) >>> 63;
    return (less & whenLess) | ((unequal ^ 1) & whenEqual) | ((unequal ^ less) & whenGreater);
  }

  private void bits(Vector left, Vector right, Output out) {
    long bits = 0;
    for (int row = 0; row < out.rows(); row++) {
      long holds =
          holds(left.trueWord(row >>> 6) >>> row & 1, right.trueWord(row >>> 6) >>> row & 1);
      bits = out.flushBits(row, bits | holds << row);
    }
  }

  private void longs(Vector left, Vector right, Output out) {
    long bits = 0;
    for (int row = 0; row < out.rows(); row++) {
      bits = out.flushBits(row, bits | holds(left.getLong(row), right.getLong(row)) << row);
    }
  }

  private void doubles(Vector left, Vector right, Output out) {
    long bits = 0;
    for (int row = 0; row < out.rows(); row++) {
      long holds = holds(orderKey(left.getDouble(row)), orderKey(right.getDouble(row)));
      bits = out.flushBits(row, bits | holds << row);
    }
  }

  private void int128s(Vector left, Vector right, Output out) {
    long bits = 0;
    for (int row = 0; row < out.rows(); row++) {
      long holds =
          left.high(row) == right.high(row)
              ? holds(left.low(row) ^ Long.MIN_VALUE, right.low(row) ^ Long.MIN_VALUE)
              : holds(left.high(row), right.high(row));
      bits = out.flushBits(row, bits | holds << row);
    }
  }

  private void bytes(Vector left, Vector right, Output out) {
    boolean ordered = whenLess != whenGreater;
    Buffer leftData = left.column().data();
    Buffer rightData = right.column().data();
    long bits = 0;
    for (int row = 0; row < out.rows(); row++) {
      int leftFrom = left.start(row);
      int rightFrom = right.start(row);
      int leftLength = left.end(row) - leftFrom;
      int rightLength = right.end(row) - rightFrom;
      long order =
          ordered
              ? Bytes.compare(leftData, leftFrom, leftLength, rightData, rightFrom, rightLength)
              : Bytes.difference(leftData, leftFrom, leftLength, rightData, rightFrom, rightLength);
      bits = out.flushBits(row, bits | holds(order, 0) << row);
    }
  }
}
