package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import dev.tributary.source.Condition.Column;
import dev.tributary.source.Condition.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads expressions over these columns as {@link Condition}s. */
record ConditionReader(List<Column> columns) {
  private static final Condition NEVER = new Condition.Any(List.of());
  private static final Condition ALWAYS = new Condition.All(List.of());

  /** Where the expression is true or, if negated, false. */
  @Nullable Condition read(Expr expression, boolean negated) {
    if (expression instanceof Expr.Constant(Object value, _)) {
      return Boolean.valueOf(!negated).equals(value) ? ALWAYS : NEVER;
    }
    Column flag = column(expression);
    if (flag != null) {
      return new Condition.Compare(flag, Operator.EQUAL, !negated);
    }
    if (!(expression instanceof Expr.Call call)) {
      return null;
    }
    return switch (call.function()) {
      case "not" -> read(call.argument(0), !negated);
      case "and", "or" -> junction(call.arguments(), call.isCall("and") != negated, negated);
      case "is_null", "is_not_null" -> {
        Column column = column(call.argument(0));
        yield column == null
            ? null
            : new Condition.IsNull(column, call.isCall("is_null") == negated);
      }
      case "not_distinct" -> notDistinct(call.argument(0), call.argument(1), negated);
      case "in" -> in(call, negated);
      case "like" -> like(call.argument(0), call.argument(1), negated);
      default -> comparison(call, negated);
    };
  }

  /** The column, or field of one, that the expression merely reads. */
  @Nullable Column column(Expr expression) {
    if (expression instanceof Expr.Ref ref) {
      return columns.get(ref.index());
    }
    if (expression instanceof Expr.Call call
        && call.isCall("item")
        && call.argument(0).type().kind() == Type.Kind.STRUCT
        && call.argument(1) instanceof Expr.Constant(String name, _)) {
      Column parent = column(call.argument(0));
      return parent == null
          ? null
          : new Column(parent.index(), Plans.concat(parent.fields(), List.of(name)), call.type());
    }
    return null;
  }

  private @Nullable Condition junction(List<Expr> terms, boolean all, boolean negated) {
    List<Condition> parts = new ArrayList<>();
    for (Expr term : terms) {
      switch (read(term, negated)) {
        case null -> {
          return null;
        }
        case Condition.All inner when all -> parts.addAll(inner.parts());
        case Condition.Any inner when !all -> parts.addAll(inner.parts());
        case Condition part -> parts.add(part);
      }
    }
    return all ? new Condition.All(parts) : new Condition.Any(parts);
  }

  private @Nullable Condition comparison(Expr.Call call, boolean negated) {
    String mirrored = Expr.mirrored(call.function());
    if (mirrored == null) {
      return null;
    }
    boolean swapped = call.argument(0) instanceof Expr.Constant;
    String symbol = swapped ? mirrored : call.function();
    Operator facing =
        Stream.of(Operator.values())
            .filter(it -> it.symbol().equals(symbol))
            .findAny()
            .orElseThrow();
    Operator operator = negated ? opposite(facing) : facing;
    Expr side = call.argument(swapped ? 1 : 0);
    Column column = column(uncast(side));
    Object value = narrowed(operator, call.argument(swapped ? 0 : 1), side);
    return column == null || value == null ? null : new Condition.Compare(column, operator, value);
  }

  private @Nullable Condition in(Expr.Call call, boolean negated) {
    Column column = column(uncast(call.argument(0)));
    if (column == null) {
      return null;
    }
    List<Object> values = new ArrayList<>();
    boolean hasNull = false;
    for (Expr member : call.arguments().subList(1, call.arguments().size())) {
      if (member instanceof Expr.Constant constant && constant.value() == null) {
        hasNull = true;
        continue;
      }
      Object value = narrowed(Operator.EQUAL, member, call.argument(0));
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return (negated && hasNull) || values.isEmpty()
        ? NEVER
        : new Condition.In(column, values, negated);
  }

  private @Nullable Condition notDistinct(Expr first, Expr second, boolean negated) {
    Expr side = first instanceof Expr.Constant ? second : first;
    if (!((first instanceof Expr.Constant ? first : second) instanceof Expr.Constant constant)) {
      return null;
    }
    return read(
        constant.value() == null
            ? Expr.predicate("is_null", side)
            : Expr.and(
                List.of(Expr.predicate("is_not_null", side), Expr.predicate("=", side, constant))),
        negated);
  }

  /** The texts that start with a prefix are a range. */
  private @Nullable Condition like(Expr text, Expr pattern, boolean negated) {
    if (!(pattern instanceof Expr.Constant(String given, _)) || !given.matches("[^%_\\\\]+%")) {
      return null;
    }
    String prefix = given.substring(0, given.length() - 1);
    int last = prefix.codePointBefore(prefix.length());
    if (last == Character.MAX_CODE_POINT || last == Character.MIN_SURROGATE - 1) {
      return null;
    }
    String stem = prefix.substring(0, prefix.length() - Character.charCount(last));
    Expr from = Expr.predicate(">=", text, Expr.of(prefix));
    Expr to = Expr.predicate("<", text, Expr.of(stem + Character.toString(last + 1)));
    return read(Expr.and(List.of(from, to)), negated);
  }

  private static Expr uncast(Expr side) {
    return side instanceof Expr.Call call && call.isCall("cast") ? call.argument(0) : side;
  }

  /** The constant with which the column below {@code side} gives the same answers. */
  private static @Nullable Object narrowed(Operator operator, Expr constant, Expr side) {
    if (!(constant instanceof Expr.Constant(Object value, Type type)) || value == null) {
      return null;
    }
    return side.isCall("cast")
        ? WidenedComparison.narrow(operator.symbol(), value, type, uncast(side).type())
        : value;
  }

  private static Operator opposite(Operator operator) {
    return switch (operator) {
      case EQUAL -> Operator.NOT_EQUAL;
      case NOT_EQUAL -> Operator.EQUAL;
      case LESS -> Operator.GREATER_OR_EQUAL;
      case LESS_OR_EQUAL -> Operator.GREATER;
      case GREATER -> Operator.LESS_OR_EQUAL;
      case GREATER_OR_EQUAL -> Operator.LESS;
    };
  }
}
