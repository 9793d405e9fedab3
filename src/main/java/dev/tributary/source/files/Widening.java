package dev.tributary.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.RowFunction;
import dev.tributary.function.Values;

/**
 * Gives a file's values the type of their table's column. A value that would change is an error.
 */
public record Widening(Type from, Type to) {
  /** Up to here a double holds every integer. */
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  /** Whether such values can have that type at all. */
  public boolean isPossible() {
    return isIdle()
        || (from.isNumber() && to.isNumber())
        || (isInstant(from) && isInstant(to))
        || (from.layout() == Type.Layout.BYTES && to.layout() == Type.Layout.BYTES);
  }

  static boolean isInstant(Type type) {
    return type.isTimestamp() || type.equals(Type.DATE);
  }

  /** Whether the same bits stand for each value in both types. */
  private boolean isIdle() {
    return from.equals(to)
        || switch (to.kind()) {
          case DOUBLE -> from.isFloat();
          case TIMESTAMP, TIMESTAMPTZ -> from.isTimestamp();
          case BINARY -> from.equals(Type.VARCHAR);
          case INTERVAL, MONTHS -> from.equals(Type.BIGINT);
          case HUGEINT -> from.kind() == Type.Kind.DECIMAL && from.scale() == 0;
          case DECIMAL ->
              from.kind() == Type.Kind.DECIMAL
                  && from.scale() == to.scale()
                  && from.precision() <= to.precision();
          default -> false;
        };
  }

  /** One value, boxed. */
  public Object apply(Object value) {
    if (isIdle()) {
      return value instanceof String text && to.equals(Type.BINARY) ? text.getBytes(UTF_8) : value;
    }
    Object result = cast(value, from, to);
    if (Values.compare(cast(result, to, from), value) != 0) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE,
          "the %s %s is not exactly a %s".formatted(from, cast(value, from, Type.VARCHAR), to));
    }
    return result;
  }

  /** A column that has no NULL. */
  public Column apply(Column column, Arena arena) {
    if (isIdle()) {
      return column.withType(to);
    }
    ColumnBuilder result = new ColumnBuilder(to, column.length(), arena);
    boolean toDouble = from.equals(Type.BIGINT) && to.equals(Type.DOUBLE);
    for (int row = 0; row < column.length(); row++) {
      long whole = toDouble ? column.values().getLong(row) : Long.MAX_VALUE;
      if (whole <= EXACT_IN_DOUBLE && whole >= -EXACT_IN_DOUBLE) {
        result.appendDouble((double) whole);
      } else {
        result.append(apply(requireNonNull(column.get(row))));
      }
    }
    return result.build();
  }

  static Object cast(Object value, Type from, Type to) {
    return requireNonNull(
        RowFunction.evaluate(new Expr.Constant(value, from).castTo(to), _ -> null));
  }
}
