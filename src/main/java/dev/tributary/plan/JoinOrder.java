package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.source.Connector;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Orders inner joins greedily: first those that one source can run, then those with the smallest
 * result, always with the smaller side on the right, where it is held in memory.
 *
 * <p>Within one tree of joins, columns are numbered across all of its inputs.
 */
final class JoinOrder {
  private static final Set<String> COPIED = Set.of("=", "<", "<=", ">", ">=", "in");

  /** Some inputs, joined. {@code columns} are the plan's, in its order. */
  private record Part(
      Plan plan, List<Integer> columns, BitSet has, double rows, @Nullable Connector source) {
    Part(Plan plan, List<Integer> columns, double rows) {
      this(plan, columns, new BitSet(), rows, Placement.sourceOf(plan));
      columns.forEach(has::set);
    }

    Expr local(Expr expression) {
      return expression.renumber(columns::indexOf);
    }
  }

  private record Candidate(Part left, Part right, List<Expr> conditions, double rows) {
    /** A product comes last. */
    int rank() {
      if (conditions.isEmpty()) {
        return 2;
      }
      return left.source() != null && left.source().equals(right.source()) ? 0 : 1;
    }
  }

  private final List<Part> parts = new ArrayList<>();
  private final List<Expr> columns = new ArrayList<>();
  private final List<Expr> conditions = new ArrayList<>();

  /** Sets of columns that the conditions make equal. */
  private final List<BitSet> classes = new ArrayList<>();

  /** For each column, the rows of its input before any condition. */
  private final List<Double> inputRows = new ArrayList<>();

  private JoinOrder() {}

  static Plan apply(Plan plan) {
    if (isInnerJoin(plan)) {
      return new JoinOrder().reorder(plan);
    }
    Plan result = Plans.mapInputs(plan, JoinOrder::apply);
    if (result instanceof Plan.Join join
        && Set.of(Kind.LEFT, Kind.RIGHT, Kind.FULL).contains(join.kind())
        && Estimates.rows(join.left()) < Estimates.rows(join.right())) {
      return swap(join);
    }
    return result;
  }

  private static boolean isInnerJoin(Plan plan) {
    return switch (plan) {
      case Plan.Join join -> join.kind() == Kind.INNER;
      case Plan.Filter filter -> isInnerJoin(filter.input());
      case Plan.Project project ->
          project.expressions().stream().allMatch(Expr.Ref.class::isInstance)
              && isInnerJoin(project.input());
      default -> false;
    };
  }

  private static Plan swap(Plan.Join join) {
    int left = join.left().width();
    int right = join.right().width();
    Kind kind =
        join.kind() == Kind.FULL ? Kind.FULL : join.kind() == Kind.LEFT ? Kind.RIGHT : Kind.LEFT;
    Expr condition = join.condition().renumber(i -> i < left ? i + right : i - left);
    return Plans.select(
        new Plan.Join(kind, join.right(), join.left(), condition),
        IntStream.concat(IntStream.range(right, right + left), IntStream.range(0, right)));
  }

  private Plan reorder(Plan plan) {
    List<Expr> outputs = flatten(plan);
    conditions.removeIf(this::addToClass);
    copyBounds();
    parts.replaceAll(this::filtered);
    while (parts.size() > 1) {
      List<Candidate> candidates = new ArrayList<>();
      for (int i = 0; i < parts.size(); i++) {
        for (Part other : parts.subList(0, i)) {
          candidates.add(
              other.rows() < parts.get(i).rows()
                  ? candidate(parts.get(i), other)
                  : candidate(other, parts.get(i)));
        }
      }
      join(
          candidates.stream()
              .min(Comparator.comparingInt(Candidate::rank).thenComparingDouble(Candidate::rows))
              .orElseThrow());
    }
    Part all = parts.getFirst();
    return Plans.project(all.plan(), outputs.stream().map(all::local).toList());
  }

  /** Collects the inputs and conditions, and gives the plan's columns. */
  private List<Expr> flatten(Plan plan) {
    if (plan instanceof Plan.Filter filter) {
      return withCondition(flatten(filter.input()), filter.condition());
    }
    if (plan instanceof Plan.Join join && isInnerJoin(plan)) {
      return withCondition(
          Plans.concat(flatten(join.left()), flatten(join.right())), join.condition());
    }
    if (plan instanceof Plan.Project project && isInnerJoin(plan)) {
      List<Expr> below = flatten(project.input());
      return project.expressions().stream().map(e -> Plans.inline(e, below)).toList();
    }
    Plan input = apply(plan);
    int first = columns.size();
    double rows = Estimates.rows(input);
    for (Expr ref : input.refs()) {
      columns.add(ref.shift(first));
      inputRows.add(rows);
    }
    parts.add(new Part(input, IntStream.range(first, columns.size()).boxed().toList(), rows));
    return List.copyOf(columns.subList(first, columns.size()));
  }

  private List<Expr> withCondition(List<Expr> outputs, Expr condition) {
    conditions.addAll(Plans.inline(condition, outputs).conjuncts());
    return outputs;
  }

  private boolean addToClass(Expr condition) {
    BitSet pair = condition.columns();
    if (!condition.isCall("=")
        || pair.cardinality() != 2
        || !((Expr.Call) condition).arguments().stream().allMatch(Expr.Ref.class::isInstance)) {
      return false;
    }
    List<BitSet> touched = classes.stream().filter(pair::intersects).toList();
    classes.removeAll(touched);
    touched.forEach(pair::or);
    classes.add(pair);
    return true;
  }

  /** What bounds one column of a class bounds them all. */
  private void copyBounds() {
    for (Expr condition : List.copyOf(conditions)) {
      BitSet read = condition.columns();
      if (read.cardinality() == 1
          && condition instanceof Expr.Call call
          && COPIED.contains(call.function())
          && call.arguments().stream()
              .allMatch(a -> a instanceof Expr.Ref || a.columns().isEmpty())) {
        classes.stream()
            .filter(read::intersects)
            .flatMapToInt(BitSet::stream)
            .mapToObj(column -> condition.renumber(_ -> column))
            .filter(copy -> !conditions.contains(copy))
            .toList()
            .forEach(conditions::add);
      }
    }
  }

  private Part filtered(Part part) {
    // A condition that reads no column costs nothing, and may spare every input its work.
    List<Expr> own = new ArrayList<>(covered(part.has()));
    conditions.removeIf(condition -> own.contains(condition) && !condition.columns().isEmpty());
    for (BitSet equal : classes) {
      int[] members = equal.stream().filter(part.has()::get).toArray();
      for (int i = 1; i < members.length; i++) {
        own.add(Expr.predicate("=", columns.get(members[0]), columns.get(members[i])));
      }
    }
    Plan plan = Plans.filter(part.plan(), own.stream().map(part::local).toList());
    return new Part(plan, part.columns(), Estimates.rows(plan));
  }

  private List<Expr> covered(BitSet available) {
    return conditions.stream().filter(c -> c.columns().stream().allMatch(available::get)).toList();
  }

  private Candidate candidate(Part left, Part right) {
    BitSet both = (BitSet) left.has().clone();
    both.or(right.has());
    List<Expr> on = new ArrayList<>();
    double keys = 1;
    for (BitSet equal : classes) {
      if (equal.intersects(left.has()) && equal.intersects(right.has())) {
        on.add(Expr.predicate("=", member(equal, left), member(equal, right)));
        // The smallest input that has a key is taken to list each of its values once.
        keys *= equal.stream().mapToDouble(inputRows::get).min().orElseThrow();
      }
    }
    double rows =
        left.rows() * right.rows() / Math.min(keys, Math.max(largest(left), largest(right)));
    for (Expr condition : covered(both)) {
      if (!condition.columns().isEmpty()) {
        boolean key = on.isEmpty() && (condition.isCall("=") || condition.isCall("not_distinct"));
        rows *=
            key ? 1 / Math.min(largest(left), largest(right)) : Estimates.selectivity(condition);
        on.add(condition);
      }
    }
    return new Candidate(left, right, on, Math.max(rows, 1));
  }

  private double largest(Part part) {
    return part.columns().stream().mapToDouble(inputRows::get).max().orElse(part.rows());
  }

  private Expr member(BitSet equal, Part part) {
    return columns.get(equal.stream().filter(part.has()::get).findFirst().orElseThrow());
  }

  private void join(Candidate best) {
    List<Integer> order = Plans.concat(best.left().columns(), best.right().columns());
    Expr condition = Expr.and(best.conditions()).renumber(order::indexOf);
    conditions.removeAll(best.conditions());
    int position = Math.min(parts.indexOf(best.left()), parts.indexOf(best.right()));
    parts.remove(best.left());
    parts.remove(best.right());
    Plan join = new Plan.Join(Kind.INNER, best.left().plan(), best.right().plan(), condition);
    parts.add(position, new Part(join, order, best.rows()));
  }
}
