package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;
import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions.Role;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/** Functions of dates and timestamps. They work in UTC, unless {@link Zones} finds a zone. */
final class DateFunctions {
  private DateFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "date_bin",
                "interval, timestamp, timestamp? -> timestamp; months, timestamp, timestamp? -> timestamp",
                "The start of the bin that holds the timestamp, counting bins from an origin (1970-01-01).",
                row ->
                    row.type(0).equals(Type.MONTHS)
                        ? Bins.months(row.integer(0), row.integer(1), row.integer(2, 0))
                        : Bins.fixed(row.integer(0), row.integer(1), row.integer(2, 0)))
            .refined(DateFunctions::checkStride),
        scalar(
                "date_trunc datetrunc",
                "text, timestamp -> timestamp; text, timestamp, text -> timestamp",
                "The start of the `'year'`, `'quarter'`, `'month'`, `'week'` (Monday), `'day'`, `'hour'` and so on, in a zone (UTC).",
                row ->
                    Bins.truncate(row.compiled(row.text(0), DateFunctions::unit), row.integer(1)))
            .refined(DateFunctions::typeTruncation),
        scalar(
                "date_part datepart extract",
                "text, timestamp -> bigint; text, date -> bigint; text, interval -> bigint; text, months -> bigint",
                "`EXTRACT(part FROM t)`: a unit, `'doy'`, `'dow'` (Sunday is 0), `'isodow'`, `'isoyear'`, or `'epoch'` (a double). An interval is normalised first, so 90 minutes have the minute 30.",
                row -> {
                  Number part =
                      row.compiled(row.text(0), DatePart::of).extract(row.integer(1), row.type(1));
                  return row.resultType().isFloat() ? (Object) part.doubleValue() : part;
                })
            .refined(DateFunctions::typePart),
        toTimestamp("to_timestamp", TimeUnit.SECOND, TimeUnit.NANOSECOND),
        toTimestamp("to_timestamp_seconds", TimeUnit.SECOND, TimeUnit.SECOND),
        toTimestamp("to_timestamp_millis", TimeUnit.MILLISECOND, TimeUnit.MILLISECOND),
        toTimestamp("to_timestamp_micros", TimeUnit.MICROSECOND, TimeUnit.MICROSECOND),
        toTimestamp("to_timestamp_nanos", TimeUnit.NANOSECOND, TimeUnit.NANOSECOND),
        scalar(
            "from_unixtime",
            "bigint -> timestamp",
            "The timestamp so many seconds after 1970.",
            row -> Casts.toNanos(row.value(0), NANOS_PER_SECOND)),
        scalar(
            "to_unixtime",
            "timestamp -> bigint",
            "The whole seconds since 1970.",
            row -> Math.floorDiv(row.integer(0), NANOS_PER_SECOND)),
        scalar(
                "to_date",
                "text, text?... -> date; date -> date; timestamp -> date; bigint -> date",
                "A date from text in ISO 8601 or the first `strftime` format that fits, or from days since 1970.",
                row ->
                    row.count() == 1
                        ? Casts.cast(row.value(0), row.type(0), Type.DATE)
                        : (Object) Math.floorDiv(read(row).getEpochSecond(), 86_400))
            .refined(
                call -> checkFormats(Calls.withArgument(call, 0, Zones.onClock(call.argument(0))))),
        scalar(
            "make_date",
            "bigint, bigint, bigint -> date",
            "The date of a year, month and day.",
            row -> makeDate(row.integer(0), row.integer(1), row.integer(2))),
        scalar(
                "to_char date_format",
                "timestamp, text, text? -> text; date, text -> text",
                "Text in a `strftime` format such as `'%Y-%m-%d %H:%M'`, in a zone (UTC).",
                DateFunctions::write)
            .refined(DateFunctions::typeWriting));
  }

  static TimeUnit unit(String spelling) {
    TimeUnit unit = TimeUnit.find(spelling);
    if (unit == null) {
      throw Errors.invalidValue(
          Errors.quote(spelling) + " is not one of the units " + List.of(TimeUnit.values()));
    }
    return unit;
  }

  static Expr.Call checkStride(Expr.Call call) {
    if (Calls.constant(call, 0) instanceof Long stride) {
      Bins.checkStride(stride);
    }
    return call;
  }

  /** With a zone it becomes another function, so that no connector takes it for the plain one. */
  private static Expr.Call typeTruncation(Expr.Call call) {
    Expr unit =
        Calls.constant(call, 0) instanceof String name
            ? Expr.of(unit(name).toString())
            : call.argument(0);
    Expr time = call.argument(1);
    Expr zone = call.arguments().size() > 2 ? call.argument(2) : Zones.of(time);
    return zone == null
        ? Calls.withArgument(call, 0, unit)
        : Functions.definition("date_trunc_wallclock", Role.SCALAR)
            .resolve(List.of(unit, time, zone));
  }

  /** A part that is not yet known may be the epoch, so it gives a DOUBLE. */
  private static Expr.Call typePart(Expr.Call call) {
    Expr time = call.argument(1);
    if (!(Calls.constant(call, 0) instanceof String name)) {
      if (Zones.of(time) != null) {
        throw Errors.invalidSql("with a time zone, the part must be a constant");
      }
      return Calls.typed(call, Type.DOUBLE);
    }
    DatePart part = DatePart.of(name);
    boolean epoch = part.extract(0, time.type()) instanceof Double;
    return Calls.of(
        call.function(),
        epoch ? Type.DOUBLE : Type.BIGINT,
        Expr.of(part.toString()),
        epoch ? time : Zones.onClock(time));
  }

  private static Definition toTimestamp(String name, TimeUnit counted, TimeUnit precision) {
    return scalar(
            name,
            "text, text?... -> timestamp; number -> timestamp; timestamp -> timestamp",
            "A timestamp to the "
                + precision
                + ", from "
                + counted
                + "s since 1970, or from text in ISO 8601 or the first `strftime` format that fits.",
            row -> {
              long nanos;
              if (row.type(0).isNumber()) {
                nanos = Casts.toNanos(row.value(0), counted.nanos());
              } else {
                nanos = row.type(0).isTimestamp() ? row.integer(0) : Timestamps.toNanos(read(row));
              }
              return Bins.truncate(precision, nanos);
            })
        .refined(DateFunctions::checkFormats);
  }

  private static Expr.Call checkFormats(Expr.Call call) {
    for (int i = 1; i < call.arguments().size(); i++) {
      if (Calls.constant(call, i) instanceof String format) {
        TimeFormat.forReading(format);
      }
    }
    return call;
  }

  private static Instant read(Row row) {
    String text = row.text(0);
    if (row.count() == 1) {
      return Timestamps.parseInstant(text);
    }
    List<String> formats = IntStream.range(1, row.count()).mapToObj(row::text).toList();
    for (TimeFormat format :
        row.compiled(formats, all -> all.stream().map(TimeFormat::forReading).toList())) {
      Instant instant = format.read(text);
      if (instant != null) {
        return instant;
      }
    }
    throw Errors.invalidValue(
        Errors.quote(text)
            + " is not a date or time in the format "
            + Errors.quote(String.join("' or '", formats)));
  }

  private static long makeDate(long year, long month, long day) {
    try {
      return Casts.checkDate(
          LocalDate.of(Math.toIntExact(year), Math.toIntExact(month), Math.toIntExact(day))
              .toEpochDay());
    } catch (DateTimeException | ArithmeticException e) {
      throw Errors.invalidValue(
          "There is no date with year " + year + ", month " + month + " and day " + day, e);
    }
  }

  private static Expr.Call typeWriting(Expr.Call call) {
    Expr zone = call.arguments().size() > 2 ? null : Zones.of(call.argument(0));
    Expr.Call zoned =
        zone == null
            ? call
            : Calls.of(call.function(), call.type(), call.argument(0), call.argument(1), zone);
    return Calls.checking(2, Zones::parse)
        .apply(Calls.checking(1, TimeFormat::writer).apply(zoned));
  }

  private static String write(Row row) {
    Instant instant =
        row.type(0).isTimestamp()
            ? Timestamps.toInstant(row.integer(0))
            : Instant.EPOCH.plus(row.integer(0), ChronoUnit.DAYS);
    return row.compiled(row.text(1), TimeFormat::writer)
        .apply(instant.atZone(Zones.parse(row.text(2, "UTC"))));
  }
}
