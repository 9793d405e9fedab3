package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Small edits of a call, for the refinements of the function table. */
final class Calls {
  private Calls() {}

  static Expr.Call typed(Expr.Call call, Type type) {
    return new Expr.Call(call.function(), call.arguments(), type);
  }

  static Expr.Call of(String function, Type type, Expr... arguments) {
    return new Expr.Call(function, List.of(arguments), type);
  }

  static Expr.Call withArgument(Expr.Call call, int index, Expr argument) {
    List<Expr> arguments = new ArrayList<>(call.arguments());
    arguments.set(index, argument);
    return new Expr.Call(call.function(), List.copyOf(arguments), call.type());
  }

  /** The value of an argument that is present, constant and not NULL. */
  static @Nullable Object constant(Expr.Call call, int index) {
    return index < call.arguments().size() && isConstant(call.argument(index))
        ? RowFunction.evaluate(call.argument(index), column -> null)
        : null;
  }

  private static boolean isConstant(Expr expression) {
    return expression instanceof Expr.Constant
        || (expression instanceof Expr.Call call
            && call.arguments().stream().allMatch(Calls::isConstant));
  }

  /** A refinement that refuses a constant text argument for which {@code check} throws. */
  static UnaryOperator<Expr.Call> checking(int index, Consumer<String> check) {
    return call -> {
      if (constant(call, index) instanceof String text) {
        check.accept(text);
      }
      return call;
    };
  }
}
