package dev.tributary.source.cassandra;

import dev.tributary.function.Values;
import dev.tributary.source.Condition;
import dev.tributary.source.Condition.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the conditions on one key column leave of its values. */
final class Restriction {
  private record Bound(Object value, boolean inclusive) {}

  private final int column;
  private final CqlType type;
  private @Nullable NavigableSet<Object> members;
  private @Nullable Bound lower;
  private @Nullable Bound upper;

  Restriction(int column, CqlType type) {
    this.column = column;
    this.type = type;
  }

  /** The one whole column that a condition tests, or -1. */
  static int columnOf(Condition condition) {
    return switch (condition) {
      case Condition.Compare compare -> whole(compare.column());
      case Condition.In in -> whole(in.column());
      case Condition.Any any -> {
        int[] columns = any.parts().stream().mapToInt(Restriction::columnOf).distinct().toArray();
        yield columns.length == 1 ? columns[0] : -1;
      }
      case Condition.IsNull test -> whole(test.column());
      case Condition.All _ -> -1;
    };
  }

  private static int whole(Condition.Column column) {
    return column.fields().isEmpty() ? column.index() : -1;
  }

  /** Takes a condition on this column in, if Cassandra decides it exactly as SQL does. */
  boolean add(Condition condition) {
    List<Object> listed = new ArrayList<>();
    if (type.kind().isFindable() && lists(condition, listed)) {
      NavigableSet<Object> before = members;
      members = new TreeSet<>(Values::compare);
      listed.stream()
          .filter(value -> type.holds(value) && (before == null || before.contains(value)))
          .forEach(members::add);
      return true;
    }
    if (!(condition instanceof Condition.Compare(_, Operator operator, Object value))
        || operator == Operator.NOT_EQUAL
        || !type.kind().isOrdered()
        || !(type.kind() == Kind.TIMESTAMP || type.holds(value))) {
      return false;
    }
    switch (operator) {
      case GREATER, GREATER_OR_EQUAL ->
          lower = tighter(lower, new Bound(value, operator != Operator.GREATER), 1);
      default -> upper = tighter(upper, new Bound(value, operator != Operator.LESS), -1);
    }
    return true;
  }

  /** The values that are left, or null if no condition lists any. */
  @Nullable List<Object> members() {
    if (members == null) {
      return null;
    }
    NavigableSet<Object> left = members;
    return left.stream()
        .filter(value -> admits(lower, value, 1) && admits(upper, value, -1))
        .toList();
  }

  /** The tests of the least range that holds all that is left. */
  List<Select.Test> range() {
    List<Object> listed = members();
    if (listed != null && (listed.isEmpty() || !type.kind().isOrdered())) {
      return List.of();
    }
    Bound from = listed == null ? lower : new Bound(listed.getFirst(), true);
    Bound to = listed == null ? upper : new Bound(listed.getLast(), true);
    List<Select.Test> tests = new ArrayList<>();
    // A time between two milliseconds is sent as the earlier one.
    if (from != null) {
      boolean inclusive = from.inclusive && type.holds(from.value);
      tests.add(
          new Select.Test(
              column, inclusive ? Operator.GREATER_OR_EQUAL : Operator.GREATER, from.value));
    }
    if (to != null) {
      boolean inclusive = to.inclusive || !type.holds(to.value);
      tests.add(
          new Select.Test(column, inclusive ? Operator.LESS_OR_EQUAL : Operator.LESS, to.value));
    }
    return tests;
  }

  private static boolean lists(Condition condition, List<Object> values) {
    return switch (condition) {
      case Condition.Compare compare when compare.operator() == Operator.EQUAL ->
          values.add(compare.value());
      case Condition.In in when !in.negated() -> values.addAll(in.values());
      case Condition.Any any -> any.parts().stream().allMatch(part -> lists(part, values));
      default -> false;
    };
  }

  /** {@code side} is 1 for a lower bound and -1 for an upper one. */
  private static boolean admits(@Nullable Bound bound, Object value, int side) {
    if (bound == null) {
      return true;
    }
    int order = side * Integer.signum(Values.compare(value, bound.value));
    return order > 0 || (order == 0 && bound.inclusive);
  }

  private static Bound tighter(@Nullable Bound known, Bound other, int side) {
    return known == null || admits(known, other.value, side) ? other : known;
  }
}
