package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.DataFusionFunctions.choose;
import static dev.tributary.source.influxdb.DataFusionValues.INFINITY;
import static dev.tributary.source.influxdb.DataFusionValues.MINUS_INFINITY;
import static dev.tributary.source.influxdb.DataFusionValues.NAN;
import static dev.tributary.source.influxdb.DataFusionValues.cast;
import static dev.tributary.source.influxdb.DataFusionValues.comparable;
import static dev.tributary.source.influxdb.DataFusionValues.isFinite;
import static dev.tributary.source.influxdb.DataFusionValues.isPlain;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spelling;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregates that InfluxDB is sent. Older releases have no FILTER, so it becomes a CASE. */
final class DataFusionAggregates {
  private static final String SELECTOR = "selector_";

  static final Spellings ALL = table();

  private DataFusionAggregates() {}

  private static Spellings table() {
    Spellings spellings = new Spellings();
    spellings.add(
        "count", call -> isPlain(call) && call.order().isEmpty(), DataFusionAggregates::count);
    add(spellings, "sum", call -> sum(call, call.type()));
    add(
        spellings,
        "avg",
        call -> apply("avg", call, DataFusionFunctions.toDouble(call.argument(0))));
    add(spellings, "min", call -> extreme(call, "min"));
    add(spellings, "max", call -> extreme(call, "max"));
    for (String function : List.of("bool_and", "bool_or")) {
      add(spellings, function, call -> apply(function, call, call.text(0)));
    }
    for (String function : List.of("stddev_samp", "stddev_pop", "var_samp", "var_pop", "median")) {
      add(
          spellings,
          function,
          call -> isFinite(call.argument(0)) ? apply(function, call, call.text(0)) : null);
    }
    for (String which : List.of("first", "last", "min", "max")) {
      add(spellings, SELECTOR + which, DataFusionAggregates::selector);
    }
    return spellings;
  }

  private static void add(Spellings spellings, String function, Spelling spelling) {
    spellings.add(
        function, call -> isPlain(call) && !call.distinct() && call.order().isEmpty(), spelling);
  }

  private static String count(Call call) {
    if (call.arity() == 0) {
      return call.filter() == null ? "count(*)" : apply("count", call, "1");
    }
    if (!call.distinct()) {
      return apply("count", call, call.text(0));
    }
    // It may become a GROUP BY, in which no NaN equals another.
    String value = comparable(call.argument(0));
    boolean asText = DataFusionValues.mayBeNaN(call.argument(0));
    String count =
        "count(DISTINCT " + filtered(call, asText ? cast(value, Type.VARCHAR) : value) + ")";
    // That GROUP BY would have a group of no rows, if the value turns out to be a constant.
    return call.grouped() || call.argument(0).isColumn()
        ? count
        : choose("count(*) > 0", count, "0");
  }

  /** DataFusion's sums wrap, so each is taken in a type that no number of rows can fill. */
  private static String sum(Call call, Type result) {
    Sql value = call.argument(0);
    Type type = value.type();
    if (type.isFloat()) {
      return apply("sum", call, value.text());
    }
    if (type.kind() == Type.Kind.BIGINT || (type.isInteger() && value instanceof Sql.Stored)) {
      String integer = value instanceof Sql.Stored stored ? stored.raw() : value.text();
      return cast(apply("sum", call, cast(integer, DataFusionValues.decimal(20, 0))), result);
    }
    String wider = "Decimal256(50, " + type.scale() + ")";
    return cast(apply("sum", call, cast(value.text(), wider)), result);
  }

  /** In groups, DataFusion starts from the greatest finite float and may skip NaN. */
  private static String extreme(Call call, String function) {
    String value = call.text(0);
    if (!call.type().isFloat() || isFinite(call.argument(0))) {
      return apply(function, call, value);
    }
    boolean max = function.equals("max");
    String worst = max ? MINUS_INFINITY : INFINITY;
    String number = "nanvl(" + value + ", " + worst + ")";
    return "(CASE WHEN %s THEN %s WHEN %s THEN %s ELSE %s END)"
        .formatted(
            apply(max ? "bool_or" : "bool_and", call, "isnan(" + value + ")"),
            NAN,
            apply("bool_and", call, "(" + number + " = " + worst + ")"),
            worst,
            apply(function, call, number));
  }

  private static @Nullable String selector(Call call) {
    // In an ORDER BY, a constant would be read as a position.
    return call.argument(1).nullable()
            || call.arguments().stream().anyMatch(a -> a.level() == Sql.Level.CONSTANT)
        ? null
        : "(CASE WHEN %s > 0 THEN named_struct('value', %s, 'time', %s) END)"
            .formatted(
                apply("count", call, call.text(0)),
                pick(call, call.text(0)),
                pick(call, call.text(1)));
  }

  /** A selector's {@code value} or {@code time}, without the struct. */
  static @Nullable String selected(Call item) {
    if (!(item.argument(0) instanceof Sql.Applied applied)
        || !applied.call().function().startsWith(SELECTOR)
        || !(item.value(1) instanceof String name)) {
      return null;
    }
    return pick(applied.call(), applied.call().text(name.equals("time") ? 1 : 0));
  }

  // Selectors are written in plain SQL: InfluxDB's own take fewer types.
  private static String pick(Call call, String wanted) {
    String time = usable(call, call.text(1));
    String value = usable(call, comparable(call.argument(0)));
    String order =
        switch (call.function().substring(SELECTOR.length())) {
          case "first" -> time + " ASC NULLS LAST";
          case "last" -> time + " DESC NULLS LAST";
          case "min" -> value + " ASC NULLS LAST, " + time + " ASC NULLS LAST";
          default -> value + " DESC NULLS LAST, " + time + " ASC NULLS LAST";
        };
    return "first_value(" + usable(call, wanted) + " ORDER BY " + order + ")";
  }

  /** The text where a row has a value, and otherwise NULL. */
  private static String usable(Call call, String text) {
    boolean always = text.equals(call.text(0)) || !call.argument(0).nullable();
    return filtered(call, always ? text : choose(call.text(0) + " IS NOT NULL", text, "NULL"));
  }

  private static String apply(String function, Call call, String argument) {
    return function + "(" + filtered(call, argument) + ")";
  }

  private static String filtered(Call call, String value) {
    Sql filter = call.filter();
    return filter == null ? value : choose("(" + filter.text() + " IS TRUE)", value, "NULL");
  }
}
