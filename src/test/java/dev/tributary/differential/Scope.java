package dev.tributary.differential;

import java.util.List;
import java.util.stream.Stream;

/**
 * What an expression may read.
 *
 * @param values the columns of its own query or, once grouped, the keys and aggregates
 * @param outer the columns of the queries around it
 * @param identity values in which two rows agree only if they agree in all
 */
record Scope(List<Node> values, List<Node> outer, List<Node> identity, boolean subqueries) {
  Scope plus(Scope other) {
    return new Scope(
        concat(values, other.values), outer, concat(identity, other.identity), subqueries);
  }

  /** For arguments of aggregates, which would belong to the outer query if they read only it. */
  Scope local() {
    return new Scope(values, List.of(), identity, false);
  }

  /** The plain columns, which a subquery may read. */
  List<Node> columns() {
    return concat(values, outer).stream()
        .filter(node -> node.pattern().matches("\\w+\\.\\w+"))
        .toList();
  }

  static List<Node> concat(List<Node> first, List<Node> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
