package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A query's literals and parameters. Calcite sees each only as a numbered placeholder, so it cannot
 * pad, round or compare them by its own rules.
 */
final class Slots {
  private final List<Expr> values = new ArrayList<>();
  private final Map<Expr, Integer> numbers = new HashMap<>();
  private final ListUses lists = new ListUses();
  private final Map<String, Type> given;
  private final Map<String, Type> inferred = new LinkedHashMap<>();

  /** A parameter that is not {@code given} a type has the type NULL. */
  Slots(Map<String, Type> given) {
    this.given = given;
  }

  int add(Expr value) {
    return numbers.computeIfAbsent(
        value,
        added -> {
          values.add(added);
          return values.size() - 1;
        });
  }

  Expr get(int number) {
    return values.get(number);
  }

  Expr parameter(String name) {
    inferred.putIfAbsent(name, Type.NULL);
    lists.occurs(name);
    return new Expr.Parameter(name, given.getOrDefault(name, Type.NULL));
  }

  ListUses lists() {
    return lists;
  }

  /** Notes the types to which a call converts parameters, down to its own arguments' casts. */
  void infer(Expr call) {
    infer(call, 3);
  }

  private void infer(Expr expression, int depth) {
    if (expression instanceof Expr.Call call && depth >= 0) {
      if (call.function().endsWith("cast")
          && call.argument(0) instanceof Expr.Parameter parameter) {
        inferred.computeIfPresent(
            parameter.name(), (_, known) -> Statement.unite(known, call.type()));
      }
      call.arguments().forEach(argument -> infer(argument, depth - 1));
    }
  }

  /** What the query's uses say of each parameter, in order of appearance. */
  Map<String, Type> inferredTypes() {
    return inferred;
  }
}
