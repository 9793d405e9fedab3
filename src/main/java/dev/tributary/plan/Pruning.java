package dev.tributary.plan;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Drops the columns, expressions and aggregates that nothing reads. */
final class Pruning {
  private Pruning() {}

  static Plan apply(Plan plan) {
    return prune(plan, range(0, plan.width()));
  }

  /** A plan with exactly the {@code wanted} columns of this one. */
  private static Plan prune(Plan plan, BitSet wanted) {
    return switch (plan) {
      case Plan.Scan scan -> new Plan.Scan(scan.table(), pick(scan.columns(), wanted));
      case Plan.Values values ->
          new Plan.Values(
              pick(values.types(), wanted),
              values.rows().stream().map(row -> pick(row, wanted)).toList());
      case Plan.Project project -> project(project.input(), pick(project.expressions(), wanted));
      case Plan.Fetch fetch -> new Plan.Fetch(prune(fetch.input(), wanted));
      case Plan.Limit limit -> limit(limit, prune(limit.input(), wanted));
      case Plan.Union union ->
          union(union.inputs().stream().map(input -> prune(input, wanted)).toList());
      case Plan.Aggregate aggregate -> aggregate(aggregate, wanted);
      case Plan.Window window -> window(window, wanted);
      case Plan.GapFill fill ->
          Plans.select(Plans.mapInputs(fill, Pruning::apply), wanted.stream());
      case Plan.Filter _, Plan.Sort _, Plan.Join _, Plan.AsofJoin _ -> passThrough(plan, wanted);
    };
  }

  private static Plan project(Plan input, List<Expr> expressions) {
    BitSet read = new BitSet();
    expressions.forEach(expression -> read.or(expression.columns()));
    IntUnaryOperator position = positions(read);
    Plan result =
        Plans.project(
            prune(input, read), expressions.stream().map(e -> e.renumber(position)).toList());
    return result instanceof Plan.Project(Plan.Values values, var row)
            && values.rows().equals(List.of(List.of()))
        ? new Plan.Values(result.types(), List.of(row))
        : result;
  }

  /** A limit stays next to its sort, and spares the projection work. */
  private static Plan limit(Plan.Limit limit, Plan input) {
    return input instanceof Plan.Project project
        ? new Plan.Project(limit(limit, project.input()), project.expressions())
        : Plans.withInputs(limit, List.of(input));
  }

  private static Plan union(List<Plan> inputs) {
    if (!inputs.stream().allMatch(Plan.Values.class::isInstance)) {
      return new Plan.Union(inputs);
    }
    return new Plan.Values(
        inputs.getFirst().types(),
        inputs.stream().flatMap(input -> ((Plan.Values) input).rows().stream()).toList());
  }

  private static Plan aggregate(Plan.Aggregate aggregate, BitSet wanted) {
    int keys = aggregate.keys().size();
    List<AggregateCall> calls =
        pick(aggregate.calls(), wanted.get(keys, Math.max(keys, wanted.length())));
    if (keys == 0 && calls.isEmpty()) {
      return new Plan.Values(List.of(), List.of(List.of()));
    }
    Plan.Aggregate kept = new Plan.Aggregate(aggregate.input(), aggregate.keys(), calls);
    BitSet present = range(0, keys);
    present.or(wanted);
    return select(narrow(kept, new BitSet()), present, wanted);
  }

  private static Plan window(Plan.Window window, BitSet wanted) {
    int width = window.input().width();
    List<WindowCall> calls =
        pick(window.calls(), wanted.get(width, Math.max(width, wanted.length())));
    if (calls.isEmpty()) {
      return prune(window.input(), wanted);
    }
    BitSet read = wanted.get(0, width);
    Plan narrowed =
        narrow(new Plan.Window(window.input(), window.partition(), window.order(), calls), read);
    read.or(wanted);
    return select(narrowed, read, wanted);
  }

  /** For an operator whose columns are its inputs', or some of them and a mark. */
  private static Plan passThrough(Plan plan, BitSet wanted) {
    int passed =
        plan instanceof Plan.Join join && join.kind() == Plan.Join.Kind.MARK
            ? plan.width() - 1
            : plan.width();
    BitSet read = wanted.get(0, passed);
    Plan narrowed = narrow(plan, read);
    BitSet present = read.get(0, passed);
    present.set(passed, plan.width());
    return select(narrowed, present, wanted);
  }

  /**
   * Cuts an operator's inputs down to {@code read}, after adding the columns that it reads itself.
   */
  private static Plan narrow(Plan plan, BitSet read) {
    Plans.expressions(plan).forEach(expression -> read.or(expression.columns()));
    mapKeys(
        plan,
        column -> {
          read.set(column);
          return column;
        });
    List<Plan> inputs = new ArrayList<>();
    int first = 0;
    for (Plan input : plan.inputs()) {
      int width = input.width();
      inputs.add(prune(input, read.get(first, first + width)));
      first += width;
    }
    IntUnaryOperator position = positions(read);
    return mapKeys(
        Plans.mapExpressions(Plans.withInputs(plan, inputs), e -> e.renumber(position)), position);
  }

  /** Changes the columns that an operator names by number. */
  private static Plan mapKeys(Plan plan, IntUnaryOperator f) {
    return switch (plan) {
      case Plan.Sort sort -> new Plan.Sort(sort.input(), mapKeys(sort.keys(), f));
      case Plan.Window window ->
          new Plan.Window(
              window.input(),
              window.partition().stream().map(f::applyAsInt).toList(),
              mapKeys(window.order(), f),
              window.calls());
      case Plan.Aggregate aggregate ->
          new Plan.Aggregate(
              aggregate.input(),
              aggregate.keys(),
              aggregate.calls().stream()
                  .map(
                      c ->
                          new AggregateCall(
                              c.function(),
                              c.arguments(),
                              c.distinct(),
                              c.filter(),
                              mapKeys(c.order(), f),
                              c.type()))
                  .toList());
      default -> plan;
    };
  }

  private static List<SortKey> mapKeys(List<SortKey> keys, IntUnaryOperator f) {
    return keys.stream().map(key -> key.withColumn(f.applyAsInt(key.column()))).toList();
  }

  private static Plan select(Plan plan, BitSet present, BitSet wanted) {
    return Plans.select(plan, wanted.stream().map(positions(present)));
  }

  /** Where each column lands when only {@code kept} remain. */
  private static IntUnaryOperator positions(BitSet kept) {
    int[] columns = kept.stream().toArray();
    int[] positions = new int[kept.length()];
    IntStream.range(0, columns.length).forEach(i -> positions[columns[i]] = i);
    return column -> positions[column];
  }

  private static <T> List<T> pick(List<T> all, BitSet wanted) {
    return wanted.stream().mapToObj(all::get).toList();
  }

  private static BitSet range(int from, int to) {
    BitSet bits = new BitSet();
    bits.set(from, to);
    return bits;
  }
}
