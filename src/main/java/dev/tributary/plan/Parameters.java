package dev.tributary.plan;

import com.google.common.collect.Lists;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.function.Functions;
import dev.tributary.function.Intervals;
import dev.tributary.sql.Numbers;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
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
    return mapScalars(type, it -> it.isNumber() && !it.equals(Type.DOUBLE) ? Type.BIGINT : it);
  }

  /** As {@link #usual}, but with a fraction wherever the parameter is not for whole numbers. */
  static Type widest(Type type) {
    Type fraction = Type.decimal(NARROW_DECIMAL, 2);
    return mapScalars(
        type, it -> usual(it).equals(Type.BIGINT) && !it.isInteger() ? fraction : usual(it));
  }

  private static Type mapScalars(Type type, UnaryOperator<Type> change) {
    if (!type.isNested()) {
      return change.apply(type);
    }
    List<Field> children =
        type.children().stream()
            .map(child -> new Field(child.name(), mapScalars(child.type(), change)))
            .toList();
    return new Type(type.kind(), 0, 0, children);
  }

  /**
   * One value for a parameter of this type: a String, a BigDecimal, a Boolean or null, or for a
   * LIST a List of such or of rows, which are Lists too. A single value is a list of one.
   *
   * @throws ParameterException if it does not fit
   */
  public static Expr.Constant constant(String name, Type type, @Nullable Object value) {
    boolean anything = type.equals(Type.NULL);
    return switch (value) {
      case null -> new Expr.Constant(null, usual(type));
      case Object items when type.kind() == Type.Kind.LIST ->
          list(name, type.child(0), items instanceof List<?> list ? list : List.of(items));
      case Boolean truth when anything || type.equals(Type.BOOLEAN) ->
          truth ? Expr.TRUE : Expr.FALSE;
      case BigDecimal number when anything || type.isNumber() -> number(name, number, type);
      case String text -> text(name, anything ? Type.VARCHAR : type, text);
      default -> throw mismatch(name, type);
    };
  }

  /** The elements take one type that holds them all, as those of a list in the SQL do. */
  private static Expr.Constant list(String name, Type element, List<?> items) {
    if (element.kind() == Type.Kind.STRUCT) {
      return rows(name, element, items);
    }
    if (element.isNested()) {
      throw mismatch(name, Type.list(element));
    }
    List<Expr.Constant> constants = items.stream().map(it -> constant(name, element, it)).toList();
    List<Expr> kinds =
        constants.stream()
            .filter(constant -> constant.value() != null)
            .<Expr>map(constant -> new Expr.Constant(null, constant.type()))
            .distinct()
            .toList();
    try {
      Type common =
          switch (kinds.size()) {
            case 0 -> usual(element);
            case 1 -> kinds.getFirst().type();
            default -> Functions.resolve("coalesce", Functions.Role.SCALAR, kinds).type();
          };
      List<@Nullable Object> values = new ArrayList<>(constants.size());
      constants.forEach(constant -> values.add(Evaluator.constant(constant.castTo(common))));
      return new Expr.Constant(values, Type.list(common));
    } catch (QueryException e) {
      throw new ParameterException(name, "no one type holds all of its values");
    }
  }

  private static Expr.Constant rows(String name, Type row, List<?> items) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Object item : items) {
      if (!(item instanceof List<?> cells) || cells.size() != row.children().size()) {
        throw new ParameterException(name, "expected rows of " + row.children().size() + " values");
      }
      rows.add(new ArrayList<>(cells));
    }
    List<Field> fields = new ArrayList<>();
    for (Field field : row.children()) {
      int index = fields.size();
      Expr.Constant column = list(name, field.type(), Lists.transform(rows, it -> it.get(index)));
      List<?> values = (List<?>) Objects.requireNonNull(column.value());
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).set(index, values.get(i));
      }
      fields.add(new Field(field.name(), column.type().child(0)));
    }
    return new Expr.Constant(rows, Type.list(Type.struct(fields)));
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

  private static Expr.Constant number(String name, BigDecimal number, Type type) {
    if (number.precision() - number.scale() > Type.MAX_PRECISION
        && Double.isInfinite(number.doubleValue())) {
      throw new ParameterException(name, "the number is too large for a double");
    }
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
      return number(name, new BigDecimal(text), type);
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
