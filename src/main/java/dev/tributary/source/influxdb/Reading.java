package dev.tributary.source.influxdb;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Filters and projections over one table that has a time, with all their bounds on it as one range.
 *
 * @param scan it includes the time
 * @param time the scan's time column, over whose columns the other expressions are too
 */
record Reading(
    Plan.Scan scan, Expr time, TimeRange range, List<Expr> conditions, List<Expr> outputs) {

  /** The plan as a reading, if it is one. */
  static @Nullable Reading of(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> of(scan);
      case Plan.Filter filter -> {
        Reading input = of(filter.input());
        yield input == null ? null : input.filter(filter.condition());
      }
      case Plan.Project project -> {
        Reading input = of(project.input());
        yield input == null ? null : input.project(project.expressions());
      }
      default -> null;
    };
  }

  private static @Nullable Reading of(Plan.Scan scan) {
    InfluxTable table = (InfluxTable) scan.table();
    int time = table.time();
    if (time < 0) {
      return null;
    }
    List<Integer> columns = new ArrayList<>(scan.columns());
    List<Expr> outputs = new ArrayList<>();
    for (int column : columns) {
      outputs.add(new Expr.Ref(outputs.size(), table.columns().get(column).type()));
    }
    if (!columns.contains(time)) {
      columns.add(time);
    }
    Expr ref = new Expr.Ref(columns.indexOf(time), Type.TIMESTAMP);
    return new Reading(new Plan.Scan(table, columns), ref, TimeRange.ALL, List.of(), outputs);
  }

  /** The same plan, with each of its readings in the form of {@link #plan}. */
  static Plan mergeBounds(Plan plan) {
    Reading reading = of(plan);
    return reading == null ? Plans.mapInputs(plan, Reading::mergeBounds) : reading.plan();
  }

  Relation relation() {
    return ((InfluxTable) scan.table()).relation();
  }

  Reading within(TimeRange part) {
    return new Reading(scan, time, range.intersect(part), conditions, outputs);
  }

  Plan plan() {
    List<Expr> all = Stream.concat(range.conditions(time).stream(), conditions.stream()).toList();
    return new Plan.Project(Plans.filter(scan, all), outputs);
  }

  private Reading filter(Expr condition) {
    Expr overScan = overScan(condition);
    List<Expr> kept = new ArrayList<>(conditions);
    overScan.conjuncts().stream()
        .filter(c -> TimeRange.exactly(c, time) == null)
        .forEach(kept::add);
    return new Reading(scan, time, range, kept, outputs).within(TimeRange.around(overScan, time));
  }

  private Reading project(List<Expr> expressions) {
    return new Reading(
        scan, time, range, conditions, expressions.stream().map(this::overScan).toList());
  }

  private Expr overScan(Expr expression) {
    return expression.replaceColumns(ref -> outputs.get(ref.index()));
  }
}
