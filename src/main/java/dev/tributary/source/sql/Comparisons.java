package dev.tributary.source.sql;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Puts a comparison with constants into the form that an index serves: the constant comes second,
 * and a widening cast of the other side becomes a narrowing of the constant.
 */
final class Comparisons {
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<>", "<>", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

  /** Below this, no two integers become the same double. */
  private static final double EXACT_INTEGERS = 0x1p53;

  private static final BigDecimal NANOS_PER_DAY = BigDecimal.valueOf(Timestamps.NANOS_PER_DAY);

  private Comparisons() {}

  static Call simplify(Call call, BiFunction<Object, Type, Sql> literal) {
    String mirrored = MIRRORED.get(call.function());
    if (mirrored == null && !call.function().equals("in")) {
      return call;
    }
    if (mirrored != null && call.value(0) != null && call.value(1) == null) {
      List<Sql> swapped = List.of(call.argument(1), call.argument(0));
      return simplify(Call.of(mirrored, swapped, call.type()), literal);
    }
    if (!(call.argument(0) instanceof Sql.Applied cast && cast.call().function().equals("cast"))) {
      return call;
    }
    Sql narrow = cast.call().argument(0);
    List<Sql> arguments = new ArrayList<>(List.of(narrow));
    for (Sql constant : call.arguments().subList(1, call.arity())) {
      Object value = narrowed(call.function(), constant, narrow.type());
      if (value == null) {
        return call;
      }
      arguments.add(literal.apply(value, narrow.type()));
    }
    return simplify(Call.of(call.function(), arguments, call.type()), literal);
  }

  /** The value of the narrow type that gives the same answers, if there is one. */
  private static @Nullable Object narrowed(String operator, Sql constant, Type narrow) {
    if (narrow.isTimestamp() && constant.type().isTimestamp()) {
      return constant.value();
    }
    BigDecimal exact = inUnitsOf(narrow, constant);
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
  private static @Nullable BigDecimal inUnitsOf(Type narrow, Sql constant) {
    Type wide = constant.type();
    return switch (constant.value()) {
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
