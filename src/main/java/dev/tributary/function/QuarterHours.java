package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds expressions of one timestamp column that keep their value through each quarter of an hour,
 * such as its day in some zone. A source that cannot compute them can still group by quarters.
 */
public final class QuarterHours {
  private static final long SECONDS = 900;
  private static final long NANOS = SECONDS * NANOS_PER_SECOND;
  private static final Pattern COARSE_SPECIFIER =
      Pattern.compile("%(-?[YGymdejVuwHIbBaApPFDxhznt%]|:z)");

  /** From here on, the clocks of the expression's zones keep to quarters. */
  private long since;

  private Expr.@Nullable Ref column;

  private QuarterHours() {}

  /** A coarser time to read in place of the expression's one column, if that changes nothing. */
  public static @Nullable Expr standInFor(Expr expression) {
    QuarterHours found = new QuarterHours();
    Expr time = found.isSteady(expression) ? found.column : null;
    if (time == null || expression.columns().cardinality() != 1) {
      return null;
    }
    Expr stride = new Expr.Constant(NANOS, Type.INTERVAL);
    Expr start = Calls.of("date_bin", time.type(), stride, time);
    Expr recent = Expr.predicate(">=", time, new Expr.Constant(found.since, time.type()));
    return Calls.of("case", time.type(), recent, start, time);
  }

  private boolean isSteady(Expr expression) {
    return expression instanceof Expr.Call call
        ? rounds(call) || call.arguments().stream().allMatch(this::isSteady)
        : expression instanceof Expr.Constant;
  }

  private boolean rounds(Expr.Call call) {
    return switch (call.function()) {
      case "date_trunc", "date_trunc_wallclock" ->
          Calls.constant(call, 0) instanceof String name
              && DateFunctions.unit(name).compareTo(TimeUnit.HOUR) >= 0
              && reads(call, 1, 2);
      case "date_bin", "date_bin_wallclock" ->
          (call.argument(0).type().equals(Type.MONTHS)
                  ? Calls.constant(call, 0) != null
                  : isWhole(call, 0))
              && (call.arguments().size() < 3 || isWhole(call, 2))
              && reads(call, 1, 3);
      case "date_part" ->
          Calls.constant(call, 0) instanceof String name
              && DatePart.of(name).compareTo(DatePart.HOUR) <= 0
              && isClock(call.argument(1));
      case "to_char" ->
          Calls.constant(call, 1) instanceof String format
              && !COARSE_SPECIFIER.matcher(format).replaceAll("").contains("%")
              && reads(call, 0, 2);
      case "cast", "to_date" -> call.type().equals(Type.DATE) && isClock(call.argument(0));
      default -> false;
    };
  }

  private static boolean isWhole(Expr.Call call, int argument) {
    return Calls.constant(call, argument) instanceof Long nanos && nanos % NANOS == 0;
  }

  /** Whether this is the column, perhaps moved by whole quarters. */
  private boolean isClock(Expr time) {
    if (!time.type().isTimestamp()) {
      return false;
    }
    if (time instanceof Expr.Ref ref) {
      column = ref;
      return true;
    }
    return time instanceof Expr.Call call
        && switch (call.function()) {
          case "cast", "to_local_time" -> isClock(call.argument(0));
          case "tz" -> reads(call, 0, 1);
          case "timezone" -> reads(call, 1, 0);
          default -> false;
        };
  }

  /** Takes the places of the call's time and of its zone, which it may lack. */
  private boolean reads(Expr.Call call, int time, int zone) {
    return isClock(call.argument(time))
        && (zone >= call.arguments().size()
            || (Calls.constant(call, zone) instanceof String name
                && keepsToQuarters(Zones.parse(name).getRules())));
  }

  /** Moves {@link #since} past the zone's odd years. */
  private boolean keepsToQuarters(ZoneRules rules) {
    List<ZoneOffsetTransition> changes = new ArrayList<>(rules.getTransitions());
    changes.removeIf(QuarterHours::isWhole);
    if (!changes.isEmpty()) {
      // Two days cover a clock's distance from UTC.
      long last = Math.max(0, changes.getLast().toEpochSecond()) * NANOS_PER_SECOND;
      since = Math.max(since, last + 2 * NANOS_PER_DAY);
    }
    return isWhole(rules.getOffset(Instant.ofEpochSecond(Long.MAX_VALUE / NANOS_PER_SECOND)))
        && rules.getTransitionRules().stream()
            .allMatch(rule -> isWhole(rule.createTransition(2000)));
  }

  private static boolean isWhole(ZoneOffsetTransition change) {
    return change.toEpochSecond() % SECONDS == 0
        && isWhole(change.getOffsetBefore())
        && isWhole(change.getOffsetAfter());
  }

  private static boolean isWhole(ZoneOffset offset) {
    return offset.getTotalSeconds() % SECONDS == 0;
  }
}
