package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A condition as tests of columns against constants, for sources that have no SQL. It holds for
 * exactly the rows for which the SQL is true. It has no NOT, so false serves for NULL.
 *
 * <p>Values are never null, and are boxed as their column's {@link Type.Layout} says. They compare
 * as in our dialect: text by code point, NaN equal to itself and greatest, and the two zeros equal.
 */
public sealed interface Condition {
  /**
   * The expression as a condition, or null if it is not of this form.
   *
   * @param columns what the expression's columns are
   */
  static @Nullable Condition of(Expr expression, List<Column> columns) {
    return new ConditionReader(columns).read(expression, false);
  }

  /**
   * A table's column, or a field within it.
   *
   * @param index the column's position in the table
   * @param fields the names that lead down through STRUCTs; empty for the column itself
   * @param type of the value at the end of that path
   */
  record Column(int index, List<String> fields, Type type) {}

  /** Every part holds. With no parts it is true. */
  record All(List<Condition> parts) implements Condition {}

  /** Some part holds. With no parts it is false. */
  record Any(List<Condition> parts) implements Condition {}

  /** The column is not NULL, and compares in this way with the value. */
  record Compare(Column column, Operator operator, Object value) implements Condition {}

  /** The column is not NULL, and equals one of the values or, if negated, none of them. */
  record In(Column column, List<Object> values, boolean negated) implements Condition {}

  /** The column is NULL or, if negated, is not. */
  record IsNull(Column column, boolean negated) implements Condition {}

  /** A comparison, with the column on its left. */
  enum Operator {
    EQUAL("="),
    NOT_EQUAL("<>"),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    GREATER(">"),
    GREATER_OR_EQUAL(">=");

    private final String symbol;

    Operator(String symbol) {
      this.symbol = symbol;
    }

    /** Its name in SQL and in the function table. */
    public String symbol() {
      return symbol;
    }
  }
}
