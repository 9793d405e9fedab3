package dev.tributary.source.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import dev.tributary.source.WidenedComparison;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Puts a comparison with constants into the form that an index serves: the constant comes second,
 * and a widening cast of the other side becomes a narrowing of the constant.
 */
final class Comparisons {
  private Comparisons() {}

  static Call simplify(Call call, BiFunction<Object, Type, Sql> literal) {
    String mirrored = Expr.mirrored(call.function());
    if (mirrored == null && !call.function().equals("in")) {
      return call;
    }
    if (mirrored != null && call.value(0) != null && call.value(1) == null) {
      List<Sql> swapped = List.of(call.argument(1), call.argument(0));
      return simplify(Call.of(mirrored, swapped, call.type()), literal);
    }
    if (!(call.argument(0) instanceof Sql.Applied cast && cast.call().function().equals("cast"))) {
      return call;
    }
    Sql narrow = cast.call().argument(0);
    List<Sql> arguments = new ArrayList<>(List.of(narrow));
    for (Sql constant : call.arguments().subList(1, call.arity())) {
      Object value =
          WidenedComparison.narrow(
              call.function(), constant.value(), constant.type(), narrow.type());
      if (value == null) {
        return call;
      }
      arguments.add(literal.apply(value, narrow.type()));
    }
    return simplify(Call.of(call.function(), arguments, call.type()), literal);
  }
}
