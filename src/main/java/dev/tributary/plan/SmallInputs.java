package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceTable;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Picks the parts of a placed plan that are worth fetching first: a join's small side whose keys a
 * source can use on the large one, and a small part that occurs twice.
 */
final class SmallInputs {
  private static final double MAX_ROWS = 500_000;

  /** How many times larger a table must be for keys to be worth waiting for. */
  private static final double MIN_RATIO = 2;

  private static final double MIN_RATIO_FOR_MANY_KEYS = 10;

  /** Keys are few up to one for so many of the table's rows, within the two bounds below. */
  private static final double ROWS_PER_KEY = 100;

  private static final double ALWAYS_FEW = 1000;
  private static final double NEVER_FEW = 20_000;

  private final Placement placement;
  private final Arrivals arrivals;
  private final Map<Plan, Integer> occurrences = new HashMap<>();
  private final Set<Plan> parts = new LinkedHashSet<>();

  /** Parts whose keys stand in for those of a side that holds them, which is not waited for. */
  private final Set<Plan> standIns = new HashSet<>();

  private final Set<SourceTable> stoodIn;

  /** {@code stoodIn} has the tables that earlier rounds made of their stand-ins. */
  SmallInputs(Plan placed, Placement placement, Arrivals arrivals, Set<SourceTable> stoodIn) {
    this.placement = placement;
    this.arrivals = arrivals;
    this.stoodIn = stoodIn;
    if (branches(placed)) {
      count(placed);
      pick(placed);
    }
  }

  List<Plan> parts() {
    return List.copyOf(parts);
  }

  boolean standsIn(Plan part) {
    return standIns.contains(part);
  }

  static boolean isJoin(Plan plan) {
    return plan instanceof Plan.Join || plan instanceof Plan.AsofJoin;
  }

  /** Whether any local operator has several inputs. */
  static boolean branches(Plan plan) {
    return !(plan instanceof Plan.Fetch)
        && (plan.inputs().size() > 1 || plan.inputs().stream().anyMatch(SmallInputs::branches));
  }

  private void count(Plan plan) {
    if (occurrences.merge(plan, 1, Integer::sum) == 1 && !(plan instanceof Plan.Fetch)) {
      plan.inputs().forEach(this::count);
    }
  }

  private void pick(Plan plan) {
    if (occurrences.getOrDefault(plan, 0) > 1
        && arrivals.rows(plan) <= MAX_ROWS
        && !HeldTable.isAllOf(plan)
        && !isConstant(plan)) {
      parts.add(plan);
      return;
    }
    if (plan instanceof Plan.Fetch) {
      return;
    }
    if (isJoin(plan)) {
      int smaller =
          Estimates.rows(plan.inputs().getFirst()) < Estimates.rows(plan.inputs().getLast())
              ? 0
              : 1;
      // A side's own estimate may be small only because it aggregates a large table.
      for (int small : new int[] {smaller, 1 - smaller}) {
        if (narrows(plan, small)) {
          if (hasEarlierKeys(plan, small)) {
            break;
          }
          parts.add(plan.inputs().get(small));
          pick(plan.inputs().get(1 - small));
          return;
        }
      }
    }
    plan.inputs().forEach(this::pick);
  }

  /**
   * Whether a side's keys are known before it is fetched, because it only adds columns to a part
   * that is fetched first. Then both of the join's sides are fetched at once.
   */
  private boolean hasEarlierKeys(Plan join, int side) {
    Plan small = join.inputs().get(side);
    List<Narrowing.Link> links = Narrowing.links(join, side);
    if (links.size() != 1) {
      return false;
    }
    for (Origin origin : Origin.of(small, links.getFirst().small())) {
      Plan rows = origin.rows();
      if (isHeld(rows)) {
        return !Collections.disjoint(stoodIn, SourceTable.in(rows));
      }
      if (arrivals.keptMostRows(small, rows) && narrows(origin.join(), origin.side())) {
        standIns.add(rows);
        return true;
      }
    }
    return false;
  }

  private static boolean isConstant(Plan plan) {
    return SourceTable.in(plan).isEmpty();
  }

  private boolean narrows(Plan join, int side) {
    Plan small = join.inputs().get(side);
    Plan large = join.inputs().get(1 - side);
    if (isHeld(small) || isHeld(large)) {
      return false;
    }
    double rows = arrivals.rowsBeside(small, large);
    if (rows > MAX_ROWS) {
      return false;
    }
    if (rows == 1
        && Placement.mayTell(large)
        && join instanceof Plan.Join plain
        && plain.kind() == Plan.Join.Kind.INNER
        && large instanceof Plan.Fetch fetch
        && placement.takesWithRows(Plans.filter(fetch.input(), List.of(Expr.TRUE)))) {
      return true;
    }
    // Sending more keys costs as much as fetching rows, so it must spare many after all filters.
    double fewKeys = Math.clamp(Estimates.scanned(large) / ROWS_PER_KEY, ALWAYS_FEW, NEVER_FEW);
    if (rows > fewKeys && Estimates.rows(large) < MIN_RATIO_FOR_MANY_KEYS * rows) {
      return false;
    }
    boolean[] useful = {false};
    for (Narrowing.Link link : Narrowing.links(join, side)) {
      Narrowing.atScans(
          large,
          link.large(),
          (scan, key) -> {
            useful[0] |=
                Estimates.rows(scan) >= MIN_RATIO * rows
                    && placement.takesWithRows(
                        Plans.filter(scan, List.of(Expr.predicate("is_not_null", key))));
            return scan;
          });
    }
    return useful[0];
  }

  /** Whether this is what an earlier round fetched. */
  private static boolean isHeld(Plan plan) {
    return switch (plan) {
      case Plan.Values values -> values.rows().isEmpty();
      case Plan.Scan scan -> scan.table() instanceof HeldTable;
      case Plan.Unary unary -> isHeld(unary.input());
      default -> false;
    };
  }
}
