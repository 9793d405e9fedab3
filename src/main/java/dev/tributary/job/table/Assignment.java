package dev.tributary.job.table;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.job.JobException;
import dev.tributary.source.Output;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import dev.tributary.source.SourceColumn;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's columns a query's columns go to.
 *
 * @param targets the table's column for each of the query's
 */
record Assignment(OutputTable table, List<Integer> targets, BitSet given) {
  /** Refuses with every difference, unless the columns fit. */
  static Assignment of(List<Field> fields, OutputTable table) {
    List<SourceColumn> columns = table.columns();
    List<Integer> targets = new ArrayList<>();
    List<String> differences = new ArrayList<>();
    BitSet given = new BitSet();
    for (Field field : fields) {
      int target = find(field.name(), columns);
      targets.add(target);
      if (target < 0) {
        differences.add("the table has no column '" + field.name() + "'");
        continue;
      }
      SourceColumn column = columns.get(target);
      if (given.get(target)) {
        differences.add("two columns go to '" + column.name() + "'");
      } else if (!fits(field.type(), column.type())) {
        differences.add(
            "'%s' is %s in the query and %s in the table"
                .formatted(field.name(), field.type(), column.type()));
      }
      given.set(target);
    }
    table.key().stream()
        .filter(key -> !given.get(key))
        .forEach(key -> differences.add("the key '" + columns.get(key).name() + "' is missing"));
    if (!differences.isEmpty()) {
      String diff = String.join("; ", differences);
      throw new JobException(
          JobException.Kind.SCHEMA_MISMATCH,
          "The query does not fit '" + table.source() + "': " + diff,
          Map.of("table", table.source(), "diff", diff),
          null);
    }
    return new Assignment(table, targets, given);
  }

  Output.Row row(Batch batch, int row) {
    @Nullable Object[] values = new Object[table.columns().size()];
    for (int i = 0; i < targets.size(); i++) {
      Column from = batch.column(i);
      SourceColumn to = table.columns().get(targets.get(i));
      try {
        values[targets.get(i)] = convert(from.get(row), from.type(), to.type());
      } catch (ArithmeticException e) {
        return new Failure(Blame.ROW, "'" + to.name() + "' is out of range for " + to.type());
      }
    }
    return table.row(values, given);
  }

  /** As in a query: the exact name, or else the only one that differs in case alone. */
  private static int find(String name, List<SourceColumn> columns) {
    List<String> names = columns.stream().map(SourceColumn::name).toList();
    List<String> alike = names.stream().filter(name::equalsIgnoreCase).toList();
    return names.indexOf(alike.size() == 1 ? alike.getFirst() : name);
  }

  /** Only a float may round a number, and nothing becomes text. */
  private static boolean fits(Type from, Type to) {
    if (from.isNested() && from.kind() == to.kind()) {
      return from.children().size() == to.children().size()
          && IntStream.range(0, to.children().size())
              .allMatch(
                  i ->
                      from.children().get(i).name().equalsIgnoreCase(to.children().get(i).name())
                          && fits(from.child(i), to.child(i)));
    }
    return from.kind() == to.kind()
        || from.kind() == Type.Kind.NULL
        || (from.isInteger() && to.isNumber())
        || (from.isNumber() && to.isFloat())
        || (to.isTimestamp() && (from.isTimestamp() || from.kind() == Type.Kind.DATE));
  }

  private static @Nullable Object convert(@Nullable Object value, Type from, Type to) {
    if (value == null || from.equals(to)) {
      return value;
    }
    if (value instanceof List<?> items) {
      List<@Nullable Object> converted = new ArrayList<>();
      for (Object item : items) {
        int child = to.kind() == Type.Kind.STRUCT ? converted.size() : 0;
        converted.add(convert(item, from.child(child), to.child(child)));
      }
      return converted;
    }
    Number number = (Number) value;
    return switch (to.kind()) {
      case BIGINT -> Long.valueOf(((BigDecimal) value).longValueExact());
      case HUGEINT, DECIMAL -> value instanceof Long whole ? BigDecimal.valueOf(whole) : value;
      case DOUBLE -> Double.valueOf(number.doubleValue());
      case REAL -> {
        if (Float.isInfinite(number.floatValue()) && Double.isFinite(number.doubleValue())) {
          throw new ArithmeticException();
        }
        yield Double.valueOf(number.floatValue());
      }
      default ->
          from.isTimestamp()
              ? value
              : Long.valueOf(Math.multiplyExact((Long) value, Timestamps.NANOS_PER_DAY));
    };
  }
}
