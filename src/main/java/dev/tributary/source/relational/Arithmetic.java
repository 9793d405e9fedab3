package dev.tributary.source.relational;

import static dev.tributary.source.relational.Terms.areAll;
import static dev.tributary.source.relational.Terms.is;

import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import java.util.List;

/** Operators on numbers, and the casts that widen them. */
final class Arithmetic {
  private final RelationalDialect dialect;

  Arithmetic(RelationalDialect dialect) {
    this.dialect = dialect;
  }

  void addTo(Spellings functions) {
    functions
        .add("cast", c -> is(c.type(0), Kind.BIGINT) && is(c.type(), Kind.HUGEINT), "{0}")
        .add("cast", Arithmetic::widensToDecimal, c -> dialect.cast(c.text(0), c.type()))
        .add("cast", Arithmetic::becomesDouble, c -> dialect.cast(c.text(0), Type.DOUBLE))
        .add("negate", c -> is(c.type(), Kind.DOUBLE), "(- {0})")
        .add("negate", c -> isSafeDecimal(c.type()), c -> "(- " + signedDecimal(c) + ")")
        .add("%", Terms::dividesIntegers, c -> dialect.onIntegers(c, "%"));
    for (String operator : List.of("+", "-", "*")) {
      functions
          .add(operator, c -> areAll(c, Kind.BIGINT), c -> dialect.onIntegers(c, operator))
          .add(operator, c -> areAll(c, Kind.DOUBLE), "({0} " + operator + " {1})")
          .add(
              operator,
              c -> areAll(c, Kind.DECIMAL) && isSafeDecimal(c.type()),
              c -> "(" + signedDecimal(c) + " " + operator + " " + c.text(1) + ")");
    }
  }

  /** The first operand. A column may be unsigned, and a whole constant is read as an integer. */
  private String signedDecimal(Call call) {
    return dialect.cast(call.text(0), call.type(0));
  }

  /** A result of 38 digits may have overflowed here, and would not there. */
  private static boolean isSafeDecimal(Type type) {
    return is(type, Kind.DECIMAL)
        && type.precision() < Type.MAX_PRECISION
        && type.scale() <= RelationalDialect.MAX_SCALE;
  }

  static boolean widensToDecimal(Call call) {
    Type from = call.type(0);
    Type to = call.type();
    int digits = is(from, Kind.BIGINT) ? 19 : from.precision() - from.scale();
    return (is(from, Kind.BIGINT) || is(from, Kind.DECIMAL))
        && is(to, Kind.DECIMAL)
        && to.scale() >= from.scale()
        && to.scale() <= RelationalDialect.MAX_SCALE
        && to.precision() - to.scale() >= digits;
  }

  private static boolean becomesDouble(Call call) {
    return call.type(0).isNumber() && is(call.type(), Kind.DOUBLE);
  }
}
