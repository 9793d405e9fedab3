package dev.tributary.source.influxdb;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.function.Coercion.wholeDigits;
import static dev.tributary.source.influxdb.DataFusionValues.cast;
import static dev.tributary.source.influxdb.DataFusionValues.interval;
import static dev.tributary.source.influxdb.DataFusionValues.isPlain;

import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.function.TimeUnit;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The scalar functions that InfluxDB is sent. */
final class DataFusionFunctions {
  private static final String INT64_AS_DECIMAL = DataFusionValues.decimal(19, 0);
  private static final String A_MONDAY = "TIMESTAMP '1970-01-05T00:00:00'";
  private static final Map<Long, String> MONTH_BINS =
      Map.of(1L, "month", 3L, "quarter", 12L, "year");

  /** Releases differ on whether the smaller parts have a fraction. */
  private static final Set<String> DATE_PARTS =
      Set.of("year", "quarter", "month", "week", "day", "doy", "dow", "hour", "minute");

  private static final Predicate<Call> DOUBLES = call -> all(call, Kind.DOUBLE);

  static final Spellings ALL =
      time(text(numbers(DataFusionPredicates.addTo(new Spellings()))))
          .add("cast", DataFusionFunctions::convert)
          .add("coalesce", DataFusionValues::isPlain, "COALESCE({*})")
          // The optimiser rewrites a CASE of booleans as AND and OR, which do not guard.
          .add(
              "case",
              call -> isPlain(call) && call.type().kind() != Kind.BOOLEAN,
              DataFusionFunctions::choose)
          .add("item", DataFusionAggregates::selected);

  private DataFusionFunctions() {}

  private static Spellings numbers(Spellings spellings) {
    for (String operator : List.of("+", "-", "*")) {
      String plain = "({0} " + operator + " {1})";
      spellings
          .add(
              operator,
              call -> all(call, Kind.BIGINT),
              call -> checked(call.text(0), operator, call.text(1)))
          .add(operator, DOUBLES.or(DataFusionFunctions::isWide), plain);
    }
    for (String function : List.of("abs", "floor", "ceil", "round", "isnan", "iszero")) {
      spellings.add(function, DOUBLES, function + "({0})");
    }
    return spellings
        .add("/", DOUBLES.or(call -> all(call, Kind.BIGINT)), "({0} / {1})")
        .add(
            "/",
            call -> all(call, Kind.DECIMAL) && isNonZero(call.value(1)),
            call -> "(" + toDouble(call.argument(0)) + " / " + toDouble(call.argument(1)) + ")")
        .add("%", DOUBLES, "({0} % {1})")
        // The least integer modulo -1 is an error there.
        .add(
            "%",
            call -> all(call, Kind.BIGINT) && call.value(1) instanceof Long n && n != -1,
            "({0} % {1})")
        .add("negate", call -> all(call, Kind.BIGINT), call -> checked("0", "-", call.text(0)))
        .add("negate", DOUBLES.or(DataFusionFunctions::isWide), "(- {0})")
        .add("abs", call -> all(call, Kind.BIGINT), "abs({0})")
        .add(
            "round",
            call ->
                call.type(0).kind() == Kind.DOUBLE
                    && call.arity() == 2
                    && call.value(1) instanceof Long n
                    && n >= 0
                    && n <= 15,
            DataFusionFunctions::round)
        .add(
            "nanvl", call -> DOUBLES.test(call) && !call.argument(1).nullable(), "nanvl({0}, {1})");
  }

  private static Spellings text(Spellings spellings) {
    for (String function : List.of("lower", "upper")) {
      spellings.add(
          function,
          DataFusionFunctions::onTexts,
          call -> cast(function + "(" + call.text(0) + ")", Type.VARCHAR));
    }
    return spellings
        .add("||", DataFusionFunctions::onTexts, "({0} || {1})")
        .add("concat", DataFusionFunctions::onTexts, "concat({*})")
        .add("length", DataFusionFunctions::onTexts, cast("character_length({0})", Type.BIGINT))
        .add("octet_length", DataFusionFunctions::onTexts, cast("octet_length({0})", Type.BIGINT))
        .add("ends_with", DataFusionFunctions::onTexts, "ends_with({0}, {1})")
        // Later releases rewrite it as a LIKE, and not all of them escape the prefix.
        .add(
            "starts_with",
            call -> call.value(1) instanceof String s && s.matches("[^%_\\\\]*"),
            "starts_with({0}, {1})")
        .add(
            "replace",
            call -> call.value(1) instanceof String s && !s.isEmpty(),
            "replace({0}, {1}, {2})")
        .add(
            "split_part",
            call -> call.value(1) instanceof String s && !s.isEmpty() && isSmall(call, 2, 1),
            "split_part({0}, {1}, {2})")
        .add("left", call -> isSmall(call, 1, 0), "left({0}, {1})")
        .add("right", call -> isSmall(call, 1, 0), "right({0}, {1})")
        .add(
            "substr",
            call -> isSmall(call, 1, 1) && (call.arity() == 2 || isSmall(call, 2, 0)),
            cast("substr({*})", Type.VARCHAR));
  }

  private static Spellings time(Spellings spellings) {
    for (String operator : List.of("+", "-")) {
      spellings.add(
          operator,
          call ->
              call.type(0).isTimestamp()
                      && call.type(1).kind() == Kind.INTERVAL
                      && call.value(1) instanceof Long nanos
                  ? "(" + call.text(0) + " " + operator + " " + interval(nanos) + ")"
                  : null);
    }
    return spellings
        .add("date_bin", DataFusionFunctions::bin)
        .add(
            "date_trunc",
            call ->
                call.arity() == 2 && call.value(0) instanceof String unit
                    ? truncate(TimeUnit.find(unit), call.text(1))
                    : null)
        .add(
            "date_part",
            call ->
                call.value(0) instanceof String part
                    && DATE_PARTS.contains(part)
                    && call.type(1).isTimestamp(),
            call -> cast("date_part(" + call.joined(", ") + ")", call.type()));
  }

  /** DataFusion's integers wrap, but its cast from a decimal checks the range. */
  private static String checked(String left, String operator, String right) {
    return cast(
        cast(left, INT64_AS_DECIMAL) + " " + operator + " " + cast(right, INT64_AS_DECIMAL),
        Type.BIGINT);
  }

  /** As ours, a value too large to scale stays as it is. */
  private static String round(Call call) {
    return choose(
        "abs(" + call.text(0) + ") < 1.0E290", "round(" + call.joined(", ") + ")", call.text(0));
  }

  private static @Nullable String convert(Call call) {
    Type from = call.type(0);
    Type to = call.type();
    if (from.isTimestamp() && to.isTimestamp()) {
      return call.text(0);
    }
    if (from.isTimestamp() && to.kind() == Kind.DATE) {
      return cast(truncate(TimeUnit.DAY.nanos(), call.text(0)), to);
    }
    if (to.kind() == Kind.DOUBLE && from.isNumber()) {
      return toDouble(call.argument(0));
    }
    if (from.kind() == Kind.BIGINT && to.kind() == Kind.DECIMAL && wholeDigits(to) < 19) {
      return cast(cast(call.text(0), DataFusionValues.decimal(to.precision(), to.scale())), to);
    }
    boolean exact =
        widens(from, to)
            || (to.kind() == Kind.BIGINT && (from.isInteger() || from.kind() == Kind.BOOLEAN))
            || (to.kind() == Kind.VARCHAR
                && (from.kind() == Kind.BIGINT || from.kind() == Kind.BOOLEAN));
    return exact ? cast(call.text(0), to) : null;
  }

  /** A value that overflows 38 digits is an error there too. */
  private static boolean widens(Type from, Type to) {
    return (to.kind() == Kind.DECIMAL || to.kind() == Kind.HUGEINT)
        && (from.kind() == Kind.DECIMAL || from.isInteger())
        && from.scale() <= to.scale()
        && (wholeDigits(from) <= wholeDigits(to) || to.precision() == Type.MAX_PRECISION);
  }

  private static String choose(Call call) {
    return call.arity() == 3
        ? choose(call.text(0), call.text(1), call.text(2))
        : Spellings.searchedCase(call);
  }

  /** DataFusion 44's short cut for one WHEN takes NULL for true, and fails on a constant. */
  static String choose(String condition, String result, String otherwise) {
    return "(CASE WHEN %s THEN %s WHEN false THEN NULL ELSE %s END)"
        .formatted(condition, result, otherwise);
  }

  /** DataFusion rounds a long decimal twice on its way to a float; through text, it rounds once. */
  static String toDouble(Sql value) {
    Type type = value.type();
    if (type.kind() == Kind.DOUBLE) {
      return value.text();
    }
    if (value.value() instanceof Number number) {
      return String.valueOf(DataFusionValues.literal(number.doubleValue(), Type.DOUBLE));
    }
    boolean twice = type.scale() > 0 && type.precision() > 15;
    return cast(twice ? cast(value.text(), Type.VARCHAR) : value.text(), Type.DOUBLE);
  }

  /** DataFusion 44 panics on bins of months for some times before 1970. */
  private static @Nullable String bin(Call call) {
    if (!(call.value(0) instanceof Long stride) || stride <= 0) {
      return null;
    }
    if (call.type(0).kind() == Kind.MONTHS) {
      String unit = MONTH_BINS.get(stride);
      return unit == null || call.arity() > 2 ? null : truncate(TimeUnit.find(unit), call.text(1));
    }
    if (call.arity() == 2) {
      return truncate(stride, call.text(1));
    }
    // The distance from a far origin would wrap, so it moves by whole bins to 1970.
    return call.value(2) instanceof Long origin
        ? "date_bin(%s, %s, %s)"
            .formatted(
                interval(stride),
                call.text(1),
                DataFusionValues.literal(Math.floorMod(origin, stride), Type.TIMESTAMP))
        : null;
  }

  /** Some releases of date_trunc round fixed units towards 1970; date_bin always rounds down. */
  private static @Nullable String truncate(@Nullable TimeUnit unit, String time) {
    return switch (unit) {
      case null -> null;
      case DECADE, CENTURY, MILLENNIUM -> null;
      case MONTH, QUARTER, YEAR ->
          "date_trunc('" + unit + "', " + truncate(NANOS_PER_DAY, time) + ")";
      case WEEK -> "date_bin(" + interval(unit.nanos()) + ", " + time + ", " + A_MONDAY + ")";
      default -> truncate(unit.nanos(), time);
    };
  }

  private static String truncate(long stride, String time) {
    return "date_bin(" + interval(stride) + ", " + time + ")";
  }

  private static boolean all(Call call, Kind kind) {
    return call.arguments().stream().allMatch(argument -> argument.type().kind() == kind);
  }

  private static boolean onTexts(Call call) {
    return all(call, Kind.VARCHAR);
  }

  private static boolean isWide(Call call) {
    return all(call, Kind.DECIMAL) || all(call, Kind.HUGEINT);
  }

  private static boolean isNonZero(@Nullable Object value) {
    return value instanceof Number number && number.doubleValue() != 0;
  }

  private static boolean isSmall(Call call, int index, long least) {
    return call.value(index) instanceof Long number && number >= least && number < 1 << 30;
  }
}
