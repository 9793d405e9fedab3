package dev.tributary.pipeline;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.plan.ParameterException;
import dev.tributary.plan.Parameters;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One parameter of a pipeline or a job: its type in the SQL, and what the file says of it. */
public final class Parameter {
  private final String name;
  private final Type type;
  private final ParameterDefinition declared;
  private final Expr.@Nullable Constant min;
  private final Expr.@Nullable Constant max;
  private final Set<Object> allowed = new HashSet<>();

  /** Throws a {@link ParameterException} if the declaration does not fit the type, or itself. */
  Parameter(String name, Type type, ParameterDefinition declared) {
    this.name = name;
    this.type = type;
    this.declared = declared;
    checkKeys();
    this.min = declared.min() == null ? null : stated("min", declared.min());
    this.max = declared.max() == null ? null : stated("max", declared.max());
    if (min != null && max != null && !inOrder(min, max)) {
      throw refusal("min is greater than max");
    }
    declared.allowed().forEach(value -> allowed.add(identity(stated("allowed", value))));
    if (declared.fallback() != null) {
      try {
        accept(declared.fallback().value());
      } catch (ParameterException e) {
        throw refusal("default: " + e.reason());
      }
    }
  }

  public String name() {
    return name;
  }

  /** A scalar's type, NULL for any scalar, a LIST, or for rows a LIST of STRUCT. */
  public Type type() {
    return type;
  }

  public ParameterDefinition declared() {
    return declared;
  }

  public boolean isRequired() {
    return declared.fallback() == null;
  }

  public boolean isNullable() {
    return declared.nullable() && !isRows();
  }

  /** The type of the value or, in a list, of each. */
  Type element() {
    return type.kind() == Type.Kind.LIST ? type.child(0) : type;
  }

  private boolean isRows() {
    return element().kind() == Type.Kind.STRUCT;
  }

  private void checkKeys() {
    Type element = element();
    boolean bounds = declared.min() != null || declared.max() != null;
    boolean values = bounds || !declared.allowed().isEmpty();
    boolean defaults = declared.fallback() != null && declared.fallback().value() != null;
    if (element.equals(Type.NULL) && (values || defaults)) {
      throw refusal("the SQL does not tell its type, so the file must, as in 'type: integer'");
    }
    if (bounds && !element.isNumber() && element.layout() != Type.Layout.LONG) {
      throw refusal("min and max are for numbers, dates, timestamps and intervals");
    }
    if (declared.type().isNested() && !type.equals(Type.list(declared.type()))) {
      throw refusal("columns is for rows, as in VALUES {" + name + "}");
    }
    if (values && element.isNested()) {
      throw refusal("allowed is for single values and lists of them");
    }
    if (declared.maxLength() != Integer.MAX_VALUE && !element.equals(Type.VARCHAR)) {
      throw refusal("max_length is for strings");
    }
    if (declared.maxItems() != ParameterDefinition.MAX_ITEMS && !type.isNested()) {
      throw refusal("max_items is for a list, as in IN ({" + name + "}), or rows");
    }
  }

  private Expr.Constant stated(String key, String text) {
    try {
      Expr.Constant constant = Parameters.constant(name, element(), text);
      if (constant.value() instanceof Double number && !Double.isFinite(number)) {
        throw refusal("expected a finite number");
      }
      return constant;
    } catch (ParameterException e) {
      throw refusal(key + ": " + e.reason());
    }
  }

  /** The value as the query takes it: a list is a List, and so is each row. */
  @Nullable Object accept(@Nullable Object value) {
    if (value == null || type.kind() != Type.Kind.LIST) {
      return scalar(value);
    }
    List<?> items = value instanceof List<?> list ? list : List.of(value);
    if (items.size() > declared.maxItems()) {
      throw refusal("expected at most " + declared.maxItems() + " items, not " + items.size());
    }
    List<@Nullable Object> accepted = new ArrayList<>(items.size());
    for (Object item : items) {
      try {
        accepted.add(isRows() ? row(item) : scalar(item));
      } catch (ParameterException e) {
        throw refusal("item " + (accepted.size() + 1) + ": " + e.reason());
      }
    }
    return accepted;
  }

  private List<@Nullable Object> row(@Nullable Object item) {
    List<String> names = element().children().stream().map(Field::name).toList();
    List<?> cells =
        switch (item) {
          case List<?> list when list.size() == names.size() -> list;
          case Map<?, ?> map when names.containsAll(map.keySet()) ->
              names.stream().map(map::get).toList();
          case null, default ->
              throw refusal("expected an object or an array with the columns " + names);
        };
    return IntStream.range(0, names.size())
        .<@Nullable Object>mapToObj(
            i -> {
              try {
                return typed(element().child(i), cells.get(i));
              } catch (ParameterException e) {
                throw refusal("column '" + names.get(i) + "': " + e.reason());
              }
            })
        .toList();
  }

  private @Nullable Object scalar(@Nullable Object value) {
    if (value == null) {
      if (!isNullable()) {
        throw refusal("null is not allowed");
      }
      return null;
    }
    Object typed = typed(element(), value);
    if (typed instanceof String text
        && text.codePointCount(0, text.length()) > declared.maxLength()) {
      throw refusal("expected at most " + declared.maxLength() + " characters");
    }
    if (min != null || max != null || !allowed.isEmpty()) {
      Expr.Constant constant = Parameters.constant(name, element(), typed);
      if (min != null && !inOrder(min, constant)) {
        throw refusal("expected at least " + declared.min());
      }
      if (max != null && !inOrder(constant, max)) {
        throw refusal("expected at most " + declared.max());
      }
      if (!allowed.isEmpty() && !allowed.contains(identity(constant))) {
        throw refusal("expected one of " + String.join(", ", declared.allowed()));
      }
    }
    return typed;
  }

  /** An inferred integer takes any number, as SQL compares any; a declared one does not. */
  private @Nullable Object typed(Type wanted, @Nullable Object value) {
    if (value instanceof Statement.Unsupported(String what)) {
      throw refusal("it is " + what);
    }
    Expr.Constant constant = Parameters.constant(name, wanted, value);
    if (value == null || !wanted.isInteger() || declared.type().equals(Type.NULL)) {
      return value;
    }
    BigDecimal number = constant.type().isFloat() ? null : magnitude(constant);
    if (number == null || number.stripTrailingZeros().scale() > 0) {
      throw refusal("expected a whole number of up to " + Type.MAX_PRECISION + " digits");
    }
    return number.setScale(0);
  }

  /** A month has no length, so it is in no order with an interval that has one; nor is NaN. */
  private static boolean inOrder(Expr.Constant low, Expr.Constant high) {
    if (low.value() instanceof Double || high.value() instanceof Double) {
      return low.value() instanceof Number first
          && high.value() instanceof Number second
          && first.doubleValue() <= second.doubleValue();
    }
    return low.type().equals(Type.MONTHS) == high.type().equals(Type.MONTHS)
        && magnitude(low).compareTo(magnitude(high)) <= 0;
  }

  private static BigDecimal magnitude(Expr.Constant constant) {
    return new BigDecimal(String.valueOf(constant.value()));
  }

  /** What is equal for two spellings of one value, such as 1.0 and 1. */
  private static Object identity(Expr.Constant constant) {
    return switch (Objects.requireNonNull(constant.value())) {
      case byte[] bytes -> ByteBuffer.wrap(bytes);
      case Number _ when constant.type().isNumber() && !constant.type().isFloat() ->
          magnitude(constant).stripTrailingZeros();
      default -> constant;
    };
  }

  private ParameterException refusal(String reason) {
    return new ParameterException(name, reason);
  }
}
