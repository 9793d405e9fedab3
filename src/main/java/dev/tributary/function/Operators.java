package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Logic, comparisons, conditionals and casts. */
final class Operators {
  private Operators() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "and",
                "boolean, boolean... -> boolean",
                "Three-valued AND. A false argument guards the later ones.",
                row -> connect(row, false))
            .seesNulls(),
        scalar(
                "or",
                "boolean, boolean... -> boolean",
                "Three-valued OR. A true argument guards the later ones.",
                row -> connect(row, true))
            .seesNulls(),
        scalar("not", "boolean -> boolean", "Three-valued NOT.", row -> !(Boolean) row.value(0)),
        nullTest("is_null", "`x IS NULL`.", true),
        nullTest("is_not_null", "`x IS NOT NULL`.", false),
        comparison("=", "Equal. NaN equals NaN, and -0.0 equals 0.0.", order -> order == 0),
        comparison("<> !=", "Not equal.", order -> order != 0),
        comparison(
            "<",
            "Less. Text is ordered by code point, and NaN is the greatest float.",
            order -> order < 0),
        comparison("<=", "Less or equal.", order -> order <= 0),
        comparison(">", "Greater.", order -> order > 0),
        comparison(">=", "Greater or equal.", order -> order >= 0),
        scalar(
                "not_distinct",
                "T, T -> boolean",
                "`x IS NOT DISTINCT FROM y`: equal, or both NULL.",
                row -> Values.compare(row.nullable(0), row.nullable(1)) == 0)
            .seesNulls(),
        scalar(
                "in",
                "T, T... -> boolean",
                "`x IN (a, b)`: NULL if nothing matches and a NULL takes part.",
                Operators::in)
            .seesNulls(),
        scalar(
            "like",
            "text, text -> boolean",
            "`x LIKE p`: `%` is any text, `_` one character, and a backslash escapes.",
            row -> row.compiled(row.text(1), LikePattern::new).matches(row.text(0))),
        scalar(
            "ilike",
            "text, text -> boolean",
            "`x ILIKE p`: LIKE that ignores case.",
            row ->
                row.compiled(row.text(1), pattern -> new LikePattern(LikePattern.foldCase(pattern)))
                    .matches(LikePattern.foldCase(row.text(0)))),
        scalar(
                "case",
                "value... -> T",
                "`CASE WHEN c THEN x ELSE y END`. Only the branch taken is evaluated.",
                Operators::choose)
            .seesNulls()
            .refined(Operators::typeCase),
        scalar(
                "coalesce nvl ifnull",
                "T... -> T",
                "The first argument that is not NULL. Later ones are not evaluated.",
                Operators::coalesce)
            .seesNulls(),
        scalar(
                "nullif",
                "T, T -> T",
                "NULL if the arguments are equal, otherwise the first.",
                Operators::nullIf)
            .seesNulls(),
        scalar(
                "nvl2",
                "value, T, T -> T",
                "The second argument if the first is not NULL, otherwise the third.",
                row -> row.nullable(row.nullable(0) == null ? 2 : 1))
            .seesNulls()
            .refined(
                call ->
                    Calls.of(
                        "case",
                        call.type(),
                        Expr.predicate("is_not_null", call.argument(0)),
                        call.argument(1),
                        call.argument(2))),
        scalar(
                "single_row",
                "bigint, T -> T",
                "The second argument, or an error if the first is above 1. A scalar subquery's rows are checked with it.",
                Operators::singleRow)
            .seesNulls(),
        scalar(
                "greatest",
                "T... -> T",
                "The greatest argument, ignoring NULLs.",
                row -> extreme(row, 1))
            .seesNulls(),
        scalar("least", "T... -> T", "The least argument, ignoring NULLs.", row -> extreme(row, -1))
            .seesNulls(),
        conversion(
            "cast",
            "`CAST(x AS type)` or `x::type`. A cast to an integer truncates, and one to a decimal rounds.",
            row -> Casts.cast(row.value(0), row.type(0), row.resultType())),
        conversion(
            "try_cast",
            "`TRY_CAST(x AS type)`: NULL where the cast would fail.",
            row -> Casts.tryCast(row.value(0), row.type(0), row.resultType())));
  }

  private static @Nullable Object singleRow(Row row) {
    if (row.nullable(0) instanceof Long rows && rows > 1) {
      throw Errors.invalidValue("A subquery that stands for one value gave more than one row");
    }
    return row.nullable(1);
  }

  private static Definition nullTest(String name, String summary, boolean whenNull) {
    return scalar(name, "value -> boolean", summary, row -> (row.nullable(0) == null) == whenNull)
        .seesNulls();
  }

  private static Definition comparison(String names, String summary, IntPredicate holds) {
    return scalar(
        names,
        "T, T -> boolean",
        summary,
        row -> holds.test(Values.compare(row.value(0), row.value(1))));
  }

  private static Definition conversion(String name, String summary, Definition.Body body) {
    return scalar(name, "any -> T", summary, body)
        .refined(
            call -> {
              throw Errors.invalidSql("it needs a type, as in " + name + "(x AS BIGINT)");
            });
  }

  private static @Nullable Boolean connect(Row row, boolean decisive) {
    Boolean result = !decisive;
    for (int i = 0; i < row.count(); i++) {
      if (!(row.nullable(i) instanceof Boolean value)) {
        result = null;
      } else if (value == decisive) {
        return decisive;
      }
    }
    return result;
  }

  private static @Nullable Boolean in(Row row) {
    Object value = row.nullable(0);
    if (value == null) {
      return null;
    }
    Boolean result = false;
    for (int i = 1; i < row.count(); i++) {
      Object member = row.nullable(i);
      if (member == null) {
        result = null;
      } else if (Values.compare(value, member) == 0) {
        return true;
      }
    }
    return result;
  }

  private static Expr.Call typeCase(Expr.Call call) {
    List<Expr> arguments = new ArrayList<>(call.arguments());
    if (arguments.size() % 2 == 0) {
      arguments.add(new Expr.Constant(null, Type.NULL));
    }
    int last = arguments.size() - 1;
    IntPredicate isResult = i -> i % 2 == 1 || i == last;
    Type common =
        Coercion.commonOf(
            IntStream.rangeClosed(0, last).filter(isResult).mapToObj(arguments::get).toList());
    if (common == null) {
      throw Errors.invalidSql("its results have no common type");
    }
    Type type = Coercion.orText(common);
    for (int i = 0; i <= last; i++) {
      Type given = arguments.get(i).type();
      if (!isResult.test(i) && !given.equals(Type.BOOLEAN) && !given.equals(Type.NULL)) {
        throw Errors.invalidSql("a condition is " + given + ", not BOOLEAN");
      }
      arguments.set(i, arguments.get(i).castTo(isResult.test(i) ? type : Type.BOOLEAN));
    }
    return new Expr.Call("case", List.copyOf(arguments), type);
  }

  private static @Nullable Object choose(Row row) {
    int last = row.count() - 1;
    for (int i = 0; i < last; i += 2) {
      if (row.nullable(i) instanceof Boolean taken && taken) {
        return row.nullable(i + 1);
      }
    }
    return row.nullable(last);
  }

  private static @Nullable Object coalesce(Row row) {
    Object value = null;
    for (int i = 0; i < row.count() && value == null; i++) {
      value = row.nullable(i);
    }
    return value;
  }

  private static @Nullable Object nullIf(Row row) {
    Object value = row.nullable(0);
    return Values.compare(value, row.nullable(1)) == 0 ? null : value;
  }

  private static @Nullable Object extreme(Row row, int direction) {
    Object best = null;
    for (int i = 0; i < row.count(); i++) {
      Object value = row.nullable(i);
      if (value != null
          && (best == null || Integer.signum(Values.compare(value, best)) == direction)) {
        best = value;
      }
    }
    return best;
  }
}
