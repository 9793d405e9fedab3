package dev.tributary.source.csv;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.source.csv.Reading.Misfit;
import dev.tributary.source.csv.Reading.Spelling;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and times. A time without an offset is in UTC, and a year of two digits is read only
 * where the earliest year that it may stand for is given.
 */
final class DateCells {
  private static final String ISO = "0000-00-00T00:00:00Z";
  private static final int ISO_DATE = 10;
  private static final Pattern WRITTEN =
      Pattern.compile(
          """
          (?: (?:mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|fri|satur|sun)day) ,?\\x20 )?
          (?<first>\\d{1,4}|[a-z]{3,9}) (?:st|nd|rd|th|\\.(?=\\x20))? (?<mark>[-/.\\x20])
          (?<second>\\d\\d?|[a-z]{3,9}) (?:st|nd|rd|th|\\.(?=,?\\x20))? ,? \\k<mark>
          (?<third>\\d{1,4})
          (?: (?:T|,?\\x20) (?<hour>\\d\\d?) : (?<minute>\\d\\d)
              (?: : (?<seconds>\\d\\d) (?: [.,] (?<fraction>\\d{1,9}) )? )?
              (?: \\h? (?<half>[ap])m )?
              (?: \\x20? (?: Z | UTC | (?<offset>[-+]\\d\\d (?: :?\\d\\d )? ) ) )? )?
          """,
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

  private DateCells() {}

  static long readDate(String text, Spelling spelling, @Nullable Integer earliest) throws Misfit {
    if (text.indexOf(':') >= 0) {
      throw new Misfit();
    }
    return read(text, spelling, earliest).toLocalDate().toEpochDay();
  }

  static long readTimestamp(String text, Spelling spelling, @Nullable Integer earliest)
      throws Misfit {
    LocalDateTime time = read(text, spelling, earliest);
    try {
      return Timestamps.toNanos(time.toInstant(ZoneOffset.UTC));
    } catch (QueryException _) {
      throw new Misfit();
    }
  }

  /** Whether a text that is no date becomes one once its century is known. */
  static boolean lacksCentury(String text) {
    return Stream.of(Spelling.AMERICAN, Spelling.EUROPEAN)
        .anyMatch(spelling -> fits(text, spelling, 2000) && !fits(text, spelling, null));
  }

  private static boolean fits(String text, Spelling spelling, @Nullable Integer earliest) {
    try {
      read(text, spelling, earliest);
      return true;
    } catch (Misfit _) {
      return false;
    }
  }

  private static LocalDateTime read(String text, Spelling spelling, @Nullable Integer earliest)
      throws Misfit {
    try {
      if (isIso(text)) {
        LocalDate date =
            LocalDate.of(pair(text, 0) * 100 + pair(text, 2), pair(text, 5), pair(text, 8));
        return text.length() == ISO_DATE
            ? date.atStartOfDay()
            : date.atTime(pair(text, 11), pair(text, 14), pair(text, 17));
      }
      Matcher parts = WRITTEN.matcher(text);
      if (!parts.matches()) {
        throw new Misfit();
      }
      String offset = parts.group("offset");
      return date(parts, spelling, earliest)
          .atTime(time(parts))
          .minusSeconds(offset == null ? 0 : ZoneOffset.of(offset).getTotalSeconds());
    } catch (DateTimeException | NumberFormatException _) {
      throw new Misfit();
    }
  }

  /** The usual forms, which are read several times faster without the pattern. */
  private static boolean isIso(String text) {
    int length = text.length();
    boolean fits = length == ISO_DATE || length == ISO.length() || length == ISO.length() - 1;
    for (int i = 0; fits && i < length; i++) {
      char found = text.charAt(i);
      char wanted = ISO.charAt(i);
      fits =
          wanted == '0'
              ? found >= '0' && found <= '9'
              : found == wanted || (i == ISO_DATE && found == ' ');
    }
    return fits;
  }

  private static int pair(String text, int at) {
    return (text.charAt(at) - '0') * 10 + text.charAt(at + 1) - '0';
  }

  private static LocalDate date(Matcher parts, Spelling spelling, @Nullable Integer earliest)
      throws Misfit {
    String first = parts.group("first");
    String second = parts.group("second");
    String third = parts.group("third");
    if (first.length() == 4 && !isName(first)) {
      return LocalDate.of(number(first), month(second), number(third));
    }
    boolean named = isName(first) || isName(second);
    if (!named && spelling == Spelling.COMMON && number(first) != number(second)) {
      throw new Misfit();
    }
    int year = number(third);
    if (third.length() != 4) {
      // 1.2.10 is more likely a version.
      boolean usual =
          named || parts.group("mark").equals("/") || (first.length() == 2 && second.length() == 2);
      if (earliest == null || third.length() != 2 || !usual) {
        throw new Misfit();
      }
      year = earliest + Math.floorMod(year - earliest, 100);
    }
    return (named ? isName(first) : spelling == Spelling.AMERICAN)
        ? LocalDate.of(year, month(first), number(second))
        : LocalDate.of(year, month(second), number(first));
  }

  private static LocalTime time(Matcher parts) throws Misfit {
    int hour = number(parts.group("hour"));
    String half = parts.group("half");
    if (half != null) {
      if (hour > 12) {
        throw new Misfit();
      }
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    String fraction = parts.group("fraction");
    int nanos = fraction == null ? 0 : number(fraction + "0".repeat(9 - fraction.length()));
    return LocalTime.of(hour, number(parts.group("minute")), number(parts.group("seconds")), nanos);
  }

  private static int month(String text) {
    for (Month month : Month.values()) {
      if (isName(text) && month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
        return month.getValue();
      }
    }
    return number(text);
  }

  private static boolean isName(String text) {
    return text.charAt(0) > '9';
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
