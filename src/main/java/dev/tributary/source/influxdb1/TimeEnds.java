package dev.tributary.source.influxdb1;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code min(time)} and {@code max(time)}, which InfluxQL lacks, each as a selection of one point.
 * An export starts with them, and would otherwise read everything twice.
 */
record TimeEnds(List<SelectQuery> ends) implements SourceQuery {
  static @Nullable TimeEnds of(Plan plan) {
    if (!(plan instanceof Plan.Aggregate aggregate) || !aggregate.keys().isEmpty()) {
      return null;
    }
    Selection points = Selection.of(aggregate.input());
    if (points == null || points.limit() > 0 || aggregate.calls().isEmpty()) {
      return null;
    }
    List<SelectQuery> ends = new ArrayList<>();
    for (AggregateCall call : aggregate.calls()) {
      boolean last = call.function().equals("max");
      if (!(last || call.function().equals("min"))
          || call.filter() != null
          || !(call.arguments().getFirst() instanceof Expr.Ref ref && points.isTime(ref.index()))) {
        return null;
      }
      ends.add(new SelectQuery(points.showing(List.of(Key.TIME)).top(last, 1)));
    }
    return new TimeEnds(ends);
  }

  @Override
  public String text() {
    return ends.stream().map(SelectQuery::text).collect(Collectors.joining("; "));
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    return Multi.createFrom()
        .iterable(ends)
        .onItem()
        .transformToUniAndConcatenate(
            end ->
                end.read(scope, received)
                    .map(batch -> scope.guarded(() -> time(batch)))
                    .collect()
                    .asList())
        .collect()
        .asList()
        .map(times -> scope.guarded(() -> row(times, scope)))
        .toMulti();
  }

  private static Long time(Batch batch) {
    try (batch) {
      return (Long) requireNonNull(batch.column(0).get(0));
    }
  }

  private static Batch row(List<List<Long>> times, Scope scope) {
    try (Arena arena = scope.arena()) {
      return new Batch(
          times.stream()
              .map(
                  time ->
                      new ColumnBuilder(Type.TIMESTAMP, 1, arena)
                          .append(time.isEmpty() ? null : time.getFirst())
                          .build())
              .toList(),
          1);
    }
  }
}
