package dev.tributary.function;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Pattern;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class FunctionsTest {
  private static final Path CASES = Path.of("src/test/resources/function");
  private static final String ARROW = " => ";

  @TestFactory
  Stream<DynamicTest> expressionsGiveTheirTypeAndValueOrError() throws IOException {
    return cases("values.txt", FunctionsTest::value);
  }

  @TestFactory
  Stream<DynamicTest> resolvingMakesEveryConversionExplicit() throws IOException {
    return cases("types.txt", expression -> show(expression) + " " + expression.type());
  }

  @Test
  void everyScalarFunctionHasACase() throws IOException {
    String cases = Files.readString(CASES.resolve("values.txt")).toLowerCase(Locale.ROOT);
    Stream<String> untested =
        Functions.topics().stream()
            .flatMap(topic -> topic.definitions().stream())
            .filter(definition -> definition.role() == Role.SCALAR)
            .map(Definition::name)
            .filter(
                name -> !cases.contains("\n" + name + "(") && !cases.contains(" " + name + " "));
    assertThat(untested).isEmpty();
  }

  @Test
  void aMapIsIndexedAndTakenApart() {
    List<Expr> map =
        List.of(
            new Expr.Constant(
                List.of(List.of("a", 1L), Arrays.asList("b", null)),
                Type.map(Type.VARCHAR, Type.BIGINT)));
    assertThat(
            Stream.of(
                    "item($0, 'a')",
                    "item($0, 'b')",
                    "item($0, 'c')",
                    "map_keys($0)",
                    "map_values($0)",
                    "cardinality($0)",
                    "$0")
                .map(sql -> value(Expressions.read(sql, map))))
        .containsExactly(
            "BIGINT 1",
            "BIGINT NULL",
            "BIGINT NULL",
            "VARCHAR[] [a, b]",
            "BIGINT[] [1, NULL]",
            "BIGINT 2",
            "MAP(VARCHAR, BIGINT) {a: 1, b: NULL}");
  }

  @Test
  void everyIntervalReadsBackFromItsText() {
    new Random(1)
        .longs(500)
        .map(nanos -> nanos >> Math.floorMod(nanos, 64))
        .forEach(
            nanos ->
                assertThat(Intervals.parse(Intervals.format(nanos), Type.INTERVAL))
                    .isEqualTo(nanos));
  }

  @Test
  void likeAgreesWithTheEquivalentRegularExpression() {
    Random random = new Random(2);
    String[] symbols = {"a", "a", "a", "é", "😀"};
    int matches = 0;
    for (int i = 0; i < 2000; i++) {
      StringBuilder text = new StringBuilder();
      StringBuilder pattern = new StringBuilder();
      int rarity = i % 2 == 0 ? 6 : 60;
      for (int length = random.nextInt(2 * rarity); length > 0; length--) {
        String symbol = symbols[random.nextInt(symbols.length)];
        text.append(symbol);
        pattern.append(
            switch (random.nextInt(rarity)) {
              case 0 -> "%";
              case 1 -> "_";
              case 2 -> random.nextBoolean() ? "" : "_" + symbol;
              default -> symbol;
            });
      }
      String like = i % 3 == 0 ? "%" + pattern + "%" : pattern.toString();
      boolean expected = Pattern.matches(like.replace("%", ".*").replace('_', '.'), text);
      assertThat(new LikePattern(like).matches(text.toString()))
          .as("%s LIKE %s", text, like)
          .isEqualTo(expected);
      matches += expected ? 1 : 0;
    }
    assertThat(matches).isBetween(200, 1800);
  }

  private static Stream<DynamicTest> cases(String file, Function<Expr, String> describe)
      throws IOException {
    return Files.readAllLines(CASES.resolve(file)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> line.split(ARROW, 2))
        .map(
            parts ->
                DynamicTest.dynamicTest(
                    parts[0],
                    () ->
                        assertThat(outcome(parts[0], describe)).as(parts[0]).isEqualTo(parts[1])));
  }

  static String outcome(String sql, Function<Expr, String> describe) {
    try {
      return describe.apply(Expressions.read(sql, List.of()));
    } catch (QueryException e) {
      return e.code() + ": " + e.getMessage();
    }
  }

  static String value(Expr expression) {
    Object value = RowFunction.evaluate(expression, column -> null);
    return expression.type()
        + " "
        + (value instanceof String text
            ? "'" + text + "'"
            : Values.format(value, expression.type()));
  }

  static String show(Expr expression) {
    return switch (expression) {
      case Expr.Call call when call.isCall("cast") -> show(call.argument(0)) + "::" + call.type();
      case Expr.Call call ->
          call.arguments().stream()
              .map(FunctionsTest::show)
              .collect(Collectors.joining(", ", call.function() + "(", ")"));
      case Expr.Constant constant -> Values.format(constant.value(), constant.type());
      case Expr.Parameter parameter -> parameter.name();
      case Expr.Ref ref -> "$" + ref.index();
    };
  }
}
