package dev.tributary.source.sql;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression in a source's SQL, and what is known of it. Its text is safe as an operand of any
 * operator, so whoever writes an operator puts parentheses around it.
 */
public sealed interface Sql {
  String text();

  Type type();

  /** False only if the value is never NULL. */
  boolean nullable();

  /**
   * A constant.
   *
   * @param spelling absent if the dialect has no such literal; a function may still use the value
   */
  record Literal(@Nullable Object value, Type type, @Nullable String spelling) implements Sql {
    @Override
    public String text() {
      if (spelling == null) {
        throw new NotExact("this " + type + " constant");
      }
      return spelling;
    }

    @Override
    public boolean nullable() {
      return value == null;
    }
  }

  /**
   * A table's column, also where it has passed through subqueries.
   *
   * @param text the column as {@link Dialect#column} reads it
   * @param raw the column as it is stored, which is what an index knows
   */
  record Stored(String text, String raw, SourceColumn column) implements Sql {
    @Override
    public Type type() {
      return column.type();
    }

    @Override
    public boolean nullable() {
      return column.nullable();
    }
  }

  /** A function's or an aggregate's result. */
  record Applied(String text, Call call, boolean nullable, Level level) implements Sql {
    @Override
    public Type type() {
      return call.type();
    }
  }

  /** A value of which nothing more is known, such as one that a subquery computed. */
  record Opaque(String text, Type type, boolean nullable) implements Sql {}

  /** What a value depends on. An expression has the highest level among its parts. */
  enum Level {
    CONSTANT,
    ROW,
    GROUP
  }

  default Level level() {
    return this instanceof Literal ? Level.CONSTANT : Level.ROW;
  }

  /** Whether a source has to read the value, and so cannot simplify it to a constant. */
  default boolean isColumn() {
    return this instanceof Stored || this instanceof Opaque;
  }

  /** The value of a literal, boxed as {@link Type.Layout} says; null for NULL and all else. */
  default @Nullable Object value() {
    return null;
  }

  /** The text of each. */
  static List<String> texts(List<? extends Sql> values) {
    return values.stream().map(Sql::text).toList();
  }
}
