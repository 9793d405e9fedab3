package dev.tributary.source.clickhouse.dialect;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Timestamps as counts of ticks since 1970, on which no time zone has any effect. In ClickHouse a
 * timestamp is a DateTime or a DateTime64 of any precision and zone.
 */
final class Instants {
  static final long MILLI = 1_000_000;
  private static final long MICRO = 1_000;
  private static final long LAST_DATE = 0xffff;
  private static final long LAST_DATE_TIME = 0xffff_ffffL;

  private Instants() {}

  /**
   * The nanoseconds that a timestamp is known to be a multiple of: 1, a micro-, milli- or second.
   */
  static long unit(Sql time) {
    StoredType stored = StoredType.of(time);
    if (stored != null) {
      return unitOf(step(stored));
    }
    if (time.value() instanceof Long nanos) {
      return time.type().equals(Type.DATE) ? NANOS_PER_SECOND : unitOf(nanos);
    }
    if (time.type().equals(Type.DATE)) {
      return NANOS_PER_SECOND;
    }
    if (!(time instanceof Sql.Applied applied)) {
      return 1;
    }
    Call call = applied.call();
    return switch (call.function()) {
      case "cast", "min", "max" ->
          call.type(0).isNumber() ? NANOS_PER_SECOND : unit(call.argument(0));
      case "+", "-" -> Math.min(unit(call.argument(0)), unit(call.argument(1)));
      case "date_trunc" -> unit(call.argument(1));
      case "from_unixtime" -> NANOS_PER_SECOND;
      default -> 1;
    };
  }

  static long unitOf(long nanos) {
    long unit = NANOS_PER_SECOND;
    while (nanos % unit != 0) {
      unit /= 1000;
    }
    return unit;
  }

  /** The nanoseconds between two values of a DateTime or DateTime64 column. */
  static long step(StoredType stored) {
    boolean fractional = stored.name().family().equals("DateTime64");
    return BigDecimal.TEN.pow(9 - (fractional ? stored.name().number(0) : 0)).longValue();
  }

  /** A timestamp as an Int64 count of a unit that it is a multiple of. */
  static String ticks(Sql time, long unit) {
    Sql value = withoutCast(time);
    String family = StoredType.familyOf(value);
    if (value.type().equals(Type.DATE)) {
      // Nanoseconds could wrap; the conversion below reports that.
      if (unit > 1) {
        return "(toInt64(" + value.text() + ") * " + NANOS_PER_DAY / unit + ")";
      }
      return ticks(fromTicks(ticks(value, MILLI), MILLI), 1);
    }
    if (family.equals("DateTime") && unit == NANOS_PER_SECOND) {
      return "toInt64(" + value.text() + ")";
    }
    if (unit == NANOS_PER_SECOND) {
      return "intDiv(" + ticks(value, MILLI) + ", 1000)";
    }
    return family.equals("DateTime64")
        ? "toUnixTimestamp64" + suffix(unit) + "(" + value.text() + ")"
        : ticks(value.text(), unit);
  }

  private static String ticks(String time, long unit) {
    String exact = "toDateTime64(" + time + ", " + digits(unit) + ", 'UTC')";
    return "toUnixTimestamp64" + suffix(unit) + "(" + exact + ")";
  }

  static String fromTicks(String ticks, long unit) {
    // toDateTime64 would clamp a count of seconds.
    return unit == NANOS_PER_SECOND
        ? fromTicks("(" + ticks + " * 1000)", MILLI)
        : "fromUnixTimestamp64" + suffix(unit) + "(" + ticks + ", 'UTC')";
  }

  /** The date or timestamp that was cast to this timestamp, or else the timestamp itself. */
  static Sql withoutCast(Sql time) {
    return time instanceof Sql.Applied applied
            && applied.call().function().equals("cast")
            && !applied.call().type(0).isNumber()
            && time.type().isTimestamp()
        ? withoutCast(applied.call().argument(0))
        : time;
  }

  /** With the least precision that holds the value, since a higher one overflows after 2262. */
  static String literal(long nanos) {
    long unit = unitOf(nanos);
    String seconds = unit == NANOS_PER_SECOND ? dateTime(nanos / unit) : null;
    return seconds != null ? seconds : dateTime64(nanos / unit, unit);
  }

  /** A count of a date or time column's steps as a literal of its type, if that holds it. */
  static @Nullable String literal(StoredType stored, long steps) {
    return switch (stored.name().family()) {
      case "Date" ->
          steps < 0 || steps > LAST_DATE ? null : "toDate('" + LocalDate.ofEpochDay(steps) + "')";
      case "Date32" -> Literals.date(steps);
      case "DateTime" -> dateTime(steps);
      default -> {
        long unit = unitOf(step(stored));
        yield dateTime64(steps * (step(stored) / unit), unit);
      }
    };
  }

  private static @Nullable String dateTime(long seconds) {
    return seconds < 0 || seconds > LAST_DATE_TIME ? null : "toDateTime(" + seconds + ", 'UTC')";
  }

  private static String dateTime64(long ticks, long unit) {
    if (ticks < 0 || ticks > Long.MAX_VALUE / unit) {
      return fromTicks("toInt64(" + ticks + ")", unit);
    }
    String text = Timestamps.format(ticks * unit).replace('T', ' ');
    return "toDateTime64('" + text + "', " + digits(unit) + ", 'UTC')";
  }

  private static int digits(long unit) {
    return 9 - (int) Math.round(Math.log10((double) unit));
  }

  private static String suffix(long unit) {
    if (unit == MILLI) {
      return "Milli";
    }
    return unit == MICRO ? "Micro" : "Nano";
  }
}
