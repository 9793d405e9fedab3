package dev.tributary.differential;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.corpus.Differences;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Compares our rows with DuckDB's. */
final class Answers {
  private Answers() {}

  /** Our rows, with dates and timestamps as DuckDB's driver gives them. */
  static List<List<Object>> of(List<Field> fields, List<List<Object>> rows) {
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(i -> value(fields.get(i).type(), row.get(i)))
                    .toList())
        .toList();
  }

  static boolean same(List<List<Object>> expected, List<List<Object>> actual, boolean ordered) {
    if (expected.size() != actual.size()) {
      return false;
    }
    List<List<Object>> left = ordered ? expected : sorted(expected);
    List<List<Object>> right = ordered ? actual : sorted(actual);
    return IntStream.range(0, left.size()).allMatch(i -> sameRow(left.get(i), right.get(i)));
  }

  /** The start of the rows from the first that differs. */
  static String difference(
      List<List<Object>> expected, List<List<Object>> actual, boolean ordered) {
    List<List<Object>> left = ordered ? expected : sorted(expected);
    List<List<Object>> right = ordered ? actual : sorted(actual);
    long same =
        IntStream.range(0, Math.min(left.size(), right.size()))
            .takeWhile(i -> sameRow(left.get(i), right.get(i)))
            .count();
    return "after %d equal rows, DuckDB has %s of %d and we have %s of %d"
        .formatted(
            same,
            left.stream().skip(same).limit(4).toList(),
            left.size(),
            right.stream().skip(same).limit(4).toList(),
            right.size());
  }

  private static Object value(Type type, Object value) {
    if (value instanceof Long count && type.isTimestamp()) {
      return Timestamps.toDateTime(count).toLocalDateTime();
    }
    return value instanceof Long days && type.equals(Type.DATE)
        ? LocalDate.ofEpochDay(days)
        : value;
  }

  private static boolean sameRow(List<Object> expected, List<Object> actual) {
    return expected.size() == actual.size()
        && IntStream.range(0, expected.size())
            .allMatch(
                i ->
                    (expected.get(i) instanceof Number left
                            && actual.get(i) instanceof Number right)
                        ? Differences.sameNumber(left, right)
                        : Objects.equals(expected.get(i), actual.get(i)));
  }

  /** Only the last column may be rounded, so both sides come into the same order. */
  private static List<List<Object>> sorted(List<List<Object>> rows) {
    Comparator<List<Object>> order = (_, _) -> 0;
    for (int i = 0; !rows.isEmpty() && i < rows.getFirst().size(); i++) {
      int column = i;
      order = order.thenComparing(row -> row.get(column), Comparator.nullsLast(Answers::compare));
    }
    return rows.stream().sorted(order).toList();
  }

  private static int compare(Object first, Object second) {
    if (!(first instanceof Number left && second instanceof Number right)) {
      return first.toString().compareTo(second.toString());
    }
    return left instanceof Double || right instanceof Double
        ? Double.compare(left.doubleValue() + 0.0, right.doubleValue() + 0.0)
        : new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString()));
  }
}
