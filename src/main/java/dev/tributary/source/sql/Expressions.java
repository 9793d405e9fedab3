package dev.tributary.source.sql;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.sql.Sql.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes expressions in a dialect, over input columns that are already written. */
final class Expressions {
  private static final Set<String> NEVER_NULL =
      Set.of("is_null", "is_not_null", "not_distinct", "count");

  /** Functions that give NULL only if an argument is. An omission costs only speed. */
  private static final Set<String> NULL_ONLY_FROM_NULL =
      Set.of(
          "and",
          "or",
          "not",
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "in",
          "case",
          "coalesce",
          "cast",
          "+",
          "-",
          "*",
          "/",
          "%",
          "negate",
          "||",
          "like",
          "ilike",
          "abs",
          "round",
          "floor",
          "ceil",
          "lower",
          "upper",
          "length",
          "greatest",
          "least",
          "date_trunc",
          "date_bin",
          "date_part");

  private static final Set<String> NULL_ONLY_FROM_NO_VALUE = Set.of("sum", "avg", "min", "max");

  private final Dialect dialect;

  Expressions(Dialect dialect) {
    this.dialect = dialect;
  }

  Sql write(Expr expression, List<Sql> input) {
    return switch (expression) {
      case Expr.Ref ref -> input.get(ref.index());
      case Expr.Constant constant -> literal(constant.value(), constant.type());
      case Expr.Parameter parameter -> throw new NotExact("the unbound {" + parameter.name() + "}");
      case Expr.Call call ->
          apply(Call.of(call.function(), write(call.arguments(), input), call.type()));
    };
  }

  List<Sql> write(List<Expr> expressions, List<Sql> input) {
    List<Sql> written = new ArrayList<>(expressions.size());
    for (Expr expression : expressions) {
      written.add(write(expression, input));
    }
    return written;
  }

  Sql literal(@Nullable Object value, Type type) {
    return new Sql.Literal(value, type, dialect.literal(value, type));
  }

  Sql stored(SourceColumn column, String raw) {
    return new Sql.Stored(dialect.column(column, raw), raw, column);
  }

  Sql apply(Call original) {
    Call call = Comparisons.simplify(original, this::literal);
    Level level = Level.CONSTANT;
    for (Sql argument : call.arguments()) {
      level = argument.level().compareTo(level) > 0 ? argument.level() : level;
    }
    boolean notNull =
        NEVER_NULL.contains(call.function())
            || (NULL_ONLY_FROM_NULL.contains(call.function()) && !call.hasNullableArgument());
    return new Sql.Applied(spell(dialect.functions(), call), call, !notNull, level);
  }

  Sql aggregate(AggregateCall aggregate, List<Sql> input, boolean grouped) {
    Expr filter = aggregate.filter();
    Call call =
        new Call(
            aggregate.function(),
            write(aggregate.arguments(), input),
            aggregate.type(),
            aggregate.distinct(),
            filter == null ? null : write(filter, input),
            order(aggregate.order(), input),
            grouped);
    boolean notNull =
        NEVER_NULL.contains(call.function())
            || (NULL_ONLY_FROM_NO_VALUE.contains(call.function()) && call.seesAValue());
    return new Sql.Applied(spell(dialect.aggregates(), call), call, !notNull, Level.GROUP);
  }

  Sql rowCount() {
    return aggregate(AggregateCall.of("count", Type.BIGINT), List.of(), false);
  }

  /** Leaves out repeated keys, and constants, which SQL would read as positions. */
  static List<Ordering> order(List<SortKey> keys, List<Sql> input) {
    List<Ordering> order = new ArrayList<>();
    for (SortKey key : keys) {
      Sql value = input.get(key.column());
      if (value.level() != Level.CONSTANT
          && order.stream().noneMatch(earlier -> earlier.value().text().equals(value.text()))) {
        order.add(new Ordering(value, key.descending(), key.nullsFirst()));
      }
    }
    return order;
  }

  /** Checked at every call, so spellings that repeat an argument cannot grow without bound. */
  String withinLimit(String text) {
    if (text.length() > dialect.maxLength()) {
      throw new NotExact("a statement of more than " + dialect.maxLength() + " characters");
    }
    return text;
  }

  private String spell(Spellings spellings, Call call) {
    String text = spellings.write(call);
    if (text == null) {
      throw new NotExact(call.describe());
    }
    return withinLimit(text);
  }
}
