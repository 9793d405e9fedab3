package dev.tributary.source.iceberg;

import com.google.common.math.LongMath;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import dev.tributary.function.Values;
import dev.tributary.source.Condition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A query's conditions on the columns that a table is partitioned by, in the library's terms. It
 * holds for at least the rows that the SQL keeps. Floats and UUIDs are left out, since the library
 * orders them in another way.
 */
final class PartitionFilter {
  private final TableMetadata table;
  private final List<NestedField> scanned;
  private final Expression expression;
  private final Map<Integer, Evaluator> bySpec = new HashMap<>();

  /** The condition's columns are the {@code scanned} ones. */
  PartitionFilter(TableMetadata table, List<NestedField> scanned, Expr condition) {
    this.table = table;
    this.scanned = scanned;
    List<Condition.Column> columns = new ArrayList<>();
    for (NestedField field : scanned) {
      columns.add(new Condition.Column(columns.size(), List.of(), Columns.type(field.type())));
    }
    List<Condition> conditions =
        condition.conjuncts().stream()
            .map(conjunct -> Condition.of(conjunct, columns))
            .filter(Objects::nonNull)
            .toList();
    this.expression = translate(new Condition.All(conditions));
  }

  Expression expression() {
    return expression;
  }

  boolean mayMatch(PartitionSpec spec, StructLike partition) {
    return bySpec
        .computeIfAbsent(
            spec.specId(),
            _ ->
                new Evaluator(
                    spec.partitionType(), Projections.inclusive(spec).project(expression)))
        .eval(partition);
  }

  private Expression translate(Condition condition) {
    return switch (condition) {
      case Condition.All all -> join(all.parts(), Expressions::and, Expressions.alwaysTrue());
      case Condition.Any any -> join(any.parts(), Expressions::or, Expressions.alwaysFalse());
      case Condition.IsNull test ->
          on(
              test.column(),
              key -> key.test(test.negated() ? Operation.NOT_NULL : Operation.IS_NULL));
      case Condition.Compare test ->
          on(test.column(), key -> key.compare(test.operator(), test.value()));
      case Condition.In test ->
          on(test.column(), key -> test.negated() ? key.any() : key.among(test.values()));
    };
  }

  /** In halves, since the library recurses through a chain. */
  private Expression join(List<Condition> parts, BinaryOperator<Expression> by, Expression empty) {
    int half = parts.size() / 2;
    return switch (parts.size()) {
      case 0 -> empty;
      case 1 -> translate(parts.getFirst());
      default ->
          by.apply(
              join(parts.subList(0, half), by, empty),
              join(parts.subList(half, parts.size()), by, empty));
    };
  }

  private Expression on(Condition.Column column, Function<Key, Expression> test) {
    NestedField field = scanned.get(column.index());
    for (String member : column.fields()) {
      field = field.type().asStructType().field(member);
    }
    int id = field.fieldId();
    List<PartitionField> uses =
        table.specs().stream().flatMap(spec -> spec.getFieldsBySourceId(id).stream()).toList();
    Schema schema = table.schema();
    return uses.isEmpty() || !isComparable(field)
        ? Expressions.alwaysTrue()
        : test.apply(new Key(schema.findColumnName(id), field.type(), uses));
  }

  private static boolean isComparable(NestedField field) {
    return switch (field.type().typeId()) {
      case BOOLEAN, INTEGER, LONG, DECIMAL, DATE, TIMESTAMP, TIMESTAMP_NANO, STRING, BINARY -> true;
      default -> false;
    };
  }

  /** A column from which partition values are computed. */
  private record Key(String name, Type type, List<PartitionField> uses) {
    private static final int NANOS_PER_MICRO = 1000;

    Expression test(Operation operation) {
      return Expressions.predicate(operation, name);
    }

    Expression any() {
      return test(Operation.NOT_NULL);
    }

    Expression compare(Condition.Operator operator, Object value) {
      // Between two microseconds, the bound is the earlier one, and "less" takes it in.
      boolean between = type.typeId() == TypeID.TIMESTAMP && (Long) value % NANOS_PER_MICRO != 0;
      return switch (operator) {
        case EQUAL -> test(Operation.EQ, value);
        case NOT_EQUAL -> between ? any() : test(Operation.NOT_EQ, value);
        case LESS -> below(between ? Operation.LT_EQ : Operation.LT, value);
        case LESS_OR_EQUAL -> below(Operation.LT_EQ, value);
        case GREATER -> above(Operation.GT, value);
        case GREATER_OR_EQUAL -> above(Operation.GT_EQ, value);
      };
    }

    /** Against manifests the library ignores a list of over 200, so the range is given too. */
    Expression among(List<Object> values) {
      if (values.isEmpty()) {
        return Expressions.alwaysFalse();
      }
      // Its projection of a list onto an identity partition takes nanoseconds for microseconds.
      boolean misread =
          type.typeId() == TypeID.TIMESTAMP_NANO
              && uses.stream().anyMatch(use -> use.transform().isIdentity());
      return Expressions.and(
          misread ? any() : Expressions.in(name, values.stream().map(this::literal).toList()),
          compare(Condition.Operator.GREATER_OR_EQUAL, Collections.min(values, Values::compare)),
          compare(Condition.Operator.LESS_OR_EQUAL, Collections.max(values, Values::compare)));
    }

    private Expression above(Operation operation, Object value) {
      // Before 1970, the library files the end of an hour's first second under the hour before.
      if (Columns.type(type).isTimestamp() && (Long) value < 0) {
        return test(
            Operation.GT_EQ, LongMath.saturatedSubtract((Long) value, Timestamps.NANOS_PER_SECOND));
      }
      return wraps(value) ? any() : test(operation, value);
    }

    private Expression below(Operation operation, Object value) {
      Long least = least();
      return least != null && wraps(least)
          ? Expressions.or(test(operation, value), test(Operation.EQ, least))
          : test(operation, value);
    }

    /** Truncation puts the very least integers into a partition among the greatest. */
    @SuppressWarnings("unchecked") // A transform takes what its source's type says.
    private boolean wraps(Object value) {
      Long least = least();
      if (least == null) {
        return false;
      }
      long number = Math.clamp((Long) value, least, ~least);
      Object stored = type.typeId() == TypeID.LONG ? (Object) number : (Object) (int) number;
      return uses.stream()
          .map(use -> (Transform<Object, Number>) use.transform())
          .filter(transform -> transform.toString().startsWith("truncate"))
          .anyMatch(truncate -> truncate.bind(type).apply(stored).longValue() > number);
    }

    private @Nullable Long least() {
      return switch (type) {
        case Types.IntegerType _ -> Long.valueOf(Integer.MIN_VALUE);
        case Types.LongType _ -> Long.valueOf(Long.MIN_VALUE);
        default -> null;
      };
    }

    private Expression test(Operation operation, Object value) {
      return Expressions.predicate(operation, name, List.of(literal(value)));
    }

    private Object literal(Object value) {
      return switch (type.typeId()) {
        case TIMESTAMP -> Math.floorDiv((Long) value, NANOS_PER_MICRO);
        case TIMESTAMP_NANO -> Expressions.nanos((Long) value);
        case BINARY -> ByteBuffer.wrap((byte[]) value);
        default -> value;
      };
    }
  }
}
