package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** Functions of numbers. Those on floats follow IEEE: outside its domain a function gives NaN. */
final class MathFunctions {
  /** Rounding further left than this gives 0 for every exact number. */
  private static final int MAX_DIGITS = Type.MAX_PRECISION + 2;

  private MathFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
            "abs",
            "number -> number",
            "The absolute value.",
            row ->
                switch (row.value(0)) {
                  case Long value -> Math.absExact(value);
                  case Double value -> Math.abs(value);
                  default -> row.decimal(0).abs();
                }),
        scalar(
                "sign signum",
                "number -> number",
                "-1, 0 or 1.",
                row ->
                    switch (row.value(0)) {
                      case Long value -> (long) Long.signum(value);
                      case Double value -> Math.signum(value) + 0.0;
                      default -> BigDecimal.valueOf(row.decimal(0).signum());
                    })
            .refined(
                call ->
                    call.type().kind() == Type.Kind.DECIMAL
                        ? Calls.typed(call, Type.decimal(1, 0))
                        : call),
        rounding("ceil ceiling", "", "Rounds up.", RoundingMode.CEILING, Math::ceil),
        rounding("floor", "", "Rounds down.", RoundingMode.FLOOR, Math::floor),
        rounding(
            "round",
            ", bigint?",
            "Rounds to so many fraction digits (0), halves away from zero.",
            RoundingMode.HALF_UP,
            MathFunctions::roundHalfAway),
        rounding(
            "trunc",
            ", bigint?",
            "Rounds to so many fraction digits (0), toward zero.",
            RoundingMode.DOWN,
            MathFunctions::truncate),
        unary("sqrt", "The square root.", Math::sqrt),
        unary("cbrt", "The cube root.", Math::cbrt),
        binary(
            "power pow",
            "The first argument raised to the second.",
            (base, exponent) -> base == 1 ? 1 : Math.pow(base, exponent)),
        unary("exp", "e raised to the argument.", Math::exp),
        unary("ln", "The natural logarithm.", Math::log),
        scalar(
            "log",
            "double, double? -> double",
            "`log(x)` to base 10, or `log(base, x)`.",
            row ->
                row.count() == 1
                    ? Math.log10(row.real(0))
                    : Math.log(row.real(1)) / Math.log(row.real(0))),
        unary("log2", "The logarithm to base 2.", MathFunctions::log2),
        unary("log10", "The logarithm to base 10.", Math::log10),
        unary("sin", "The sine of radians.", Math::sin),
        unary("cos", "The cosine of radians.", Math::cos),
        unary("tan", "The tangent of radians.", Math::tan),
        unary("cot", "The cotangent of radians.", angle -> 1 / Math.tan(angle)),
        unary("asin", "The inverse sine.", Math::asin),
        unary("acos", "The inverse cosine.", Math::acos),
        unary("atan", "The inverse tangent.", Math::atan),
        binary("atan2", "`atan2(y, x)`: the angle of a point.", Math::atan2),
        unary("sinh", "The hyperbolic sine.", Math::sinh),
        unary("cosh", "The hyperbolic cosine.", Math::cosh),
        unary("tanh", "The hyperbolic tangent.", Math::tanh),
        unary("degrees", "Radians as degrees.", Math::toDegrees),
        unary("radians", "Degrees as radians.", Math::toRadians),
        scalar("pi", "-> double", "The number π.", row -> Math.PI),
        scalar(
            "isnan",
            "double -> boolean",
            "Whether the value is NaN.",
            row -> Double.isNaN(row.real(0))),
        scalar(
            "iszero",
            "double -> boolean",
            "Whether the value is 0.0 or -0.0.",
            row -> row.real(0) == 0),
        binary(
            "nanvl",
            "The first argument, or the second if that is NaN.",
            (value, other) -> Double.isNaN(value) ? other : value),
        scalar(
            "gcd",
            "bigint, bigint -> bigint",
            "The greatest common divisor.",
            row ->
                BigInteger.valueOf(row.integer(0))
                    .gcd(BigInteger.valueOf(row.integer(1)))
                    .longValueExact()));
  }

  private static Definition unary(String names, String summary, DoubleUnaryOperator function) {
    return scalar(names, "double -> double", summary, row -> function.applyAsDouble(row.real(0)));
  }

  private static Definition binary(String names, String summary, DoubleBinaryOperator function) {
    return scalar(
        names,
        "double, double -> double",
        summary,
        row -> function.applyAsDouble(row.real(0), row.real(1)));
  }

  private static Definition rounding(
      String names, String digits, String summary, RoundingMode mode, DoubleUnaryOperator toWhole) {
    return scalar(
            names,
            "number" + digits + " -> number",
            summary,
            row ->
                row.value(0) instanceof Double value
                    ? (Object) roundFloat(value, row.integer(1, 0), toWhole)
                    : row.decimal(0)
                        .setScale(Math.clamp(row.integer(1, 0), -MAX_DIGITS, MAX_DIGITS), mode))
        .refined(MathFunctions::typeRounding);
  }

  /** An integer becomes a DECIMAL: it stays exact, and {@code floor(n) / 2} keeps its fraction. */
  private static Expr.Call typeRounding(Expr.Call call) {
    if (call.type().isFloat()) {
      return call;
    }
    Type given = Coercion.asDecimal(call.type());
    int scale = call.arguments().size() == 1 ? 0 : given.scale();
    if (Calls.constant(call, 1) instanceof Long digits) {
      scale = Math.clamp(digits, 0, scale);
    }
    Type result = Coercion.decimal(given.precision() - given.scale() + scale + 1, scale);
    return Calls.typed(Calls.withArgument(call, 0, call.argument(0).castTo(given)), result);
  }

  private static double roundFloat(double value, long digits, DoubleUnaryOperator toWhole) {
    double factor = Math.pow(10, Math.abs((double) digits));
    double rounded =
        digits < 0
            ? toWhole.applyAsDouble(value / factor) * factor
            : toWhole.applyAsDouble(value * factor) / factor;
    if (Double.isFinite(rounded) || !Double.isFinite(value)) {
      return rounded;
    }
    return digits < 0 ? (Double.isNaN(rounded) ? 0 : rounded) : value;
  }

  private static double truncate(double value) {
    return value < 0 ? Math.ceil(value) : Math.floor(value);
  }

  private static double roundHalfAway(double value) {
    double whole = truncate(value);
    return Math.abs(value - whole) >= 0.5 ? whole + Math.signum(value) : whole;
  }

  /** Exact at the powers of two, where a quotient of logarithms is not. */
  private static double log2(double value) {
    double estimate = Math.log(value) / Math.log(2);
    double nearest = Math.rint(estimate);
    return Math.scalb(1.0, (int) nearest) == value ? nearest : estimate;
  }
}
