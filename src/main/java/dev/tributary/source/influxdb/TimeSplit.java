package dev.tributary.source.influxdb;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a plan that met Core's file limit in two by time. Each half keeps the limits and the simple
 * aggregates, so that few rows move; the rest of the plan runs locally.
 */
final class TimeSplit {
  private final Connector connector;
  private final long now = Timestamps.toNanos(Instant.now());

  TimeSplit(Connector connector) {
    this.connector = connector;
  }

  /** A plan for {@link dev.tributary.source.TryInParts}, or null if there is none. */
  @Nullable Plan of(Plan plan) {
    Reading reading = Reading.of(plan);
    if (reading != null) {
      return halves(reading, false, half -> half);
    }
    Plan keepingWork =
        switch (plan) {
          case Plan.Sort sort -> sorted(sort, half -> half);
          case Plan.Limit limit -> limited(limit);
          case Plan.Aggregate aggregate -> aggregated(aggregate);
          default -> null;
        };
    if (keepingWork != null) {
      return keepingWork;
    }
    List<Plan> inputs = new ArrayList<>();
    for (Plan input : plan.inputs()) {
      // Of a join's sides, one may be within the limit.
      Plan part = plan instanceof Plan.Unary ? of(input) : fetch(input);
      if (part == null) {
        return null;
      }
      inputs.add(part);
    }
    return inputs.isEmpty() ? null : Plans.withInputs(plan, inputs);
  }

  /** Halves that are sorted by time need no merging, and a limit above them stops at the first. */
  private @Nullable Plan sorted(Plan.Sort sort, UnaryOperator<Plan> limit) {
    Reading reading = Reading.of(sort.input());
    if (reading == null || sort.keys().isEmpty()) {
      return null;
    }
    SortKey first = sort.keys().getFirst();
    Plan both =
        halves(reading, first.descending(), half -> limit.apply(new Plan.Sort(half, sort.keys())));
    return both == null || TimeRange.isColumn(reading.outputs().get(first.column()), reading.time())
        ? both
        : new Plan.Sort(both, sort.keys());
  }

  private @Nullable Plan limited(Plan.Limit limit) {
    if (!(limit.offset() instanceof Expr.Constant(Long skip, _))
        || !(limit.fetch() instanceof Expr.Constant(Long take, _))
        || skip + take < 0) {
      return null;
    }
    Plan rows = head(limit.input(), half -> new Plan.Limit(half, Expr.of(0), Expr.of(skip + take)));
    return rows == null ? null : Plans.withInputs(limit, List.of(rows));
  }

  private @Nullable Plan head(Plan plan, UnaryOperator<Plan> limit) {
    Reading reading = Reading.of(plan);
    if (reading != null) {
      return halves(reading, true, limit);
    }
    return switch (plan) {
      case Plan.Sort sort -> sorted(sort, limit);
      case Plan.Project project -> {
        Plan rows = head(project.input(), limit);
        yield rows == null ? null : Plans.withInputs(project, List.of(rows));
      }
      default -> null;
    };
  }

  private @Nullable Plan aggregated(Plan.Aggregate aggregate) {
    Reading reading = Reading.of(aggregate.input());
    Partials partials = new Partials(aggregate.keys());
    if (reading == null || !aggregate.calls().stream().allMatch(partials::add)) {
      return null;
    }
    Plan both =
        halves(reading, false, half -> new Plan.Aggregate(half, aggregate.keys(), partials.calls));
    if (both == null) {
      return null;
    }
    List<Expr> keys = partials.outputs.subList(0, aggregate.keys().size());
    return new Plan.Project(new Plan.Aggregate(both, keys, partials.merges), partials.outputs);
  }

  private @Nullable Plan halves(Reading reading, boolean laterFirst, UnaryOperator<Plan> work) {
    List<TimeRange> ranges = reading.range().halves(now);
    if (ranges.isEmpty() || reading.relation().ordered()) {
      return null;
    }
    List<Plan> parts = new ArrayList<>();
    for (TimeRange range : laterFirst ? ranges.reversed() : ranges) {
      Plan part = fetch(work.apply(reading.within(range).plan()));
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return new Plan.Union(parts);
  }

  private @Nullable Plan fetch(Plan plan) {
    return connector.offer(plan) instanceof SourceQuery ? new Plan.Fetch(plan) : null;
  }

  /** What each half computes, how the halves' values merge, and the results from those. */
  private static final class Partials {
    final List<AggregateCall> calls = new ArrayList<>();
    final List<AggregateCall> merges = new ArrayList<>();
    final List<Expr> outputs = new ArrayList<>();
    private final int keys;

    Partials(List<Expr> keys) {
      this.keys = keys.size();
      keys.forEach(key -> outputs.add(new Expr.Ref(outputs.size(), key.type())));
    }

    boolean add(AggregateCall call) {
      Expr output =
          switch (call.function()) {
            case "count" -> part(call, "count", Type.BIGINT).castTo(Type.BIGINT);
            case "sum", "min", "max", "bool_and", "bool_or" ->
                part(call, call.function(), call.type());
            case "avg" -> {
              Type type = call.arguments().getFirst().type();
              Type exact =
                  type.isInteger() ? Type.HUGEINT : Type.decimal(Type.MAX_PRECISION, type.scale());
              Expr sum = part(call, "sum", type.isFloat() ? Type.DOUBLE : exact);
              Expr count = part(call, "count", Type.BIGINT);
              yield new Expr.Call(
                  "/", List.of(sum.castTo(Type.DOUBLE), count.castTo(Type.DOUBLE)), Type.DOUBLE);
            }
            default -> null;
          };
      return output != null && !call.distinct() && outputs.add(output);
    }

    private Expr part(AggregateCall call, String function, Type type) {
      boolean count = function.equals("count");
      Expr.Ref partial = new Expr.Ref(keys + calls.size(), type);
      Type merged = count ? Type.HUGEINT : type;
      calls.add(
          new AggregateCall(function, call.arguments(), false, call.filter(), List.of(), type));
      merges.add(AggregateCall.of(count ? "sum" : function, merged, partial));
      return new Expr.Ref(partial.index(), merged);
    }
  }
}
