package dev.tributary.exec.aggregate;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate call over numbered groups: its FILTER, NULLs and DISTINCT, and then its function.
 */
public final class Aggregator {
  private final int arguments;
  private final int strictArguments;
  private final @Nullable Expressions filter;
  private final Expressions inputs;
  private final @Nullable Distinct distinct;
  private final Accumulator accumulator;
  private int groupCount;

  /** {@code columns} are the types of the operator's input. */
  public Aggregator(AggregateCall call, List<Type> columns, Arena arena) {
    List<Expr> expressions = new ArrayList<>(call.arguments());
    for (SortKey key : Accumulators.orderInputs(call)) {
      expressions.add(new Expr.Ref(key.column(), columns.get(key.column())));
    }
    Expr condition = call.filter();
    this.arguments = call.arguments().size();
    this.strictArguments = Accumulators.strictArguments(call);
    this.filter = condition == null ? null : new Expressions(List.of(condition));
    this.inputs = new Expressions(expressions);
    this.distinct =
        call.distinct() ? new Distinct(inputs.types().subList(0, arguments), arena) : null;
    this.accumulator = Accumulators.create(call, inputs.types(), arena);
  }

  /** Makes sure that there are this many groups. New ones have no rows. */
  public void resize(int groups) {
    groupCount = Math.max(groupCount, groups);
    accumulator.resize(groupCount);
  }

  /**
   * Adds each row to its group.
   *
   * @param scopes for each row, the number of the set of rows within which DISTINCT drops repeats
   */
  public void add(IntFunction<Column> input, int rows, int[] groups, int[] scopes, Arena scratch) {
    if (filter == null) {
      accumulate(input, rows, groups, scopes, scratch);
      return;
    }
    // The arguments are computed after the filter, which may be there to guard them.
    int[] kept = new int[rows];
    int count = filter.select(input, rows, scratch, kept);
    accumulate(
        column -> input.apply(column).take(kept, count, scratch),
        count,
        Positions.pick(groups, kept, count),
        Positions.pick(scopes, kept, count),
        scratch);
  }

  private void accumulate(
      IntFunction<Column> input, int rows, int[] groups, int[] scopes, Arena scratch) {
    if (rows == 0) {
      return;
    }
    List<Column> values = inputs.evaluate(input, rows, scratch);
    Selection selection = new Selection(Positions.identity(rows), rows, groups, groupCount == 1);
    for (Column strict : values.subList(0, strictArguments)) {
      selection = selection.withoutNulls(strict);
    }
    if (distinct != null) {
      selection =
          distinct.firstSeen(values.subList(0, arguments), rows, selection, scopes, scratch);
    }
    accumulator.add(values, selection, scratch);
  }

  /** Whether the function needs a whole group at once. Every other one can {@link #combine}. */
  public static boolean holdsAllRows(AggregateCall call) {
    return switch (call.function()) {
      case "array_agg", "string_agg", "median", "percentile_cont", "percentile_disc" -> true;
      default -> false;
    };
  }

  /** Whether parts of the input may be aggregated apart, and be absorbed in any order. */
  public static boolean takesRowsInAnyOrder(AggregateCall call) {
    boolean byArrival = call.function().matches("(first|last)_value") && call.order().isEmpty();
    return !byArrival && !call.distinct() && !holdsAllRows(call);
  }

  /** Step by step, replaces a target group by the rows of a first group and then of a second. */
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    ((Accumulator.Combining) accumulator).combine(targets, firsts, seconds, steps);
  }

  /** Adds the rows of another aggregator's groups, from {@code from} on, to distinct targets. */
  public void absorb(Aggregator other, int from, int[] targets, Arena scratch) {
    ((Accumulator.Combining) accumulator)
        .absorb((Accumulator.Combining) other.accumulator, from, targets, scratch);
  }

  long headroomBytes() {
    return accumulator.headroomBytes();
  }

  /** The values of some groups. If it holds all rows, groups are read once and in order. */
  public Column result(int from, int to, Arena arena) {
    return accumulator.result(from, to, arena);
  }
}
