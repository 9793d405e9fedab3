package dev.tributary.source;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Turns {@code cast(column) < constant} into a comparison of the column, which an index serves. */
public final class WidenedComparison {
  /** Below this, no two integers become the same double. */
  private static final double EXACT_INTEGERS = 0x1p53;

  private static final BigDecimal NANOS_PER_DAY = BigDecimal.valueOf(Timestamps.NANOS_PER_DAY);

  private WidenedComparison() {}

  /**
   * The value of the narrow type that gives the same answers, if there is one.
   *
   * @param operator with the column on its left
   * @param wide the type of the cast and of the constant
   */
  public static @Nullable Object narrow(
      String operator, @Nullable Object constant, Type wide, Type narrow) {
    if (narrow.isTimestamp() && wide.isTimestamp()) {
      return constant;
    }
    BigDecimal exact = inUnitsOf(narrow, constant, wide);
    if (exact == null) {
      return null;
    }
    boolean upwards = operator.equals("<") || operator.equals(">=");
    boolean ordered = upwards || operator.equals(">") || operator.equals("<=");
    BigDecimal rounded =
        exact.setScale(narrow.scale(), upwards ? RoundingMode.CEILING : RoundingMode.FLOOR);
    if (!ordered && rounded.compareTo(exact) != 0) {
      return null;
    }
    if (narrow.layout() == Type.Layout.LONG) {
      return rounded.unscaledValue().bitLength() < Long.SIZE ? rounded.longValue() : null;
    }
    int digits = narrow.isInteger() ? Type.MAX_PRECISION : narrow.precision();
    return rounded.precision() <= digits ? rounded : null;
  }

  /** The constant as a number, if the cast from {@code narrow} keeps every order around it. */
  private static @Nullable BigDecimal inUnitsOf(Type narrow, @Nullable Object constant, Type wide) {
    return switch (constant) {
      case Long nanos when narrow.kind() == Type.Kind.DATE && wide.isTimestamp() ->
          BigDecimal.valueOf(nanos).divide(NANOS_PER_DAY, MathContext.DECIMAL128);
      case Double number
          when narrow.isInteger()
              && wide.kind() == Type.Kind.DOUBLE
              && Math.abs(number) < EXACT_INTEGERS ->
          new BigDecimal(number);
      case BigDecimal number
          when narrow.isNumber() && !narrow.isFloat() && wide.scale() >= narrow.scale() ->
          number;
      case null, default -> null;
    };
  }
}
