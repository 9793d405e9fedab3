package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.function.Intervals;
import dev.tributary.sql.Numbers;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a request's values into constants. A number keeps its own value and kind, so that {@code
 * count > 2.5} compares with 2.5. A string serves for any type that it spells.
 */
public final class Parameters {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d{1,100}(\\.\\d{0,100})?|\\.\\d{1,100})([eE][+-]?\\d{1,3})?");
  private static final int NARROW_DECIMAL = 18;

  private Parameters() {}

  /** The type for which a query is planned at load: that of the values most likely to come. */
  static Type usual(Type type) {
    return type.isNumber() && !type.equals(Type.DOUBLE) ? Type.BIGINT : type;
  }

  /**
   * One value, a String, a BigDecimal, a Boolean or null, for a parameter of this type.
   *
   * @throws ParameterException if it does not fit
   */
  public static Expr.Constant constant(String name, Type type, @Nullable Object value) {
    boolean anything = type.equals(Type.NULL);
    return switch (value) {
      case null -> new Expr.Constant(null, usual(type));
      case Boolean truth when anything || type.equals(Type.BOOLEAN) ->
          truth ? Expr.TRUE : Expr.FALSE;
      case BigDecimal number when anything || type.isNumber() -> number(number, type);
      case String text -> text(name, anything ? Type.VARCHAR : type, text);
      default -> throw mismatch(name, type);
    };
  }

  /** Checks a value for LIMIT, OFFSET or a ROWS frame. */
  static void checkRowCount(String name, Expr.Constant constant) {
    boolean fits =
        switch (constant.value()) {
          case null -> true;
          case Long count -> count >= 0;
          case BigDecimal count ->
              count.signum() >= 0
                  && count.stripTrailingZeros().scale() <= 0
                  && count.toBigInteger().bitLength() < Long.SIZE;
          default -> false;
        };
    if (!fits) {
      throw new ParameterException(name, "expected a whole number of rows, 0 or more");
    }
  }

  private static Expr.Constant number(BigDecimal number, Type type) {
    if (type.equals(Type.DOUBLE)) {
      return new Expr.Constant(number.doubleValue(), type);
    }
    Expr.Constant exact = Numbers.exact(number);
    Type own = exact.type();
    // Few precisions make few plans.
    return own.kind() == Type.Kind.DECIMAL && own.precision() < NARROW_DECIMAL
        ? new Expr.Constant(exact.value(), Type.decimal(NARROW_DECIMAL, own.scale()))
        : exact;
  }

  private static Expr.Constant text(String name, Type type, String text) {
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw new ParameterException(name, "the text is not valid Unicode");
    }
    if (type.equals(Type.VARCHAR)) {
      return Expr.of(text);
    }
    if (type.isNumber() && NUMBER.matcher(text).matches()) {
      return number(new BigDecimal(text), type);
    }
    if (type.isNested() || (type.isNumber() && !type.isFloat())) {
      throw mismatch(name, type);
    }
    try {
      return type.equals(Type.INTERVAL) || type.equals(Type.MONTHS)
          ? Intervals.literal(text)
          : new Expr.Constant(Evaluator.constant(Expr.of(text).castTo(type)), type);
    } catch (QueryException e) {
      throw mismatch(name, type);
    }
  }

  private static ParameterException mismatch(String name, Type type) {
    String expected =
        switch (type.kind()) {
          case NULL -> "a string, a number or a boolean";
          case BOOLEAN -> "true or false";
          case BIGINT, HUGEINT, DECIMAL, REAL, DOUBLE -> "a number";
          case VARCHAR, BINARY -> "a string";
          case DATE -> "a date such as \"2024-02-29\"";
          case TIMESTAMP, TIMESTAMPTZ ->
              "a time between 1678 and 2261, such as \"2024-02-29T13:45:00Z\"";
          case INTERVAL, MONTHS -> "an interval such as \"90 minutes\"";
          case LIST, MAP, STRUCT -> "null, since a " + type + " cannot be a parameter";
        };
    return new ParameterException(name, "expected " + expected);
  }
}
