package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Int128;
import dev.tributary.batch.Type;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic, in one loop per layout. The operator is the same for all rows, so it is predicted.
 */
final class ArithmeticLoops {
  private enum Unary {
    NEGATE,
    ABS,
    FLOOR,
    CEIL,
    SQRT
  }

  private ArithmeticLoops() {}

  static Output.@Nullable Loop find(Expr.Call call) {
    char operator = call.function().charAt(0);
    Type left = call.argument(0).type();
    Type right = call.argument(1).type();
    Type result = call.type();
    if (left.layout() != right.layout()) {
      return null;
    }
    if (left.isFloat()) {
      return (in, out) -> doubles(operator, in[0], in[1], out);
    }
    if (left.layout() == Type.Layout.LONG) {
      boolean date = result.equals(Type.DATE);
      boolean sameUnit =
          left.equals(right) || right.equals(Type.BIGINT) || (!date && right.equals(Type.INTERVAL));
      return sameUnit ? (in, out) -> longs(operator, date, in[0], in[1], out) : null;
    }
    if (result.isFloat()) {
      return (in, out) -> decimalQuotients(in[0], in[1], out);
    }
    boolean aligned =
        operator == '*'
            ? result.scale() == left.scale() + right.scale()
            : result.scale() == left.scale() && left.scale() == right.scale();
    return aligned ? (in, out) -> int128s(operator, in[0], in[1], out) : null;
  }

  static Output.@Nullable Loop findUnary(Expr.Call call) {
    Unary function = Unary.valueOf(call.function().toUpperCase(Locale.ROOT));
    return switch (call.type().layout()) {
      case DOUBLE -> (in, out) -> doubles(function, in[0], out);
      case LONG -> (in, out) -> longs(function == Unary.ABS, in[0], out);
      default -> null;
    };
  }

  private static void doubles(Unary function, Vector argument, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      double value = argument.getDouble(row);
      out.setDouble(
          row,
          switch (function) {
            case NEGATE -> -value;
            case ABS -> Math.abs(value);
            case FLOOR -> Math.floor(value);
            case CEIL -> Math.ceil(value);
            case SQRT -> Math.sqrt(value);
          });
    }
  }

  private static void longs(boolean absolute, Vector argument, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      long value = argument.getLong(row);
      out.setLong(row, absolute ? Math.abs(value) : -value);
      if (value == Long.MIN_VALUE) {
        out.defer(row);
      }
    }
  }

  private static void doubles(char operator, Vector left, Vector right, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      double first = left.getDouble(row);
      double second = right.getDouble(row);
      out.setDouble(
          row,
          switch (operator) {
            case '+' -> first + second;
            case '-' -> first - second;
            case '*' -> first * second;
            case '/' -> first / second;
            default -> first % second;
          });
    }
  }

  private static void longs(char operator, boolean date, Vector left, Vector right, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      long first = left.getLong(row);
      long second = right.getLong(row);
      long result;
      boolean exact;
      switch (operator) {
        case '+' -> {
          result = first + second;
          exact = ((first ^ result) & (second ^ result)) >= 0;
        }
        case '-' -> {
          result = first - second;
          exact = ((first ^ second) & (first ^ result)) >= 0;
        }
        case '*' -> {
          result = first * second;
          exact = Int128.fitsLong(Math.multiplyHigh(first, second), result);
        }
        default -> {
          exact = canDivide(first, second);
          result = exact ? divide(operator, first, second) : 0;
        }
      }
      out.setLong(row, result);
      if (!exact || (date && result != (int) result)) {
        out.defer(row);
      }
    }
  }

  /** No result of the fast paths passes 2^126, so each has at most 38 digits. */
  private static void int128s(char operator, Vector left, Vector right, Output out) {
    boolean additive = operator == '+' || operator == '-';
    for (int row = 0; row < out.rows(); row++) {
      long first = left.low(row);
      long second = right.low(row);
      long firstHigh = left.high(row);
      long secondHigh = right.high(row);
      if (additive && isSmall(firstHigh) && isSmall(secondHigh)) {
        if (operator == '+') {
          long carry = Long.compareUnsigned(first + second, first) < 0 ? 1 : 0;
          out.setInt128(row, firstHigh + secondHigh + carry, first + second);
        } else {
          long borrow = Long.compareUnsigned(first, second) < 0 ? 1 : 0;
          out.setInt128(row, firstHigh - secondHigh - borrow, first - second);
        }
      } else if (!Int128.fitsLong(firstHigh, first) || !Int128.fitsLong(secondHigh, second)) {
        out.defer(row);
      } else if (operator == '*') {
        out.setProduct(row, first, second);
      } else if (canDivide(first, second)) {
        out.setProduct(row, divide(operator, first, second), 1);
      } else {
        out.defer(row);
      }
    }
  }

  private static void decimalQuotients(Vector left, Vector right, Output out) {
    for (int row = 0; row < out.rows(); row++) {
      double quotient = CastLoops.quickDouble(left, row) / CastLoops.quickDouble(right, row);
      out.setDouble(row, quotient);
      if (!Double.isFinite(quotient)) {
        out.defer(row);
      }
    }
  }

  private static boolean isSmall(long high) {
    return high >> 60 == high >> 63;
  }

  private static boolean canDivide(long dividend, long divisor) {
    return divisor != 0 && dividend != Long.MIN_VALUE;
  }

  private static long divide(char operator, long dividend, long divisor) {
    return operator == '/' ? dividend / divisor : dividend % divisor;
  }
}
