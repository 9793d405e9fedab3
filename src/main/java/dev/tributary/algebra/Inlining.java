package dev.tributary.algebra;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Bounds the rewrites that replace a column by the expression behind it. Each of some nested {@code
 * y + y} projections would double the result.
 */
public final class Inlining {
  private static final double MAX_READS = 10_000;

  private Inlining() {}

  /** Whether these stay small, however far they are inlined into the plan that they read. */
  public static boolean staysSmall(List<Expr> expressions, Plan input) {
    List<Double> columns = reads(input);
    return expressions.stream().allMatch(expression -> reads(expression, columns) <= MAX_READS);
  }

  public static boolean staysSmall(Plan.Project project) {
    return staysSmall(project.expressions(), project.input());
  }

  /** For each column, how many stored or aggregated values it reads once it is fully inlined. */
  private static List<Double> reads(Plan plan) {
    List<Double> below = new ArrayList<>();
    for (Plan input : plan.inputs()) {
      List<Double> own = reads(input);
      for (int i = 0; i < own.size(); i++) {
        if (plan instanceof Plan.Union && i < below.size()) {
          below.set(i, Math.max(below.get(i), own.get(i)));
        } else {
          below.add(own.get(i));
        }
      }
    }
    List<Double> known =
        switch (plan) {
          case Plan.Project p -> p.expressions().stream().map(e -> reads(e, below)).toList();
          case Plan.Aggregate p -> p.keys().stream().map(e -> reads(e, below)).toList();
          default -> below;
        };
    int width = plan.width();
    return Plans.concat(known, Collections.nCopies(width, 1.0)).subList(0, width);
  }

  private static double reads(Expr expression, List<Double> columns) {
    return switch (expression) {
      case Expr.Ref ref -> Math.max(1, columns.get(ref.index()));
      case Expr.Call call -> call.arguments().stream().mapToDouble(a -> reads(a, columns)).sum();
      case Expr.Constant _, Expr.Parameter _ -> 0;
    };
  }
}
