package dev.tributary.function;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A format in the notation of {@code strftime}, such as {@code %Y-%m-%d %H:%M}, in English. */
final class TimeFormat {
  private static final int MAX_LENGTH = 1000;
  private static final Map<String, String> COMPOSITES =
      Map.of(
          "F",
          "%Y-%m-%d",
          "T",
          "%H:%M:%S",
          "X",
          "%H:%M:%S",
          "R",
          "%H:%M",
          "D",
          "%m/%d/%y",
          "x",
          "%m/%d/%y",
          "r",
          "%I:%M:%S %p",
          "c",
          "%a %b %e %H:%M:%S %Y",
          "+",
          "%Y-%m-%dT%H:%M:%S%.f%:z",
          "h",
          "%b");
  private static final List<String> MONTHS =
      List.of(
          "January",
          "February",
          "March",
          "April",
          "May",
          "June",
          "July",
          "August",
          "September",
          "October",
          "November",
          "December");
  private static final List<String> DAYS =
      List.of("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday");

  private final String format;
  private final boolean reading;
  private final int fractionDigits;
  private final DateTimeFormatterBuilder builder =
      new DateTimeFormatterBuilder().parseCaseInsensitive();
  private final DateTimeFormatter formatter;

  private TimeFormat(String format, boolean reading, int fractionDigits) {
    if (format.length() > MAX_LENGTH) {
      throw Errors.invalidValue("The format " + Errors.quote(format) + " is too long");
    }
    this.format = format;
    this.reading = reading;
    this.fractionDigits = fractionDigits;
    append(format);
    this.formatter = builder.toFormatter(Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
  }

  static TimeFormat forReading(String format) {
    return new TimeFormat(format, true, 0);
  }

  /** {@code %.f} writes 0, 3, 6 or 9 digits, and each of those takes a formatter of its own. */
  static Function<ZonedDateTime, String> writer(String format) {
    List<DateTimeFormatter> formatters =
        IntStream.of(0, 3, 6, 9)
            .mapToObj(digits -> new TimeFormat(format, false, digits).formatter)
            .toList();
    return time -> {
      int groups = 3;
      for (int rest = time.getNano(); groups > 0 && rest % 1000 == 0; rest /= 1000) {
        groups--;
      }
      return formatters.get(groups).format(time);
    };
  }

  /**
   * The instant, or null if the text is not in this format. No time is midnight, and no offset UTC.
   */
  @Nullable Instant read(String text) {
    try {
      TemporalAccessor fields = formatter.parse(text);
      if (fields.isSupported(ChronoField.INSTANT_SECONDS)) {
        return Instant.ofEpochSecond(
            fields.getLong(ChronoField.INSTANT_SECONDS), field(fields, ChronoField.NANO_OF_SECOND));
      }
      if (!fields.isSupported(ChronoField.NANO_OF_DAY)
          && Stream.of(ChronoField.values())
              .anyMatch(f -> f.isTimeBased() && fields.isSupported(f))) {
        return null;
      }
      return LocalDate.from(fields)
          .atStartOfDay(ZoneOffset.UTC)
          .toInstant()
          .plusNanos(field(fields, ChronoField.NANO_OF_DAY))
          .minusSeconds(field(fields, ChronoField.OFFSET_SECONDS));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static long field(TemporalAccessor fields, ChronoField field) {
    return fields.isSupported(field) ? fields.getLong(field) : 0;
  }

  private void append(String pattern) {
    for (int i = 0; i < pattern.length(); i++) {
      if (pattern.charAt(i) != '%') {
        builder.appendLiteral(pattern.charAt(i));
        continue;
      }
      int start = ++i;
      while (i < pattern.length() && "-.:369".indexOf(pattern.charAt(i)) >= 0) {
        i++;
      }
      appendSpecifier(pattern.substring(start, Math.min(i + 1, pattern.length())));
    }
  }

  private void appendSpecifier(String specifier) {
    boolean padded = !specifier.startsWith("-");
    String code = padded ? specifier : specifier.substring(1);
    switch (code) {
      case "Y" ->
          builder.appendValue(
              ChronoField.YEAR,
              4,
              reading ? 4 : 10,
              reading ? SignStyle.NOT_NEGATIVE : SignStyle.EXCEEDS_PAD);
      case "G" -> builder.appendValue(IsoFields.WEEK_BASED_YEAR, 4);
      case "y" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1970);
      case "m" -> number(ChronoField.MONTH_OF_YEAR, padded);
      case "d" -> number(ChronoField.DAY_OF_MONTH, padded);
      case "e" ->
          builder.parseLenient().padNext(2).appendValue(ChronoField.DAY_OF_MONTH).parseStrict();
      case "j" -> number(ChronoField.DAY_OF_YEAR, padded);
      case "V" -> builder.appendValue(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2);
      case "u" -> number(ChronoField.DAY_OF_WEEK, padded);
      case "w" -> names(ChronoField.DAY_OF_WEEK, List.of("1", "2", "3", "4", "5", "6", "0"), false);
      case "H" -> number(ChronoField.HOUR_OF_DAY, padded);
      case "I" -> number(ChronoField.CLOCK_HOUR_OF_AMPM, padded);
      case "M" -> number(ChronoField.MINUTE_OF_HOUR, padded);
      case "S" -> number(ChronoField.SECOND_OF_MINUTE, padded);
      case "s" -> builder.appendValue(ChronoField.INSTANT_SECONDS);
      case "b", "B" -> names(ChronoField.MONTH_OF_YEAR, MONTHS, code.equals("b"));
      case "a", "A" -> names(ChronoField.DAY_OF_WEEK, DAYS, code.equals("a"));
      case "p" -> names(ChronoField.AMPM_OF_DAY, List.of("AM", "PM"), false);
      case "P" -> names(ChronoField.AMPM_OF_DAY, List.of("am", "pm"), false);
      case "f" -> builder.appendFraction(ChronoField.NANO_OF_SECOND, reading ? 1 : 9, 9, false);
      case ".f" -> builder.appendFraction(ChronoField.NANO_OF_SECOND, fractionDigits, 9, true);
      case "3f", "6f", "9f", ".3f", ".6f", ".9f" -> {
        int digits = code.charAt(code.length() - 2) - '0';
        builder.appendFraction(ChronoField.NANO_OF_SECOND, digits, digits, code.startsWith("."));
      }
      case "z", ":z" -> {
        boolean colon = code.startsWith(":");
        if (reading) {
          builder.appendPattern("[XXX][X]");
        } else {
          builder.appendOffset(colon ? "+HH:MM" : "+HHMM", colon ? "+00:00" : "+0000");
        }
      }
      case "%" -> builder.appendLiteral('%');
      case "n" -> builder.appendLiteral('\n');
      case "t" -> builder.appendLiteral('\t');
      default -> {
        String composite = COMPOSITES.get(code);
        if (composite == null) {
          throw Errors.invalidValue(
              "The format "
                  + Errors.quote(format)
                  + " has the unsupported specifier %"
                  + specifier);
        }
        append(composite);
      }
    }
  }

  private void number(ChronoField field, boolean padded) {
    int digits = Long.toString(field.range().getMaximum()).length();
    builder.appendValue(field, padded && !reading ? digits : 1, digits, SignStyle.NOT_NEGATIVE);
  }

  private void names(ChronoField field, List<String> names, boolean abbreviated) {
    Map<Long, String> byValue = new HashMap<>();
    for (String name : names) {
      byValue.put(
          field.range().getMinimum() + byValue.size(), abbreviated ? name.substring(0, 3) : name);
    }
    builder.appendText(field, byValue);
  }
}
