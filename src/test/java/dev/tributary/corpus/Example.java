package dev.tributary.corpus;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/**
 * One record of the corpus. {@code docs/development.md} describes the format.
 *
 * @param place its file and line
 * @param expected the rows, or parts of the error's message
 */
record Example(
    String place, List<String> directives, String sql, boolean fails, List<String> expected) {
  private static final double TOLERANCE = 1e-12;

  /** Checks the records that apply to the placement, a few at a time, and reports every failure. */
  static void checkAll(List<Example> examples, Placement placement, Consumer<Example> check) {
    List<Executable> outcomes = new ArrayList<>();
    try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
      for (Example example : examples) {
        if (!example.says("skipif", placement)) {
          Future<?> outcome = pool.submit(() -> check.accept(example));
          outcomes.add(() -> assertDoesNotThrow(() -> outcome.get(), example.place()));
        }
      }
    }
    assertAll(placement.toString(), outcomes);
  }

  /** What follows each directive of this name. */
  List<String> arguments(String directive) {
    return directives.stream()
        .filter(line -> line.startsWith(directive + " "))
        .map(line -> line.substring(directive.length() + 1))
        .toList();
  }

  /** Whether the directive names this placement, or the start of its name. */
  boolean says(String directive, Object placement) {
    return arguments(directive).stream()
        .flatMap(names -> Stream.of(names.split(" ")))
        .anyMatch(placement.toString()::startsWith);
  }

  Map<String, Object> parameters() {
    Map<String, Object> values = new LinkedHashMap<>();
    for (String argument : arguments("param")) {
      String[] parts = argument.split(" ", 2);
      JsonNode value = Corpus.json(parts[1]);
      values.put(
          parts[0],
          value.isNumber()
              ? value.decimalValue()
              : value.isBoolean() ? (Object) value.booleanValue() : value.textValue());
    }
    return values;
  }

  /** Throws unless these are the expected rows, each a JSON array or object. */
  void checkRows(Iterable<JsonNode> rows) {
    List<JsonNode> missing = new ArrayList<>();
    (fails ? List.<String>of() : expected)
        .forEach(line -> missing.add(Corpus.json("[" + line + "]")));
    boolean ordered = isOrdered();
    boolean right = !fails;
    StringBuilder shown = new StringBuilder();
    for (JsonNode row : rows) {
      shown.append('\n').append(line(row));
      JsonNode match =
          missing.stream()
              .limit(ordered ? 1 : missing.size())
              .filter(e -> sameMembers(e, row))
              .findFirst()
              .orElse(null);
      right &= missing.remove(match);
    }
    if (!right || !missing.isEmpty()) {
      throw failure("the rows" + shown);
    }
  }

  /**
   * Throws unless this error is the expected one. Each source has its own words for a value that
   * cannot be computed, so a record without a message asks only for that kind of error.
   */
  void checkError(String message, boolean badValue) {
    if (!fails
        || !expected.stream().allMatch(message::contains)
        || (expected.isEmpty() && !badValue)) {
      throw failure("the error " + message);
    }
  }

  /** A row as the corpus writes it. */
  static String line(JsonNode row) {
    return String.join(", ", row.valueStream().map(JsonNode::toString).toList());
  }

  private AssertionError failure(String outcome) {
    return new AssertionError(
        "%s\n%s\nexpected\n%s\nbut got %s"
            .formatted(place, sql, String.join("\n", expected), outcome));
  }

  private boolean isOrdered() {
    String outermost = sql;
    for (String last = ""; !last.equals(outermost); ) {
      last = outermost;
      outermost = outermost.replaceAll("\\([^()]*\\)", "");
    }
    return outermost.contains("ORDER BY");
  }

  private static boolean sameMembers(JsonNode expected, JsonNode actual) {
    var members = actual.elements();
    return expected.size() == actual.size()
        && expected.valueStream().allMatch(value -> same(value, members.next()));
  }

  private static boolean same(JsonNode expected, JsonNode actual) {
    if (expected.isNumber() && actual.isNumber()) {
      BigDecimal value = expected.decimalValue().stripTrailingZeros();
      boolean rounded = value.scale() > 0 && value.precision() >= 14 && value.precision() <= 17;
      return rounded
          ? Math.abs(actual.doubleValue() / value.doubleValue() - 1) < TOLERANCE
          : value.compareTo(actual.decimalValue()) == 0;
    }
    if (expected.isTextual() && actual.isTextual()) {
      // ClickHouse's timestamps are written with a Z, and the other sources' without.
      return actual.textValue().equals(expected.textValue())
          || (actual.textValue().equals(expected.textValue() + "Z")
              && actual.textValue().matches("[\\d-]+T[\\d:.]+Z"));
    }
    if (expected.isContainerNode() && expected.getNodeType() == actual.getNodeType()) {
      return expected.propertyStream().allMatch(member -> actual.has(member.getKey()))
          && sameMembers(expected, actual);
    }
    return expected.equals(actual);
  }
}
