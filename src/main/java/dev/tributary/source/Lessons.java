package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What recent runs showed about each form of plan, whatever its values. A lesson is a guess that
 * may affect only speed, so a form is known by its hash alone. Safe on any thread.
 */
public final class Lessons<T> {
  private static final int MAX_FORMS = 1024;

  /** Data changes, so after this long all is learnt afresh. */
  private static final Duration LIFE = Duration.ofMinutes(10);

  private final Map<Integer, T> byForm = new ConcurrentHashMap<>();
  private volatile long since = System.nanoTime();

  public @Nullable T about(Plan plan) {
    Map<Integer, T> known = current();
    return known.isEmpty() ? null : known.get(form(plan).hashCode());
  }

  /** {@code change} is given the lesson so far, if there is one. */
  public void learn(Plan plan, Function<@Nullable T, T> change) {
    current().compute(form(plan).hashCode(), (_, known) -> change.apply(known));
  }

  private Map<Integer, T> current() {
    if (byForm.size() > MAX_FORMS || System.nanoTime() - since > LIFE.toNanos()) {
      since = System.nanoTime();
      byForm.clear();
    }
    return byForm;
  }

  private static Plan form(Plan plan) {
    return switch (plan) {
      case Plan.Fetch fetch -> form(fetch.input());
      case Plan.Values _, Plan.Scan(HeldTable _, _) -> new Plan.Values(plan.types(), List.of());
      case Plan.Limit _ -> Plans.mapInputs(plan, Lessons::form);
      default ->
          Plans.mapExpressions(
              Plans.mapInputs(plan, Lessons::form), whole -> whole.rewrite(Lessons::blank));
    };
  }

  private static Expr blank(Expr part) {
    return switch (part) {
      case Expr.Constant _ -> new Expr.Constant(null, part.type());
      case Expr.Call list when list.isCall("in") ->
          new Expr.Call("in", list.arguments().stream().distinct().toList(), list.type());
      default -> part;
    };
  }
}
