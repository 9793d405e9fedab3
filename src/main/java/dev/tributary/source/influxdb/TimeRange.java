package dev.tributary.source.influxdb;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The instants from {@code first} to {@code last}, both included; none if they are out of order.
 */
public record TimeRange(long first, long last) {
  public static final TimeRange ALL = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
  private static final TimeRange NONE = new TimeRange(Long.MAX_VALUE, Long.MIN_VALUE);

  /** The shortest span that a server can give its files. */
  private static final long MINUTE = 60 * Timestamps.NANOS_PER_SECOND;

  /** What Core's default limit admits, less a file at each end. */
  private static final long FIRST_STEP = 430 * 10 * MINUTE;

  /** Exactly the instants that meet a comparison of {@code time} with a constant, if it is one. */
  public static @Nullable TimeRange exactly(Expr condition, Expr time) {
    if (!(condition instanceof Expr.Call call) || call.arguments().size() != 2) {
      return null;
    }
    boolean timeFirst = isColumn(call.argument(0), time);
    if (!isColumn(call.argument(timeFirst ? 0 : 1), time)
        || !(call.argument(timeFirst ? 1 : 0) instanceof Expr.Constant(Long instant, _))) {
      return null;
    }
    String operator = call.function();
    boolean upper = operator.startsWith("<") == timeFirst;
    return switch (operator) {
      case "=" -> new TimeRange(instant, instant);
      case "<=", ">=" ->
          upper ? new TimeRange(ALL.first, instant) : new TimeRange(instant, ALL.last);
      case "<", ">" -> {
        if (instant == (upper ? ALL.first : ALL.last)) {
          yield NONE;
        }
        yield upper ? new TimeRange(ALL.first, instant - 1) : new TimeRange(instant + 1, ALL.last);
      }
      default -> null;
    };
  }

  /** A range outside which the condition is never true. */
  static TimeRange around(Expr condition, Expr time) {
    if (!(condition instanceof Expr.Call call)) {
      return ALL;
    }
    List<Expr> arguments = call.arguments();
    return switch (call.function()) {
      case "and" -> arguments.stream().map(a -> around(a, time)).reduce(ALL, TimeRange::intersect);
      case "or" -> arguments.stream().map(a -> around(a, time)).reduce(NONE, TimeRange::span);
      case "in" ->
          arguments.stream()
              .skip(1)
              .map(member -> around(Expr.predicate("=", call.argument(0), member), time))
              .reduce(NONE, TimeRange::span);
      default -> Objects.requireNonNullElse(exactly(call, time), ALL);
    };
  }

  static boolean isColumn(Expr value, Expr time) {
    return value.equals(time)
        || (value instanceof Expr.Call cast
            && cast.isCall("cast")
            && cast.type().isTimestamp()
            && isColumn(cast.argument(0), time));
  }

  public TimeRange intersect(TimeRange other) {
    TimeRange both = new TimeRange(Math.max(first, other.first), Math.min(last, other.last));
    return both.first > both.last ? NONE : both;
  }

  private TimeRange span(TimeRange other) {
    return new TimeRange(Math.min(first, other.first), Math.max(last, other.last));
  }

  /**
   * The range in the only form by which Core picks files. It refuses bounds that are out of order.
   */
  List<Expr> conditions(Expr time) {
    if (first > last) {
      return List.of(Expr.FALSE);
    }
    List<Expr> bounds = new ArrayList<>();
    if (first != ALL.first) {
      bounds.add(Expr.predicate(">=", time, new Expr.Constant(first, time.type())));
    }
    if (last != ALL.last) {
      bounds.add(Expr.predicate("<", time, new Expr.Constant(last + 1, time.type())));
    }
    return bounds;
  }

  /**
   * The earlier and the later part, cut on a whole minute; nothing if there is no such place. Data
   * mostly ends now, so an open range is cut there and then in growing steps into the past.
   */
  List<TimeRange> halves(long now) {
    long middle = (first >> 1) + (last >> 1);
    if (first < now && last == ALL.last) {
      middle = now + MINUTE;
    } else if (first == ALL.first) {
      double end = Math.min(last, now);
      middle = Math.max(middle, (long) (end - Math.max(FIRST_STEP, 2 * (now - end))));
    }
    long earliest = Math.floorDiv(first, MINUTE) + 1;
    long latest = Math.floorDiv(last, MINUTE);
    if (earliest > latest) {
      return List.of();
    }
    long cut = Math.clamp(Math.floorDiv(middle, MINUTE), earliest, latest) * MINUTE;
    return List.of(new TimeRange(first, cut - 1), new TimeRange(cut, last));
  }
}
