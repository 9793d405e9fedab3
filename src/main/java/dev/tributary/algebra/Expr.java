package dev.tributary.algebra;

import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A typed expression over the columns of an operator's input. */
@SuppressWarnings("ClassInitializationDeadlock") // Each record initialises Expr before itself.
public sealed interface Expr {
  Constant TRUE = new Constant(true, Type.BOOLEAN);
  Constant FALSE = new Constant(false, Type.BOOLEAN);

  Type type();

  /** A column of the input. A join's input is its left side's columns, then its right side's. */
  record Ref(int index, Type type) implements Expr {}

  /** A value, boxed as {@link Type.Layout} says. */
  record Constant(@Nullable Object value, Type type) implements Expr {}

  /** A request's value. Binding replaces it, so operators and connectors never see one. */
  record Parameter(String name, Type type) implements Expr {}

  /**
   * A function or operator, under its canonical name in the function table, whose arguments have
   * exactly the types that it takes: every conversion is an explicit {@code cast}. The operators:
   *
   * <ul>
   *   <li>{@code and}, {@code or} (two or more arguments), {@code not}, {@code is_null}, {@code
   *       is_not_null};
   *   <li>{@code = <> < <= > >=} and {@code not_distinct}, on two values of one type;
   *   <li>{@code in(x, member…)} and {@code coalesce}, on values of one type;
   *   <li>{@code case(condition, result, …, otherwise)};
   *   <li>{@code cast(x)} and {@code try_cast(x)}, to the call's type;
   *   <li>{@code + - * / %} and {@code negate}; decimals of {@code *} keep their own scales;
   *   <li>{@code ||}; {@code like(x, pattern)} and {@code ilike}, where backslash escapes;
   *   <li>{@code item(x, key)}: a list's element from 1, a map's value, or a struct's named field.
   * </ul>
   */
  record Call(String function, List<Expr> arguments, Type type) implements Expr {
    public Expr argument(int index) {
      return arguments.get(index);
    }
  }

  static Call predicate(String function, Expr... arguments) {
    return new Call(function, List.of(arguments), Type.BOOLEAN);
  }

  static Constant of(long value) {
    return new Constant(value, Type.BIGINT);
  }

  static Constant of(String value) {
    return new Constant(value, Type.VARCHAR);
  }

  /** The conjunction of any number of conditions. */
  static Expr and(List<Expr> conditions) {
    return switch (conditions.size()) {
      case 0 -> TRUE;
      case 1 -> conditions.getFirst();
      default -> new Call("and", List.copyOf(conditions), Type.BOOLEAN);
    };
  }

  /** The comparison that gives the same with its sides swapped; null for any other function. */
  static @Nullable String mirrored(String function) {
    return switch (function) {
      case "=", "<>" -> function;
      case "<", "<=" -> function.replace('<', '>');
      case ">", ">=" -> function.replace('>', '<');
      default -> null;
    };
  }

  default boolean isCall(String function) {
    return this instanceof Call call && call.function().equals(function);
  }

  default Expr castTo(Type target) {
    return type().equals(target) ? this : new Call("cast", List.of(this), target);
  }

  /** The conditions that this one ANDs together; none for TRUE. */
  default List<Expr> conjuncts() {
    if (this instanceof Call call && isCall("and")) {
      List<Expr> all = new ArrayList<>();
      call.arguments().forEach(argument -> all.addAll(argument.conjuncts()));
      return all;
    }
    return equals(TRUE) ? List.of() : List.of(this);
  }

  /** Applies {@code rule} to every node, arguments first. */
  default Expr rewrite(UnaryOperator<Expr> rule) {
    if (this instanceof Call call) {
      List<Expr> arguments = call.arguments().stream().map(a -> a.rewrite(rule)).toList();
      return rule.apply(new Call(call.function(), arguments, call.type()));
    }
    return rule.apply(this);
  }

  default Expr replaceColumns(Function<Ref, Expr> replacement) {
    return rewrite(node -> node instanceof Ref ref ? replacement.apply(ref) : node);
  }

  default Expr renumber(IntUnaryOperator index) {
    return replaceColumns(ref -> new Ref(index.applyAsInt(ref.index()), ref.type()));
  }

  default Expr shift(int columns) {
    return renumber(index -> index + columns);
  }

  /** Whether this expression, or any part of it, passes the test. */
  default boolean contains(Predicate<Expr> test) {
    return test.test(this)
        || (this instanceof Call call && call.arguments().stream().anyMatch(a -> a.contains(test)));
  }

  /** The columns that this expression reads. */
  default BitSet columns() {
    BitSet columns = new BitSet();
    if (this instanceof Ref ref) {
      columns.set(ref.index());
    } else if (this instanceof Call call) {
      call.arguments().forEach(argument -> columns.or(argument.columns()));
    }
    return columns;
  }
}
