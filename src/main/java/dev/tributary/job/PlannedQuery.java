package dev.tributary.job;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.plan.BoundQuery;
import dev.tributary.source.SourceColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A bound query, and the way in which its run reads one. */
record PlannedQuery(BoundQuery query, Function<BoundQuery, Rows> reader) implements JobQuery {
  @Override
  public List<Field> fields() {
    return query.fields();
  }

  @Override
  public Optional<SourceColumn> origin(int column) {
    return ColumnOrigin.of(query.unplaced(), column);
  }

  @Override
  public boolean slicesBy(int column) {
    return fields().get(column).type().isTimestamp() && TimeFilter.slices(query.unplaced(), column);
  }

  @Override
  public boolean ordered() {
    Plan plan = query.unplaced();
    while (plan instanceof Plan.Project
        || plan instanceof Plan.Filter
        || plan instanceof Plan.Limit) {
      plan = plan.inputs().getFirst();
    }
    return plan instanceof Plan.Sort;
  }

  @Override
  public JobQuery within(int column, TimeSpan span) {
    Plan plan = TimeFilter.apply(query.unplaced(), column, span);
    return new PlannedQuery(query.derive(fields(), plan), reader);
  }

  @Override
  public Optional<TimeSpan> extent(int column) {
    Plan rows = unsorted(query.unplaced());
    Expr time = rows.refs().get(column);
    Type type = time.type();
    Plan ends =
        new Plan.Aggregate(
            rows,
            List.of(),
            List.of(AggregateCall.of("min", type, time), AggregateCall.of("max", type, time)));
    List<Field> names = List.of(new Field("first", type), new Field("last", type));
    Optional<TimeSpan> extent = Optional.empty();
    try (Rows result = reader.apply(query.derive(names, ends))) {
      for (Batch batch; (batch = result.next()) != null; ) {
        if (batch.column(0).get(0) instanceof Long first
            && batch.column(1).get(0) instanceof Long last) {
          extent = Optional.of(new TimeSpan(first, last == Long.MAX_VALUE ? last : last + 1));
        }
      }
    }
    return extent;
  }

  private static Plan unsorted(Plan plan) {
    return switch (plan) {
      case Plan.Sort sort -> unsorted(sort.input());
      case Plan.Project _, Plan.Filter _ -> Plans.mapInputs(plan, PlannedQuery::unsorted);
      default -> plan;
    };
  }

  @Override
  public Rows read() {
    return reader.apply(query);
  }
}
