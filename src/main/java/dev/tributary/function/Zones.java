package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;
import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Time zones. No type carries one, so a function that follows the local clock finds the zone in the
 * expression that it is given: a call of {@code tz}, or one that passes its zone on.
 */
final class Zones {
  private Zones() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "timezone",
                "text, timestamp -> timestamp",
                "`t AT TIME ZONE z`: the zone's clock time for a TIMESTAMPTZ, and the instant of that clock time for a TIMESTAMP.",
                Zones::convert)
            .refined(call -> typeConversion(Calls.checking(0, Zones::parse).apply(call))),
        scalar(
                "tz",
                "timestamp, text? -> timestamptz",
                "The same instant, which date functions read on the zone's clock (UTC).",
                row -> {
                  zone(row, 1);
                  return row.value(0);
                })
            .refined(Calls.checking(1, Zones::parse)),
        scalar(
                "to_local_time",
                "timestamp -> timestamp",
                "The clock time of `tz(t, zone)`.",
                row -> row.value(0))
            .refined(call -> Calls.of(call.function(), Type.TIMESTAMP, onClock(call.argument(0)))),
        scalar(
                "date_bin_wallclock",
                "interval, timestamp, timestamp?, text? -> timestamp",
                "`date_bin` on the clock of `tz(t, zone)` or of the last argument. The origin is a clock time.",
                row ->
                    binOnClock(
                        row.integer(1),
                        zone(row, 3),
                        row.integer(0),
                        clock -> Bins.fixed(row.integer(0), clock, row.integer(2, 0))))
            .refined(Zones::typeBin),
        scalar(
                "date_trunc_wallclock",
                "text, timestamp, text -> timestamp",
                "`date_trunc` on a zone's clock, which is what it means for `tz(t, zone)`.",
                row -> {
                  TimeUnit unit = DateFunctions.unit(row.text(0));
                  long width = unit.months() > 0 ? Long.MAX_VALUE : unit.nanos();
                  return binOnClock(
                      row.integer(1), zone(row, 2), width, clock -> Bins.truncate(unit, clock));
                })
            .refined(
                call ->
                    Calls.checking(2, Zones::parse)
                        .apply(Calls.checking(0, DateFunctions::unit).apply(call))));
  }

  static ZoneId parse(String name) {
    try {
      return ZoneId.of(name.equalsIgnoreCase("utc") ? "UTC" : name);
    } catch (DateTimeException e) {
      throw Errors.invalidValue(
          Errors.quote(name) + " is not a time zone such as 'Europe/Paris' or '+05:30'", e);
    }
  }

  private static ZoneId zone(Row row, int index) {
    return row.compiled(row.text(index, "UTC"), Zones::parse);
  }

  /** The zone that {@code tz} attached to this timestamp, if any. */
  static @Nullable Expr of(Expr timestamp) {
    if (!(timestamp instanceof Expr.Call call) || !call.type().isTimestamp()) {
      return null;
    }
    return switch (call.function()) {
      case "tz" -> call.arguments().size() > 1 ? call.argument(1) : null;
      case "date_trunc_wallclock", "date_bin_wallclock" -> call.arguments().getLast();
      case "date_bin" -> of(call.argument(1));
      case "+", "-", "nullif" -> of(call.argument(0));
      case "coalesce", "case", "greatest", "least" ->
          call.arguments().stream()
              .map(Zones::of)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      default -> null;
    };
  }

  /** The clock time in the attached zone; a value without one is left as it is. */
  static Expr onClock(Expr timestamp) {
    Expr zone = of(timestamp);
    return zone == null
        ? timestamp
        : Calls.of("timezone", Type.TIMESTAMP, zone, timestamp.castTo(Type.TIMESTAMPTZ));
  }

  private static Expr.Call typeConversion(Expr.Call call) {
    return Calls.typed(
        call, call.argument(1).type().equals(Type.TIMESTAMP) ? Type.TIMESTAMPTZ : Type.TIMESTAMP);
  }

  /** Always gives all four arguments. */
  private static Expr.Call typeBin(Expr.Call call) {
    DateFunctions.checkStride(call);
    int count = call.arguments().size();
    Expr origin = count > 2 ? call.argument(2) : new Expr.Constant(0L, Type.TIMESTAMP);
    if (of(origin) != null) {
      throw Errors.invalidSql("the origin is a clock time, and has no zone");
    }
    Expr zone =
        count > 3
            ? call.argument(3)
            : Objects.requireNonNullElse(of(call.argument(1)), Expr.of("UTC"));
    return Calls.checking(3, Zones::parse)
        .apply(
            Calls.of(
                call.function(), call.type(), call.argument(0), call.argument(1), origin, zone));
  }

  /** A clock time that occurs twice is the later instant, as in PostgreSQL. */
  private static long convert(Row row) {
    ZoneId zone = zone(row, 0);
    if (row.resultType().equals(Type.TIMESTAMP)) {
      return clock(row.integer(1), zone);
    }
    return Timestamps.toNanos(
        local(row.integer(1)).atZone(zone).withLaterOffsetAtOverlap().toInstant());
  }

  /**
   * A start that the clock skips moves later by the gap. One that occurs twice makes two bins if
   * they fit into the repeated time, and otherwise one that starts at the earlier instant.
   */
  private static long binOnClock(long instant, ZoneId zone, long width, LongUnaryOperator bin) {
    LocalDateTime start = local(bin.applyAsLong(clock(instant, zone)));
    ZoneOffsetTransition change = zone.getRules().getTransition(start);
    boolean fits = change != null && width <= change.getDuration().abs().toNanos();
    ZonedDateTime zoned = ZonedDateTime.ofLocal(start, zone, fits ? offset(instant, zone) : null);
    return Timestamps.toNanos(zoned.toInstant());
  }

  private static ZoneOffset offset(long instant, ZoneId zone) {
    return zone.getRules().getOffset(Timestamps.toInstant(instant));
  }

  private static long clock(long instant, ZoneId zone) {
    return Math.addExact(instant, offset(instant, zone).getTotalSeconds() * NANOS_PER_SECOND);
  }

  private static LocalDateTime local(long clock) {
    return Timestamps.toDateTime(clock).toLocalDateTime();
  }
}
