package dev.tributary.source.influxdb1;

import com.google.common.collect.Lists;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.influxdb.TimeRange;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A selection as a statement, for the fields that the measurement has.
 *
 * <p>The server leaves out a point that has none of the selected fields. So unless a condition
 * already demands a field, the statement mentions them all: the unread numbers as products with
 * zero, and the unread booleans as conjunctions, which cost a few bytes a row.
 */
final class Select {
  /** The first and the last time that the server stores. It refuses a bound beyond them. */
  private static final TimeRange STORABLE = new TimeRange(Long.MIN_VALUE + 2, Long.MAX_VALUE - 1);

  /** The server's time to plan an expression grows with the cube of its length. */
  private static final int MAX_OPERANDS = 32;

  /**
   * One cell of each row, after the time.
   *
   * @param key null if the value is not needed
   */
  record Cell(String expression, @Nullable Key key, Stored stored) {}

  private final Selection selection;
  private final TimeRange range;
  private final List<Cell> cells = new ArrayList<>();
  private boolean mentionsField;

  /** Throws SCHEMA_CHANGED if a column that the selection uses has another type by now. */
  Select(Selection selection, Map<String, Set<Stored>> fields) {
    this.selection = selection;
    this.range = selection.range().intersect(STORABLE);
    Map<String, Set<Stored>> unread = new TreeMap<>(fields);
    for (Key key : new LinkedHashSet<>(Plans.concat(selection.outputs(), selection.compared()))) {
      if (key.role() == Key.Role.TAG) {
        cells.add(new Cell(key.asTag(), key, Stored.STRING));
      } else if (key.role() == Key.Role.FIELD) {
        addField(key, Objects.requireNonNullElse(unread.remove(key.name()), Set.of()));
      }
    }
    if (selection.compared().isEmpty()) {
      mention(unread);
    }
  }

  private void addField(Key key, Set<Stored> types) {
    if (!types.isEmpty()
        && !selection.table().connector().typeOf(key.name(), types).equals(key.type())) {
      throw new QueryException(
          Code.SCHEMA_CHANGED, "InfluxDB's field '" + key.name() + "' has changed its type");
    }
    if (types.contains(Stored.UNSIGNED)
        && (types.contains(Stored.FLOAT) || types.contains(Stored.INTEGER))) {
      // The server casts them all to each other, and then -1 cannot be told from 2^64 - 1.
      throw new QueryException(
          Code.SOURCE_FAILED,
          "InfluxDB's field '"
              + key.name()
              + "' holds both signed and unsigned numbers, and cannot be read");
    }
    for (Stored type : types) {
      cells.add(
          new Cell(type.of(key.name()), selection.outputs().contains(key) ? key : null, type));
      mentionsField = true;
    }
  }

  private void mention(Map<String, Set<Stored>> fields) {
    List<String> numbers = new ArrayList<>();
    List<String> truths = new ArrayList<>();
    List<String> expressions = new ArrayList<>();
    fields.forEach(
        (name, types) -> {
          for (Stored type : types) {
            switch (type) {
              case FLOAT, INTEGER -> numbers.add(type.of(name));
              case BOOLEAN -> truths.add(type.of(name));
              case STRING, UNSIGNED -> expressions.add(type.of(name));
            }
            mentionsField = true;
          }
        });
    Stream.of(
            Lists.partition(numbers, MAX_OPERANDS).stream()
                .map(some -> "0 * " + String.join(" * ", some)),
            Lists.partition(truths, MAX_OPERANDS).stream().map(some -> String.join(" & ", some)),
            expressions.stream())
        .flatMap(some -> some)
        .forEach(expression -> cells.add(new Cell(expression, null, Stored.STRING)));
  }

  List<Cell> cells() {
    return cells;
  }

  /** Whether no point can match, so that there is nothing to ask. */
  boolean isEmpty() {
    return !mentionsField || range.first() > range.last();
  }

  String text() {
    StringBuilder text = new StringBuilder("SELECT ");
    text.append(cells.stream().map(Cell::expression).collect(Collectors.joining(", ")));
    text.append(" FROM ").append(selection.table().connector().from());
    List<String> conditions = new ArrayList<>();
    if (range.first() != STORABLE.first()) {
      conditions.add("time >= " + range.first());
    }
    if (range.last() != STORABLE.last()) {
      conditions.add("time <= " + range.last());
    }
    conditions.addAll(selection.conditions());
    if (!conditions.isEmpty()) {
      text.append(" WHERE ").append(String.join(" AND ", conditions));
    }
    if (selection.descending()) {
      text.append(" ORDER BY time DESC");
    }
    if (selection.limit() > 0) {
      text.append(" LIMIT ").append(selection.limit());
    }
    return text.toString();
  }
}
