package dev.tributary.source.sql;

import dev.tributary.batch.Type;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call to be spelled, under its canonical name, whose arguments are already written. A comparison
 * with a constant has the constant second. The last four components concern aggregates.
 *
 * @param grouped whether there is a GROUP BY, so that the aggregate has at least one row before its
 *     filter
 */
public record Call(
    String function,
    List<Sql> arguments,
    Type type,
    boolean distinct,
    @Nullable Sql filter,
    List<Ordering> order,
    boolean grouped) {

  public static Call of(String function, List<Sql> arguments, Type type) {
    return new Call(function, arguments, type, false, null, List.of(), false);
  }

  public int arity() {
    return arguments.size();
  }

  public Sql argument(int index) {
    return arguments.get(index);
  }

  public String text(int index) {
    return argument(index).text();
  }

  public Type type(int index) {
    return argument(index).type();
  }

  /** An argument's value if it is a constant other than NULL. */
  public @Nullable Object value(int index) {
    return argument(index).value();
  }

  /** The arguments' texts with a separator between them. */
  public String joined(String separator) {
    return String.join(separator, Sql.texts(arguments));
  }

  public boolean hasNullableArgument() {
    for (Sql argument : arguments) {
      if (argument.nullable()) {
        return true;
      }
    }
    return false;
  }

  /** Whether this aggregate is sure to see a value, and so never gives its result for no rows. */
  public boolean seesAValue() {
    return grouped && filter == null && !hasNullableArgument();
  }

  /** The signature, for a refusal. It holds no values. */
  String describe() {
    String types =
        arguments.stream()
            .limit(4)
            .map(argument -> argument.type().toString())
            .collect(Collectors.joining(", ", "", arity() > 4 ? ", …" : ""));
    return function
        + (distinct ? "(DISTINCT " : "(")
        + types
        + (function.endsWith("cast") ? " AS " + type : "")
        + (order.isEmpty() ? ")" : " ORDER BY …)")
        + (filter == null ? "" : " FILTER (…)");
  }
}
