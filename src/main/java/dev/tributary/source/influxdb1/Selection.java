package dev.tributary.source.influxdb1;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.influxdb.TimeRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one SELECT of raw points computes.
 *
 * @param conditions in InfluxQL, other than those on the time
 * @param compared the fields that the conditions compare, and so that every chosen point has
 * @param limit the most rows; 0 for all
 */
record Selection(
    MeasurementTable table,
    List<Key> outputs,
    TimeRange range,
    List<String> conditions,
    List<Key> compared,
    boolean descending,
    long limit) {

  private static final Expr TIME = new Expr.Ref(-1, Type.TIMESTAMP);

  /** The plan as a selection, if the server computes it exactly. */
  static @Nullable Selection of(Plan plan) {
    if (plan instanceof Plan.Scan scan && scan.table() instanceof MeasurementTable table) {
      List<Key> keys = scan.columns().stream().map(table.keys()::get).toList();
      return new Selection(table, keys, TimeRange.ALL, List.of(), List.of(), false, 0);
    }
    Selection input = plan instanceof Plan.Unary unary ? of(unary.input()) : null;
    if (input == null) {
      return null;
    }
    return switch (plan) {
      case Plan.Project project -> input.project(project.expressions());
      case Plan.Filter filter when input.limit == 0 -> input.filter(filter.condition());
      case Plan.Sort(_, List<SortKey> keys)
          when input.limit == 0 && keys.size() == 1 && input.isTime(keys.getFirst().column()) ->
          input.top(keys.getFirst().descending(), 0);
      // With an OFFSET, the server skips rows of each shard and series.
      case Plan.Limit(_, Expr.Constant(Long skip, _), Expr.Constant(Long rows, _))
          when input.limit == 0 && skip == 0 && rows > 0 ->
          input.top(input.descending, rows);
      default -> null;
    };
  }

  boolean isTime(int column) {
    return outputs.get(column).equals(Key.TIME);
  }

  Selection top(boolean latestFirst, long rows) {
    return new Selection(table, outputs, range, conditions, compared, latestFirst, rows);
  }

  Selection showing(List<Key> keys) {
    return new Selection(table, keys, range, conditions, compared, descending, limit);
  }

  private @Nullable Selection project(List<Expr> expressions) {
    return expressions.stream().allMatch(Expr.Ref.class::isInstance)
        ? showing(expressions.stream().map(e -> outputs.get(((Expr.Ref) e).index())).toList())
        : null;
  }

  /** Bounds on the time are merged, since the server answers an OR of them with no rows. */
  private @Nullable Selection filter(Expr condition) {
    TimeRange narrowed = range;
    List<String> texts = new ArrayList<>(conditions);
    List<Key> fields = new ArrayList<>(compared);
    for (Expr part : condition.conjuncts()) {
      TimeRange bound =
          TimeRange.exactly(part.replaceColumns(ref -> isTime(ref.index()) ? TIME : ref), TIME);
      if (bound != null) {
        narrowed = narrowed.intersect(bound);
        continue;
      }
      String text = new Conditions(outputs).write(part);
      if (text == null) {
        return null;
      }
      texts.add(text);
      part.columns().stream()
          .mapToObj(outputs::get)
          .filter(key -> key.role() == Key.Role.FIELD)
          .forEach(fields::add);
    }
    return new Selection(table, outputs, narrowed, texts, fields, descending, limit);
  }
}
