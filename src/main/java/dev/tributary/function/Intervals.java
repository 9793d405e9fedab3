package dev.tributary.function;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * Intervals as text: {@code 90 minutes}, {@code 1.5h}, {@code 1 day 01:30:00}, {@code 1 year 2
 * months}.
 */
public final class Intervals {
  private static final int MAX_LENGTH = 200;

  /** A sign, then either a clock time or a number with its unit. */
  private static final Pattern PART =
      Pattern.compile(
          "[\\s,]*([+-]?)\\s*(?:(\\d+):([0-5]?\\d)(?::([0-5]?\\d(?:\\.\\d+)?))?|(\\d+\\.?\\d*|\\.\\d+)\\s*([A-Za-z]*))");

  private Intervals() {}

  /** The INTERVAL or MONTHS constant that a literal stands for. Fails with INVALID_SQL. */
  public static Expr.Constant literal(String text) {
    try {
      return read(text);
    } catch (QueryException e) {
      throw new QueryException(QueryException.Code.INVALID_SQL, e.getMessage(), e);
    }
  }

  /** The nanoseconds of an INTERVAL or the months of MONTHS. Fails with INVALID_VALUE. */
  public static long parse(String text, Type type) {
    Expr.Constant interval = read(text);
    long value = (Long) requireNonNull(interval.value());
    if (value != 0 && !interval.type().equals(type)) {
      throw invalid(
          text,
          type.equals(Type.MONTHS)
              ? "is not a number of months or years"
              : "has months or years, where an interval of fixed length is needed");
    }
    return value;
  }

  private static Expr.Constant read(String text) {
    String rest = text.strip();
    boolean ago = rest.endsWith(" ago");
    rest = ago ? rest.substring(0, rest.length() - 4).strip() : rest;
    BigDecimal nanos = BigDecimal.ZERO;
    BigDecimal months = BigDecimal.ZERO;
    boolean calendar = false;
    do {
      Matcher part = PART.matcher(rest);
      if (text.length() > MAX_LENGTH || !part.lookingAt()) {
        throw invalid(text, "is not written like '90 minutes', '1 day 2 hours' or '01:30:00'");
      }
      rest = rest.substring(part.end());
      boolean clock = part.group(5) == null;
      BigDecimal amount = clock ? clockSeconds(part) : new BigDecimal(part.group(5));
      amount = part.group(1).equals("-") != ago ? amount.negate() : amount;
      // As in PostgreSQL, a last number without a unit counts seconds.
      boolean seconds = clock || (part.group(6).isEmpty() && rest.isEmpty());
      TimeUnit unit = seconds ? TimeUnit.SECOND : TimeUnit.find(part.group(6));
      if (unit == null) {
        throw invalid(text, "has the unknown unit " + Errors.quote(part.group(6)));
      }
      calendar |= unit.months() > 0;
      nanos = nanos.add(amount.multiply(BigDecimal.valueOf(unit.nanos())));
      months = months.add(amount.multiply(BigDecimal.valueOf(unit.months())));
    } while (!rest.isEmpty());
    if (months.signum() != 0 && nanos.signum() != 0) {
      throw invalid(text, "mixes months or years with days or less; add them as two intervals");
    }
    try {
      return calendar && nanos.signum() == 0
          ? new Expr.Constant((long) months.intValueExact(), Type.MONTHS)
          : new Expr.Constant(Casts.toNanos(nanos, 1), Type.INTERVAL);
    } catch (ArithmeticException e) {
      String reason =
          calendar ? "is not a whole number of months in range" : "is longer than 292 years";
      throw Errors.invalidValue("The interval " + Errors.quote(text) + " " + reason, e);
    }
  }

  private static BigDecimal clockSeconds(Matcher part) {
    BigDecimal sixty = BigDecimal.valueOf(60);
    BigDecimal minutes =
        new BigDecimal(part.group(2)).multiply(sixty).add(new BigDecimal(part.group(3)));
    return minutes
        .multiply(sixty)
        .add(new BigDecimal(Objects.requireNonNullElse(part.group(4), "0")));
  }

  private static QueryException invalid(String text, String reason) {
    return Errors.invalidValue("The interval " + Errors.quote(text) + " " + reason);
  }

  /** Text that {@link #parse} reads back, such as {@code 1 days 2 hours 3 mins 4.5 secs}. */
  public static String format(long nanos) {
    StringJoiner text = new StringJoiner(" ");
    long rest = nanos;
    for (TimeUnit unit : List.of(TimeUnit.DAY, TimeUnit.HOUR, TimeUnit.MINUTE)) {
      if (rest / unit.nanos() != 0) {
        text.add(rest / unit.nanos() + " " + (unit == TimeUnit.MINUTE ? "min" : unit) + "s");
      }
      rest %= unit.nanos();
    }
    if (rest != 0 || nanos == 0) {
      text.add(BigDecimal.valueOf(rest, 9).stripTrailingZeros().toPlainString() + " secs");
    }
    return text.toString();
  }
}
