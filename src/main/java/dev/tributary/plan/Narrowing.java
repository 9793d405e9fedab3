package dev.tributary.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Inlining;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/**
 * What one side of a join says about the rows of the other that can matter, and where in that other
 * side it can be applied.
 */
final class Narrowing {
  /** A large row matters only if {@code large comparison small} holds for some small row. */
  record Link(Expr large, String comparison, Expr small) {
    boolean isEquality() {
      return comparison.equals("=") || comparison.equals("not_distinct");
    }
  }

  private Narrowing() {}

  /** The links by which a join's input number {@code small} narrows the other. */
  static List<Link> links(Plan join, int small) {
    boolean leftIsSmall = small == 0;
    boolean allowed =
        !(join instanceof Plan.Join plain)
            ? leftIsSmall
            : switch (plain.kind()) {
              case INNER, SEMI -> true;
              case LEFT, ANTI, MARK -> leftIsSmall;
              case RIGHT -> !leftIsSmall;
              case FULL -> false;
            };
    // For a mark, a comparison that is NULL differs from one that is false.
    boolean mark = join instanceof Plan.Join plain && plain.kind() == Kind.MARK;
    return comparisons(join, small).stream()
        .filter(link -> allowed && (!mark || link.comparison().equals("not_distinct")))
        .filter(
            link -> !link.large().type().isNested() && !link.large().contains(Narrowing::mayFail))
        .toList();
  }

  /**
   * A join's comparisons of one side with the other, each expression over its own side's columns.
   */
  static List<Link> comparisons(Plan join, int small) {
    int width = join.inputs().getFirst().width();
    List<Link> links = new ArrayList<>();
    for (Expr condition : Expr.and(Plans.expressions(join)).conjuncts()) {
      if (condition instanceof Expr.Call call && call.function().matches("=|not_distinct|[<>]=?")) {
        for (int first = 0; first < 2; first++) {
          Expr left = call.argument(first);
          Expr right = call.argument(1 - first);
          if (sideOf(left, width) == 0 && sideOf(right, width) == 1) {
            boolean largeFirst = (first == 0) == (small == 1);
            String comparison =
                largeFirst
                    ? call.function()
                    : requireNonNullElse(Expr.mirrored(call.function()), call.function());
            Expr own = right.shift(-width);
            links.add(
                small == 1 ? new Link(left, comparison, own) : new Link(own, comparison, left));
          }
        }
      }
    }
    return links;
  }

  /** 0 or 1 for the one side that the expression reads; otherwise -1. */
  static int sideOf(Expr expression, int leftWidth) {
    var columns = expression.columns();
    if (columns.isEmpty()) {
      return -1;
    }
    return columns.length() <= leftWidth ? 0 : columns.nextSetBit(0) >= leftWidth ? 1 : -1;
  }

  /** Such a key might fail on a row that the query's own conditions would have dropped first. */
  private static boolean mayFail(Expr expression) {
    return expression.isCall("/")
        || expression.isCall("%")
        || (expression.isCall("cast")
            && ((Expr.Call) expression).argument(0).type().equals(Type.VARCHAR));
  }

  /**
   * Follows a value down to each scan that it comes from or is joined to, where dropping rows by
   * that value only drops rows with that value above.
   */
  static Plan atScans(Plan plan, Expr value, BiFunction<Plan.Scan, Expr, Plan> change) {
    return Inlining.staysSmall(List.of(value), plan) ? follow(plan, value, change) : plan;
  }

  private static Plan follow(Plan plan, Expr value, BiFunction<Plan.Scan, Expr, Plan> change) {
    if (value.columns().isEmpty() || value.contains(Narrowing::mayFail)) {
      return plan;
    }
    return switch (plan) {
      case Plan.Scan scan -> Placement.mayTell(scan) ? change.apply(scan, value) : scan;
      case Plan.Filter _, Plan.Sort _, Plan.Union _, Plan.Fetch _ ->
          Plans.mapInputs(plan, input -> follow(input, value, change));
      case Plan.Project project ->
          Plans.mapInputs(
              plan, input -> follow(input, Plans.inline(value, project.expressions()), change));
      case Plan.Aggregate aggregate when value.columns().length() <= aggregate.keys().size() ->
          Plans.mapInputs(
              plan, input -> follow(input, Plans.inline(value, aggregate.keys()), change));
      case Plan.Window window
          when value.columns().stream().allMatch(window.partition()::contains) ->
          Plans.mapInputs(plan, input -> follow(input, value, change));
      case Plan.Join join -> throughJoin(join, value, change);
      case Plan.AsofJoin join when sideOf(value, join.left().width()) == 0 ->
          Plans.withInputs(join, List.of(follow(join.left(), value, change), join.right()));
      default -> plan;
    };
  }

  /** The one side that the value reads, unless the join may make up NULL rows for it; else -1. */
  static int keptSideOf(Plan.Join join, Expr value) {
    int side = sideOf(value, join.left().width());
    boolean kept =
        side >= 0
            && (join.kind() == Kind.INNER
                || (join.kind() != Kind.FULL && (side == 1) == (join.kind() == Kind.RIGHT)));
    return kept ? side : -1;
  }

  private static Plan throughJoin(
      Plan.Join join, Expr value, BiFunction<Plan.Scan, Expr, Plan> change) {
    int side = keptSideOf(join, value);
    if (side < 0) {
      return join;
    }
    Expr own = side == 0 ? value : value.shift(-join.left().width());
    List<Plan> inputs = new ArrayList<>(join.inputs());
    inputs.set(side, follow(inputs.get(side), own, change));
    for (Link link : links(join, side)) {
      if (link.isEquality() && link.small().equals(own)) {
        inputs.set(1 - side, atScans(inputs.get(1 - side), link.large(), change));
      }
    }
    return Plans.withInputs(join, inputs);
  }
}
