package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.function.Functions.Role;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A scalar call, ready to compute one row at a time on boxed values. It defines the function: a
 * vector kernel must agree with it. Used by one thread at a time.
 */
public final class RowFunction {
  private final Expr.Call call;
  private final Definition definition;
  private final Row row;
  private final @Nullable Object[] values;

  public RowFunction(Expr.Call call) {
    this.call = call;
    this.definition = Functions.definition(call.function(), Role.SCALAR);
    this.row = new Row(call);
    this.values = new Object[call.arguments().size()];
    row.moveTo(index -> values[index]);
  }

  /** The value of an expression for the row whose columns are given. */
  public static @Nullable Object evaluate(Expr expression, IntFunction<@Nullable Object> columns) {
    return switch (expression) {
      case Expr.Constant constant -> constant.value();
      case Expr.Ref ref -> columns.apply(ref.index());
      case Expr.Call call -> new RowFunction(call).apply(i -> evaluate(call.argument(i), columns));
      case Expr.Parameter parameter ->
          throw new IllegalArgumentException(parameter + " is unbound");
    };
  }

  /** Asks only for the arguments that it needs, which is how CASE, AND and OR guard. */
  public @Nullable Object apply(IntFunction<@Nullable Object> arguments) {
    if (definition.isStrict()) {
      boolean anyNull = false;
      for (int i = 0; i < values.length; i++) {
        values[i] = arguments.apply(i);
        anyNull |= values[i] == null;
      }
      if (anyNull) {
        return null;
      }
    } else {
      row.moveTo(arguments);
    }
    try {
      Object result = definition.body().apply(row);
      return result instanceof BigDecimal number ? Casts.fit(number, call.type()) : result;
    } catch (ArithmeticException | DateTimeException e) {
      throw Errors.invalidValue(
          "The result of " + call.function() + " is out of range for " + call.type(), e);
    }
  }
}
