package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic, rounding and casts between numbers. Logarithms, powers and the like stay local,
 * because ClickHouse's last digits differ from Java's.
 */
final class NumberSpellings {
  private static final double EXACT_IN_DOUBLE = 0x1p53;

  /** Ten to at most this power is a double. */
  private static final int EXACT_POWER = 22;

  /** Leaves 16 of a Decimal256's 76 digits for the number of rows. */
  private static final double WIDEST_TERM = 1e60;

  private NumberSpellings() {}

  static void addTo(Spellings spellings) {
    for (String operator : List.of("+", "-", "*")) {
      spellings.add(operator, NumberSpellings::onNumbers, NumberSpellings::arithmetic);
    }
    for (String function : List.of("round", "floor", "ceil", "trunc")) {
      spellings.add(function, NumberSpellings::rounding);
    }
    spellings
        .add("/", NumberSpellings::onNumbers, NumberSpellings::divide)
        .add("%", call -> call.type().isInteger(), NumberSpellings::divideIntegers)
        .add("negate", NumberSpellings::onNumbers, call -> unary("negate", call))
        .add("abs", call -> unary("abs", call))
        .add("sign", call -> call.type().equals(Type.BIGINT), call -> signOf(call.text(0)))
        .add("sqrt", "sqrt({0})")
        .add("isnan", "isNaN({0})")
        .add("iszero", "({0} = 0)")
        .add("cast", call -> call.type(0).isNumber(), NumberSpellings::cast)
        .add("cast", call -> call.type(0).equals(Type.BOOLEAN), NumberSpellings::castBoolean);
  }

  private static boolean onNumbers(Call call) {
    return call.type().isNumber() && call.type(0).isNumber();
  }

  private static String arithmetic(Call call) {
    Type type = call.type();
    String rest = " " + call.function() + " " + call.text(1) + ")";
    if (type.isFloat()) {
      return "(" + call.text(0) + rest;
    }
    if (type.isInteger()) {
      return onIntegers(call, left -> "(" + left + rest);
    }
    return bits(call) < 256 ? onDecimals(call) : Numbers.checkedDecimal(onDecimals(call), type);
  }

  /**
   * A decimal as a term of a sum in 256 bits. A product that is computed in those and cannot
   * overflow the sum is added as it is, since narrowing each row costs as much as the product.
   */
  static String wideTerm(Sql value) {
    int scale = value.type().scale();
    return value instanceof Sql.Applied applied
            && applied.call().function().equals("*")
            && bits(applied.call()) == 256
            && Magnitudes.of(applied.call()) * Math.pow(10, scale) < WIDEST_TERM
        ? onDecimals(applied.call())
        : Numbers.decimal(value.text(), 256, scale);
  }

  private static String onDecimals(Call call) {
    String left = Numbers.decimal(call.text(0), bits(call), call.type(0).scale());
    return "(" + left + " " + call.function() + " " + call.text(1) + ")";
  }

  private static int bits(Call call) {
    double magnitude = Math.max(Magnitudes.of(call), Magnitudes.of(call.argument(0)));
    return Numbers.decimalBits(magnitude, call.type().scale());
  }

  /** Applies an operation to the first argument, in a type that is wide enough for its result. */
  private static String onIntegers(Call call, UnaryOperator<String> operation) {
    boolean huge = call.type().equals(Type.HUGEINT);
    String exact = huge ? "Int128" : "Int64";
    if (Magnitudes.fits(Magnitudes.of(call), call.type())) {
      return operation.apply("to" + exact + "(" + call.text(0) + ")");
    }
    String wide = operation.apply((huge ? "toInt256(" : "toInt128(") + call.text(0) + ")");
    return Numbers.checkedInteger(wide, exact, call.arguments());
  }

  private static @Nullable String divide(Call call) {
    if (call.type().isInteger()) {
      return divideIntegers(call);
    }
    if (call.type(0).isFloat()) {
      return "(" + call.text(0) + " / " + call.text(1) + ")";
    }
    String dividend = toDouble(call.argument(0));
    String divisor = toDouble(call.argument(1));
    if (dividend == null || divisor == null) {
      return null;
    }
    if (call.value(1) instanceof BigDecimal constant && constant.signum() != 0) {
      return "(" + dividend + " / " + divisor + ")";
    }
    String check = Numbers.failIf(guardedDivisor(call, divisor) + " = 0", "Division by zero");
    return "(" + dividend + " / (" + divisor + " + " + check + "))";
  }

  /** Both sides are signed, since ClickHouse reads a positive literal as unsigned. */
  private static String divideIntegers(Call call) {
    String conversion = call.type().equals(Type.HUGEINT) ? "toInt128(" : "toInt64(";
    String dividend = conversion + call.text(0) + ")";
    String divisor = conversion + call.text(1) + ")";
    boolean plain = call.value(1) instanceof Number constant && constant.doubleValue() > 0;
    if (call.function().equals("/")) {
      return "intDiv(" + dividend + ", " + (plain ? divisor : guardedDivisor(call, divisor)) + ")";
    }
    // The least integer modulo -1 is an error in ClickHouse, and anything modulo 1 is 0 too.
    String safe = "if(%1$s = -1, 1, %1$s)".formatted(divisor);
    return "modulo(" + dividend + ", " + (plain ? divisor : guardedDivisor(call, safe)) + ")";
  }

  /** NULL divided by zero is NULL, where ClickHouse would fail. */
  private static String guardedDivisor(Call call, String divisor) {
    String noDividend = Numbers.anyNull(List.of(call.argument(0)));
    return noDividend.isEmpty() ? divisor : "if(" + noDividend + ", NULL, " + divisor + ")";
  }

  private static String unary(String function, Call call) {
    // The abs of an integer is unsigned.
    return call.type().isInteger()
        ? onIntegers(call, value -> "(" + value + " * " + sign(function, call) + ")")
        : function + "(" + call.text(0) + ")";
  }

  private static String sign(String function, Call call) {
    return function.equals("abs") ? signOf(call.text(0)) : "(-1)";
  }

  /** Some versions compile {@code sign} wrongly, and only a chain of functions is compiled. */
  private static String signOf(String value) {
    return "identity(sign(identity(" + value + ")))";
  }

  private static @Nullable String rounding(Call call) {
    Object given = call.arity() > 1 ? call.value(1) : (Object) 0L;
    if (!(given instanceof Long digits) || digits < 0 || digits > EXACT_POWER) {
      return null;
    }
    if (!call.type().isFloat()) {
      return roundDecimal(call.function(), call.argument(0), digits.intValue(), call.type());
    }
    String value = "toFloat64(" + call.text(0) + ")";
    if (digits == 0) {
      return toWhole(call.function(), value);
    }
    String factor = "1e" + digits;
    String scaled = "(" + value + " * " + factor + ")";
    String rounded = toWhole(call.function(), scaled) + " / " + factor;
    return "if(isFinite(" + scaled + "), " + rounded + ", " + value + ")";
  }

  /** ClickHouse rounds a float's halves to even. */
  private static String toWhole(String function, String value) {
    return function.equals("round")
        ? "if(abs(%1$s - trunc(%1$s)) = 0.5, trunc(%1$s) + %2$s, round(%1$s))"
            .formatted(value, signOf(value))
        : function + "(" + value + ")";
  }

  /** Rounds an integer or a decimal, and gives it the scale of {@code type}. */
  private static String roundDecimal(String function, Sql value, int digits, Type type) {
    int scale = value.type().scale();
    double magnitude = Magnitudes.of(value);
    boolean rounds = digits < scale;
    double reach = rounds ? magnitude + 1 : magnitude;
    int bits = Numbers.decimalBits(reach, Math.max(scale, type.scale()));
    String result = value.text();
    if (rounds) {
      result = function + "(" + Numbers.decimal(result, bits, scale) + ", " + digits + ")";
    }
    int spareDigits =
        type.precision() - type.scale() - (value.type().precision() - scale) - (rounds ? 1 : 0);
    boolean fits =
        Magnitudes.fits(reach, type)
            || (value.type().kind() == Type.Kind.DECIMAL && spareDigits >= 0);
    return fits
        ? Numbers.decimal(result, Math.min(bits, 128), type.scale())
        : Numbers.checkedDecimal(Numbers.decimal(result, 256, type.scale()), type);
  }

  private static @Nullable String cast(Call call) {
    Sql value = call.argument(0);
    Type from = value.type();
    Type to = call.type();
    return switch (to.kind()) {
      case BOOLEAN -> "(" + value.text() + " != 0)";
      case DOUBLE -> toDouble(value);
      case REAL ->
          from.isFloat() || from.equals(Type.BIGINT) ? "toFloat32(" + value.text() + ")" : null;
      case DECIMAL -> from.isFloat() ? null : roundDecimal("round", value, to.scale(), to);
      case BIGINT, HUGEINT -> toInteger(value, to);
      case VARCHAR -> from.isInteger() ? "toString(" + value.text() + ")" : null;
      default -> null;
    };
  }

  private static @Nullable String castBoolean(Call call) {
    return switch (call.type().kind()) {
      case BIGINT -> "toUInt8(" + call.text(0) + ")";
      case DOUBLE -> "toFloat64(" + call.text(0) + ")";
      case VARCHAR -> "toString(toBool(" + call.text(0) + "))";
      default -> null;
    };
  }

  private static @Nullable String toInteger(Sql value, Type to) {
    boolean huge = to.equals(Type.HUGEINT);
    if (value.type().isFloat()) {
      String whole = "trunc(toFloat64(" + value.text() + "))";
      return huge ? null : Numbers.checkedInteger(whole, "Int64", List.of(value));
    }
    String wide = "toInt128(" + value.text() + ")";
    if (huge) {
      return wide;
    }
    return Magnitudes.fits(Magnitudes.of(value), to)
        ? "toInt64(" + value.text() + ")"
        : Numbers.checkedInteger(wide, "Int64", List.of(value));
  }

  /** The nearest double, or null where ClickHouse might round twice. */
  private static @Nullable String toDouble(Sql value) {
    Type type = value.type();
    String plain = "toFloat64(" + value.text() + ")";
    if (value.value() instanceof BigDecimal constant) {
      return Literals.real(constant.doubleValue());
    }
    if (type.isFloat() || type.equals(Type.BIGINT)) {
      return plain;
    }
    if (value instanceof Sql.Applied applied
        && applied.call().function().equals("cast")
        && applied.call().type(0).isInteger()) {
      return toDouble(applied.call().argument(0));
    }
    double magnitude = Magnitudes.of(value);
    double exactBelow = EXACT_IN_DOUBLE / Math.pow(10, type.scale()) - 1;
    if (StoredType.familyOf(value).equals("UInt64")
        || (magnitude < exactBelow && type.scale() <= EXACT_POWER)) {
      return plain;
    }
    // The rest of a large value is so small that its own rounding cannot decide the sum's.
    if (type.scale() > 7 || magnitude >= 0x1p62) {
      return null;
    }
    String whole = "toInt64(toFloat64(toInt64(" + value.text() + ")))";
    String rest = Numbers.decimal(value.text(), 128, type.scale()) + " - " + whole;
    return "if(abs(%s) < %s, %s, toFloat64(%s) + toFloat64(%s))"
        .formatted(value.text(), (long) exactBelow, plain, whole, rest);
  }
}
