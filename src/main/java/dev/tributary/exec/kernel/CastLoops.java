package dev.tributary.exec.kernel;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Int128;
import dev.tributary.batch.Type;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The casts that coercion inserts, and the common ones between numbers, dates and timestamps. */
final class CastLoops {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private CastLoops() {}

  /** A kernel for a cast that leaves every value's bits as they are, if this is one. */
  static @Nullable Kernel relabel(Expr.Call call, Kernel argument) {
    Type from = call.argument(0).type();
    Type to = call.type();
    boolean sameBits =
        switch (to.kind()) {
          case TIMESTAMP, TIMESTAMPTZ -> from.isTimestamp();
          case DOUBLE -> from.isFloat();
          case BIGINT -> from.layout() == Type.Layout.LONG;
          case DECIMAL ->
              from.kind() == to.kind()
                  && from.scale() == to.scale()
                  && from.precision() <= to.precision();
          default -> false;
        };
    if (!sameBits) {
      return null;
    }
    return frame -> {
      Vector value = argument.evaluate(frame);
      return new Vector(value.column().withType(to), value.mask(), value.constant());
    };
  }

  static Output.@Nullable Loop find(Expr.Call call) {
    Type from = call.argument(0).type();
    Type to = call.type();
    boolean wide = from.layout() == Type.Layout.INT128;
    boolean bigint = from.equals(Type.BIGINT);
    int shift = to.scale() - from.scale();
    return switch (to.kind()) {
      case DOUBLE -> wide ? CastLoops::decimalToDouble : bigint ? CastLoops::longToDouble : null;
      case BIGINT ->
          from.isFloat()
              ? CastLoops::doubleToLong
              : from.equals(Type.HUGEINT) ? CastLoops::narrow : null;
      case HUGEINT, DECIMAL ->
          (wide || bigint) && shift >= 0 && shift < POWERS_OF_TEN.length
              ? (in, out) -> scaleUp(in[0], to, shift, out)
              : null;
      case DATE -> from.isTimestamp() ? CastLoops::timestampToDate : null;
      case TIMESTAMP, TIMESTAMPTZ -> from.equals(Type.DATE) ? CastLoops::dateToTimestamp : null;
      default -> null;
    };
  }

  /** A decimal's nearest double where one division of exact doubles gives it; otherwise NaN. */
  static double quickDouble(Vector decimals, int row) {
    long low = decimals.low(row);
    int scale = decimals.column().type().scale();
    boolean exact =
        scale == 0
            || (low > -EXACT_IN_DOUBLE && low < EXACT_IN_DOUBLE && scale < POWERS_OF_TEN.length);
    return exact && Int128.fitsLong(decimals.high(row), low)
        ? (double) low / (double) POWERS_OF_TEN[scale]
        : Double.NaN;
  }

  private static void decimalToDouble(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      double value = quickDouble(in[0], row);
      out.setDouble(row, value);
      if (Double.isNaN(value)) {
        out.defer(row);
      }
    }
  }

  private static void longToDouble(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      out.setDouble(row, (double) in[0].getLong(row));
    }
  }

  private static void doubleToLong(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      double value = in[0].getDouble(row);
      out.setLong(row, (long) value);
      if (!(Math.abs(value) < 0x1p63)) {
        out.defer(row);
      }
    }
  }

  private static void narrow(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      out.setLong(row, in[0].low(row));
      if (!Int128.fitsLong(in[0].high(row), in[0].low(row))) {
        out.defer(row);
      }
    }
  }

  private static void scaleUp(Vector from, Type to, int shift, Output out) {
    boolean wide = from.column().type().layout() == Type.Layout.INT128;
    int digits = to.isInteger() ? Type.MAX_PRECISION : Math.max(to.precision() - shift, 0);
    long limit = digits < POWERS_OF_TEN.length ? POWERS_OF_TEN[digits] : Long.MAX_VALUE;
    for (int row = 0; row < out.rows(); row++) {
      long value = wide ? from.low(row) : from.getLong(row);
      out.setProduct(row, value, POWERS_OF_TEN[shift]);
      if (value >= limit || value <= -limit || (wide && !Int128.fitsLong(from.high(row), value))) {
        out.defer(row);
      }
    }
  }

  private static void timestampToDate(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      out.setLong(row, Math.floorDiv(in[0].getLong(row), NANOS_PER_DAY));
    }
  }

  private static void dateToTimestamp(Vector[] in, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      long days = in[0].getLong(row);
      out.setLong(row, days * NANOS_PER_DAY);
      if (days > Long.MAX_VALUE / NANOS_PER_DAY || days < Long.MIN_VALUE / NANOS_PER_DAY) {
        out.defer(row);
      }
    }
  }
}
