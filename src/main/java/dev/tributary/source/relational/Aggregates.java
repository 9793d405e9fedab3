package dev.tributary.source.relational;

import static dev.tributary.source.relational.Terms.is;
import static dev.tributary.source.relational.Terms.isFlat;

import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The aggregate functions that both servers have. */
public final class Aggregates {
  private final RelationalDialect dialect;

  Aggregates(RelationalDialect dialect) {
    this.dialect = dialect;
  }

  void addTo(Spellings aggregates) {
    aggregates
        .add(
            "count",
            c -> c.arity() <= 1,
            c -> over("COUNT", c, c.distinct() ? dialect::distinct : Sql::text))
        .add("sum", this::sum)
        .add("avg", this::average);
    for (String extreme : List.of("min", "max")) {
      aggregates.add(
          extreme,
          c -> isFlat(c.type()) && !is(c.type(), Kind.BOOLEAN) && !is(c.type(), Kind.BINARY),
          c -> over(extreme.toUpperCase(Locale.ROOT), c, dialect::ordered));
    }
  }

  private @Nullable String sum(Call call) {
    String sum =
        over(
            "SUM",
            call,
            value -> {
              String number = call.distinct() ? dialect.distinct(value) : value.text();
              return is(value.type(), Kind.REAL) ? dialect.cast(number, Type.DOUBLE) : number;
            });
    return sum != null && call.type(0).isFloat() ? dialect.checkedSum(sum) : sum;
  }

  /** The servers' own means of exact numbers are rounded decimals. */
  private @Nullable String average(Call call) {
    String sum = sum(call);
    return sum == null
        ? null
        : "("
            + (call.type(0).isFloat() ? sum : dialect.cast(sum, Type.DOUBLE))
            + " / "
            + over("COUNT", call, Sql::text)
            + ")";
  }

  /** An aggregate of at most one argument, whose FILTER becomes a CASE. */
  public static @Nullable String over(String name, Call call, Function<Sql, String> argument) {
    if (!call.order().isEmpty()) {
      return null;
    }
    String value = call.arity() == 0 ? "1" : argument.apply(call.argument(0));
    Sql filter = call.filter();
    if (filter != null) {
      value = "CASE WHEN " + filter.text() + " THEN " + value + " END";
    } else if (call.arity() == 0) {
      value = "*";
    }
    return name + (call.distinct() ? "(DISTINCT " : "(") + value + ")";
  }
}
