package dev.tributary.source.clickhouse.dialect;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import dev.tributary.batch.Type;
import dev.tributary.function.Bins;
import dev.tributary.function.TimeUnit;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Dates and timestamps. ClickHouse's own buckets restart each day, wrap before 1970 and follow the
 * column's zone, so most of this is arithmetic on {@link Instants}.
 */
final class TimeSpellings {
  /** A shift by less than this cannot take a date out of 32 bits. */
  private static final long MAX_DAYS = 1_000_000;

  private static final Map<String, String> PARTS =
      Map.of(
          "year", "toYear",
          "isoyear", "toISOYear",
          "quarter", "toQuarter",
          "month", "toMonth",
          "week", "toISOWeek",
          "day", "toDayOfMonth",
          "doy", "toDayOfYear");

  private static final Map<TimeUnit, String> STARTS =
      Map.of(
          TimeUnit.MONTH, "toStartOfMonth",
          TimeUnit.QUARTER, "toStartOfQuarter",
          TimeUnit.YEAR, "toStartOfYear");

  private TimeSpellings() {}

  static void addTo(Spellings spellings) {
    spellings
        .add("cast", TimeSpellings::cast)
        .add("to_date", call -> call.arity() == 1, TimeSpellings::cast)
        .add("+", TimeSpellings::shift)
        .add("-", TimeSpellings::shift)
        .add("-", TimeSpellings::difference)
        .add("date_bin", TimeSpellings::dateBin)
        .add("date_trunc", call -> call.arity() == 2, TimeSpellings::dateTrunc)
        .add("date_part", TimeSpellings::datePart)
        .add("to_unixtime", call -> floored(call.argument(0), NANOS_PER_SECOND))
        .add("from_unixtime", TimeSpellings::cast);
  }

  private static @Nullable String cast(Call call) {
    Sql value = call.argument(0);
    if (call.type().equals(Type.DATE)) {
      return value.type().isTimestamp() ? "toDate32(" + value.text() + ", 'UTC')" : null;
    }
    if (!call.type().isTimestamp()) {
      return null;
    }
    return switch (value.type().kind()) {
      case TIMESTAMP, TIMESTAMPTZ -> value.text();
      case DATE -> Instants.fromTicks(Instants.ticks(value, Instants.MILLI), Instants.MILLI);
      case BIGINT ->
          Magnitudes.of(value) < Long.MAX_VALUE / 1e9
              ? Instants.fromTicks("toInt64(" + value.text() + ")", NANOS_PER_SECOND)
              : null;
      default -> null;
    };
  }

  private static @Nullable String shift(Call call) {
    if (!(call.value(1) instanceof Long amount) || call.type(1).equals(Type.MONTHS)) {
      return null;
    }
    String operator = " " + call.function() + " ";
    if (call.type().equals(Type.DATE)) {
      long days = call.type(1).equals(Type.INTERVAL) ? amount / NANOS_PER_DAY : amount;
      return -MAX_DAYS < days && days < MAX_DAYS
          ? "(toDate32(" + call.text(0) + ")" + operator + Literals.integer(days) + ")"
          : null;
    }
    if (!call.type().isTimestamp()) {
      return null;
    }
    Sql time = call.argument(0);
    long unit = Math.min(Instants.unit(time), Instants.unitOf(amount));
    String ticks = Instants.ticks(time, unit);
    String rest = operator + Literals.integer(amount / unit) + ")";
    return Instants.fromTicks(
        unit > 1
            ? "(" + ticks + rest
            : Numbers.checkedInteger("(toInt128(" + ticks + ")" + rest, "Int64", call.arguments()),
        unit);
  }

  private static @Nullable String difference(Call call) {
    if (call.type(0).equals(Type.DATE) && call.type(1).equals(Type.DATE)) {
      return "(toInt64(" + call.text(0) + ") - toInt64(" + call.text(1) + "))";
    }
    if (!call.type(0).isTimestamp() || !call.type(1).isTimestamp()) {
      return null;
    }
    String first = Instants.ticks(call.argument(0), 1);
    String second = Instants.ticks(call.argument(1), 1);
    return Numbers.checkedInteger(
        "(toInt128(" + first + ") - " + second + ")", "Int64", call.arguments());
  }

  private static @Nullable String dateBin(Call call) {
    Object origin = call.arity() > 2 ? call.value(2) : (Object) 0L;
    return call.type(0).equals(Type.INTERVAL)
            && call.value(0) instanceof Long stride
            && stride > 0
            && origin instanceof Long start
        ? bin(call.argument(1), stride, Math.floorMod(start, stride))
        : null;
  }

  private static @Nullable String dateTrunc(Call call) {
    TimeUnit unit = call.value(0) instanceof String name ? TimeUnit.find(name) : null;
    if (unit == null) {
      return null;
    }
    Sql time = call.argument(1);
    if (unit.nanos() > 0) {
      return bin(time, unit.nanos(), Bins.originOf(unit));
    }
    String start = STARTS.get(unit);
    if (start != null && isUnsignedSeconds(time)) {
      return "toDateTime(" + part(start, time) + ", 'UTC')";
    }
    // toStartOfMonth and its like give a Date, which starts in 1970.
    String day =
        switch (unit) {
          case MONTH -> part("toDayOfMonth", time);
          case YEAR -> part("toDayOfYear", time);
          case QUARTER -> dayOfQuarter(time);
          default -> null;
        };
    return day == null
        ? null
        : Instants.fromTicks(
            "((" + floored(time, NANOS_PER_DAY) + " - " + day + " + 1) * 86400)", NANOS_PER_SECOND);
  }

  /** The list holds the days of the quarter before each month. */
  private static String dayOfQuarter(Sql time) {
    String month = part("toMonth", time);
    String year = part("toYear", time);
    String leap = "(%1$s %% 4 = 0 AND (%1$s %% 100 != 0 OR %1$s %% 400 = 0))".formatted(year);
    return "(%s + [0, 31, 59, 0, 30, 61, 0, 31, 62, 0, 31, 61][%2$s] + (%2$s = 3 AND %3$s))"
        .formatted(part("toDayOfMonth", time), month, leap);
  }

  private static String bin(Sql time, long stride, long phase) {
    long unit =
        Math.min(Instants.unit(time), Math.min(Instants.unitOf(stride), Instants.unitOf(phase)));
    String width = Literals.integer(stride / unit);
    if (isUnsignedSeconds(time) && unit == NANOS_PER_SECOND && phase == 0) {
      String seconds = "toUInt32(" + time.text() + ")";
      return "toDateTime(toUInt32(intDiv(" + seconds + ", " + width + ") * " + width + "), 'UTC')";
    }
    String ticks = Instants.ticks(time, unit);
    String fromOrigin = phase == 0 ? ticks : ticks + " - " + Literals.integer(phase / unit);
    String excess = "toInt64(positiveModulo(" + fromOrigin + ", toInt64(" + width + ")))";
    return Instants.fromTicks("(" + ticks + " - " + excess + ")", unit);
  }

  /** The whole periods since 1970, as an Int64. */
  private static String floored(Sql time, long period) {
    long unit = Instants.unit(time);
    String ticks = Instants.ticks(time, unit);
    if (unit == period) {
      return ticks;
    }
    String width = "toInt64(" + period / unit + ")";
    return isUnsignedSeconds(time)
        ? "intDiv(" + ticks + ", " + width + ")"
        : "intDiv(%1$s - toInt64(positiveModulo(%1$s, %2$s)), %2$s)".formatted(ticks, width);
  }

  private static @Nullable String datePart(Call call) {
    Sql time = call.argument(1);
    if (!(call.value(0) instanceof String name)) {
      return null;
    }
    if (name.equals("epoch") && call.type().isFloat()) {
      return epoch(time);
    }
    if (call.type().isFloat() || !(time.type().isTimestamp() || time.type().equals(Type.DATE))) {
      return null;
    }
    String function = PARTS.get(name);
    if (function != null) {
      return part(function, time);
    }
    // 1970-01-01 was a Thursday.
    return switch (name) {
      case "dow" -> cycle(floored(time, NANOS_PER_DAY) + " + 4", 7);
      case "isodow" -> "(" + cycle(floored(time, NANOS_PER_DAY) + " + 3", 7) + " + 1)";
      case "hour" -> cycle(floored(time, 3600 * NANOS_PER_SECOND), 24);
      case "minute" -> cycle(floored(time, 60 * NANOS_PER_SECOND), 60);
      case "second" -> cycle(floored(time, NANOS_PER_SECOND), 60);
      default -> null;
    };
  }

  /** As a byte, for which GROUP BY needs no hash table. */
  private static String cycle(String count, int length) {
    return "toUInt8(positiveModulo(" + count + ", toInt64(" + length + ")))";
  }

  private static @Nullable String epoch(Sql time) {
    boolean interval = time.type().equals(Type.INTERVAL);
    if (time.type().equals(Type.MONTHS)) {
      return null;
    }
    long unit = interval ? 1 : Instants.unit(time);
    String ticks = interval ? "toInt64(" + time.text() + ")" : Instants.ticks(time, unit);
    return unit == NANOS_PER_SECOND
        ? "toFloat64(" + ticks + ")"
        : "(toFloat64(intDiv(%1$s, toInt64(%2$s))) + (%1$s %% toInt64(%2$s)) / %2$s)"
            .formatted(ticks, NANOS_PER_SECOND / unit);
  }

  private static String part(String function, Sql time) {
    Sql value = Instants.withoutCast(time);
    return function + "(" + value.text() + (value.type().isTimestamp() ? ", 'UTC')" : ")");
  }

  private static boolean isUnsignedSeconds(Sql time) {
    return StoredType.familyOf(Instants.withoutCast(time)).equals("DateTime");
  }
}
