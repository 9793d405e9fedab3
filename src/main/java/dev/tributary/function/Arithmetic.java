package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;

/** The operators on numbers, dates, timestamps and intervals. Nothing wraps. */
final class Arithmetic {
  private static final String SHIFTS =
      "number, number -> number; timestamp, interval -> timestamp; timestamp, months -> timestamp;"
          + " date, bigint -> date; date, interval -> date; date, months -> date; ";
  private static final String SPANS = "interval, interval -> interval; months, months -> months";

  private Arithmetic() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "+",
                SHIFTS
                    + "interval, timestamp -> timestamp; months, timestamp -> timestamp; bigint, date -> date;"
                    + " interval, date -> date; months, date -> date; "
                    + SPANS,
                "Adds. A date stays a date with months or a constant of whole days, and is otherwise a timestamp.",
                row -> add(row, false))
            .refined(call -> typeSum(instantFirst(call))),
        scalar(
                "-",
                SHIFTS + "timestamp, timestamp -> interval; date, date -> bigint; " + SPANS,
                "Subtracts. The difference of two dates counts days.",
                row -> add(row, true))
            .refined(Arithmetic::typeSum),
        scalar(
                "*",
                "number, number -> number; interval, double -> interval; interval, bigint -> interval;"
                    + " double, interval -> interval; bigint, interval -> interval;"
                    + " months, bigint -> months; bigint, months -> months",
                "Multiplies. The scales of decimals add up.",
                Arithmetic::multiply)
            .refined(Arithmetic::typeProduct),
        scalar(
                "/",
                "number, number -> number; interval, double -> interval; interval, bigint -> interval",
                "Divides. Integers truncate, a decimal gives a double, and only floats may be divided by zero.",
                Arithmetic::divide)
            .refined(call -> isDecimal(call) ? onDecimals(call, Type.DOUBLE) : onCommonType(call)),
        scalar(
                "% mod",
                "number, number -> number",
                "The remainder, with the sign of the dividend.",
                Arithmetic::remainder)
            .refined(Arithmetic::onCommonType),
        scalar(
            "negate",
            "number -> number; interval -> interval; months -> months",
            "The prefix `-`.",
            row ->
                switch (row.value(0)) {
                  case Long value -> Math.negateExact(value);
                  case Double value -> -value;
                  default -> row.decimal(0).negate();
                }));
  }

  /**
   * Puts the date or timestamp of a sum on the left, so that there is one form to compute and push.
   */
  private static Expr.Call instantFirst(Expr.Call call) {
    return call.argument(0).type().equals(call.type()) || call.type().isNumber()
        ? call
        : swapped(call);
  }

  private static Expr.Call swapped(Expr.Call call) {
    return Calls.of(call.function(), call.type(), call.argument(1), call.argument(0));
  }

  private static Expr.Call typeSum(Expr.Call call) {
    Expr left = call.argument(0);
    Expr right = call.argument(1);
    if (call.type().equals(Type.DATE) && right.type().equals(Type.INTERVAL)) {
      return Calls.constant(call, 1) instanceof Long nanos && nanos % NANOS_PER_DAY == 0
          ? call
          : Calls.of(call.function(), Type.TIMESTAMP, left.castTo(Type.TIMESTAMP), right);
    }
    Expr.Call sum = onCommonType(call);
    Type type = sum.type();
    return isDecimal(sum)
        ? Calls.typed(sum, Coercion.decimal(type.precision() + 1, type.scale()))
        : sum;
  }

  private static Expr.Call typeProduct(Expr.Call call) {
    if (!call.type().isNumber()) {
      return call.argument(0).type().isNumber() ? swapped(call) : call;
    }
    if (!isDecimal(call)) {
      return onCommonType(call);
    }
    Type left = Coercion.asDecimal(call.argument(0).type());
    Type right = Coercion.asDecimal(call.argument(1).type());
    int scale = left.scale() + right.scale();
    if (scale > Type.MAX_PRECISION) {
      throw Errors.invalidSql(
          "the product needs " + scale + " fraction digits; round a factor or cast it to DOUBLE");
    }
    return onDecimals(call, Coercion.decimal(left.precision() + right.precision() + 1, scale));
  }

  private static boolean isDecimal(Expr.Call call) {
    Type common = Coercion.commonOf(call.arguments());
    return common != null && common.kind() == Type.Kind.DECIMAL;
  }

  private static Expr.Call onDecimals(Expr.Call call, Type result) {
    return new Expr.Call(
        call.function(),
        call.arguments().stream().map(a -> a.castTo(Coercion.asDecimal(a.type()))).toList(),
        result);
  }

  private static Expr.Call onCommonType(Expr.Call call) {
    Type common = Coercion.commonOf(call.arguments());
    if (common == null || !(common.isNumber() || common.isTimestamp())) {
      return call;
    }
    List<Expr> arguments = call.arguments().stream().map(a -> a.castTo(common)).toList();
    return new Expr.Call(call.function(), arguments, common.isNumber() ? common : call.type());
  }

  private static Object add(Row row, boolean subtract) {
    if (row.value(0) instanceof Double left) {
      return subtract ? left - row.real(1) : left + row.real(1);
    }
    if (row.value(0) instanceof BigDecimal left) {
      return subtract ? left.subtract(row.decimal(1)) : left.add(row.decimal(1));
    }
    long left = row.integer(0);
    long right = row.integer(1);
    boolean date = row.resultType().equals(Type.DATE);
    if (row.type(1).equals(Type.MONTHS) && !row.type(0).equals(Type.MONTHS)) {
      long months = subtract ? Math.negateExact(right) : right;
      return date
          ? Casts.checkDate(LocalDate.ofEpochDay(left).plusMonths(months).toEpochDay())
          : Timestamps.toNanos(Timestamps.toDateTime(left).plusMonths(months).toInstant());
    }
    if (date && row.type(1).equals(Type.INTERVAL)) {
      right /= NANOS_PER_DAY;
    }
    long result = subtract ? Math.subtractExact(left, right) : Math.addExact(left, right);
    return date ? Casts.checkDate(result) : result;
  }

  private static Object multiply(Row row) {
    return switch (row.value(0)) {
      case Long left -> Casts.toNanos(row.value(1), left);
      case Double left -> left * row.real(1);
      default -> row.decimal(0).multiply(row.decimal(1));
    };
  }

  private static Object divide(Row row) {
    if (row.value(0) instanceof Double left) {
      return left / row.real(1);
    }
    checkDivisor(row);
    if (row.value(0) instanceof Long left) {
      return row.value(1) instanceof Double right
          ? Casts.toNanos(left / right, 1)
          : Math.divideExact(left, row.integer(1));
    }
    if (row.resultType().isFloat()) {
      return row.decimal(0).doubleValue() / row.decimal(1).doubleValue();
    }
    return row.decimal(0).divide(row.decimal(1), 0, RoundingMode.DOWN);
  }

  private static Object remainder(Row row) {
    if (row.value(0) instanceof Double left) {
      return left % row.real(1);
    }
    checkDivisor(row);
    return row.value(0) instanceof Long left
        ? (Object) (left % row.integer(1))
        : row.decimal(0).remainder(row.decimal(1));
  }

  private static void checkDivisor(Row row) {
    if (((Number) row.value(1)).doubleValue() == 0) {
      throw Errors.invalidValue("Division by zero");
    }
  }
}
