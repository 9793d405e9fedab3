package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * For each form of top-N, whatever its constants, the worst last key of its recent results. These
 * are guesses that affect only speed, so forms may share a slot and updates may be lost.
 */
final class Thresholds {
  private static final int SLOTS = 1024;

  /** A threshold only ever loosens, so after this long it is learnt afresh. */
  private static final Duration LIFE = Duration.ofMinutes(10);

  private final AtomicReferenceArray<@Nullable Known> slots = new AtomicReferenceArray<>(SLOTS);

  /**
   * @param value null if a result was short, or ended in NULL
   * @param held whether the latest result lay within the value that was known before it
   */
  private record Known(int form, long since, @Nullable Double value, boolean held) {}

  static int formOf(Plan plan) {
    return withoutConstants(plan).hashCode();
  }

  private static Plan withoutConstants(Plan plan) {
    Plan own = Plans.mapInputs(plan, Thresholds::withoutConstants);
    return plan instanceof Plan.Limit
        ? own
        : Plans.mapExpressions(own, expression -> expression.rewrite(Thresholds::blank));
  }

  private static Expr blank(Expr part) {
    return part instanceof Expr.Constant ? new Expr.Constant(null, part.type()) : part;
  }

  /** None unless it held last time, so one-off queries and paging by the key waste no attempt. */
  @Nullable Double of(int form) {
    Known known = known(form);
    return known != null && known.held ? known.value : null;
  }

  void learn(int form, @Nullable Double last, boolean descending) {
    Known known = known(form);
    Known next;
    if (known == null) {
      next = new Known(form, System.nanoTime(), last, false);
    } else if (known.value == null || last == null) {
      next = new Known(form, known.since, null, false);
    } else {
      boolean held = (descending ? last.compareTo(known.value) : known.value.compareTo(last)) >= 0;
      next = new Known(form, known.since, held ? known.value : last, held);
    }
    slots.set(Math.floorMod(form, SLOTS), next);
  }

  private @Nullable Known known(int form) {
    Known known = slots.get(Math.floorMod(form, SLOTS));
    return known != null && known.form == form && System.nanoTime() - known.since < LIFE.toNanos()
        ? known
        : null;
  }
}
