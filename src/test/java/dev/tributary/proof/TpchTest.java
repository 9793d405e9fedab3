package dev.tributary.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Tables;
import dev.tributary.testing.Tpch;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The 22 queries at scale factor 0.01, against the answers that come with Trino's generator. */
class TpchTest {
  private static final double SCALE = 0.01;

  /** Which tables are in ClickHouse, as decimals. The others are CSV files, as doubles. */
  private static final Map<String, Predicate<String>> PLACEMENTS =
      Map.of(
          "files",
          _ -> false,
          "clickhouse",
          _ -> true,
          "facts in clickhouse",
          List.of("lineitem", "orders", "partsupp")::contains,
          "alternating",
          List.of("lineitem", "customer", "part", "nation")::contains);

  private static final Map<String, SourceTable> IN_FILES = new HashMap<>();
  private static final Map<String, SourceTable> IN_CLICKHOUSE = new HashMap<>();

  @BeforeAll
  static void load(@TempDir Path directory) throws IOException {
    String database = ClickHouseServer.shared().createDatabase();
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      Path file = Tpch.writeCsv(table, SCALE, directory);
      Tpch.load(table, file, database);
      IN_FILES.put(name, Tables.csv(name, file));
      IN_CLICKHOUSE.put(name, Tables.clickHouse(database, name));
    }
  }

  static Stream<Arguments> runs() {
    return IntStream.rangeClosed(1, 22)
        .boxed()
        .flatMap(
            query ->
                Stream.concat(
                    PLACEMENTS.keySet().stream()
                        .sorted()
                        .map(where -> Arguments.of(query, where, true)),
                    Stream.of(Arguments.of(query, "clickhouse", false))));
  }

  @ParameterizedTest(name = "Q{0}, {1}, pushdown {2}")
  @MethodSource("runs")
  void everyQueryGivesItsKnownAnswer(int number, String placement, boolean pushdown)
      throws IOException {
    List<SourceTable> tables =
        IN_FILES.keySet().stream()
            .map(
                name -> (PLACEMENTS.get(placement).test(name) ? IN_CLICKHOUSE : IN_FILES).get(name))
            .toList();
    Queries queries = new Queries(tables);
    String sql = Tpch.query(number);
    List<Field> fields = queries.bind(sql, pushdown).fields();
    List<List<@Nullable Object>> rows = queries.run(sql, pushdown).rows();

    List<String> answer =
        Resources.readLines(
                Resources.getResource(TpchTable.class, "queries/q" + number + ".result"), UTF_8)
            .stream()
            .filter(line -> !line.startsWith("--") && !line.isBlank())
            .toList();
    assertThat(rows).hasSameSizeAs(answer);
    for (int row = 0; row < rows.size(); row++) {
      List<String> cells = Splitter.on('|').splitToList(answer.get(row));
      for (int column = 0; column < fields.size(); column++) {
        check(rows.get(row).get(column), fields.get(column).type(), cells.get(column));
      }
    }
  }

  /** The answers round averages and quotients, so a float need match only the digits shown. */
  private static void check(@Nullable Object actual, Type type, String expected) {
    switch (actual) {
      case null -> assertThat(expected).isEqualToIgnoringCase("null");
      case Double real -> {
        double lastDigit = new BigDecimal(expected).ulp().doubleValue();
        double tolerance = Math.max(lastDigit / 2 * 1.001, Math.abs(real) * 1e-12);
        assertThat(real).isCloseTo(Double.parseDouble(expected), within(tolerance));
      }
      case Long days when type.equals(Type.DATE) ->
          assertThat(LocalDate.ofEpochDay(days)).hasToString(expected);
      case Number exact ->
          assertThat(new BigDecimal(exact.toString())).isEqualByComparingTo(expected);
      default -> assertThat(actual.toString().strip()).isEqualTo(expected.strip());
    }
  }
}
