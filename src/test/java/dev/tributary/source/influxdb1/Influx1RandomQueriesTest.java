package dev.tributary.source.influxdb1;

import static dev.tributary.source.influxdb1.Influx1Fixture.WEEK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random selections of sparse points in several shards, against the same rows in memory. */
class Influx1RandomQueriesTest {
  private static final List<String> TAGS = List.of("a", "b", "a b", "x,y=z", "é", "it's", "q\\r");
  private static final List<Double> FLOATS = List.of(-0.0, 0.0, 0.1, 2.0, -1e21, 1e-9, 1e308);
  private static final List<Long> INTEGERS =
      List.of(0L, 2L, -7L, (1L << 53) + 1, 1L << 53, Long.MAX_VALUE);
  private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");
  private static final List<Field> FIELDS =
      List.of(
          new Field("time", Type.TIMESTAMP),
          new Field("h", Type.VARCHAR),
          new Field("r", Type.VARCHAR),
          new Field("f", Type.DOUBLE),
          new Field("i", Type.BIGINT),
          new Field("b", Type.BOOLEAN),
          new Field("s", Type.VARCHAR));

  private final Random random = new Random(Long.getLong("seed", 1));
  private final List<List<Object>> rows = new ArrayList<>();

  @Test
  void serverAndMemoryAgree() {
    try (Influx1Fixture influx = new Influx1Fixture()) {
      influx.write(IntStream.range(0, 300).mapToObj(this::point).toArray(String[]::new));
      Queries server = influx.table("m");
      Queries memory = new Queries(List.of(new MemoryTable(List.of("t"), FIELDS, rows, 100)));
      int whole = 0;
      for (int n = 0; n < 400; n++) {
        String sql = query();
        Queries.Result result = server.run(sql);
        List<String> got = result.rows().stream().map(Object::toString).toList();
        List<String> wanted = memory.run(sql).rows().stream().map(Object::toString).toList();
        assertThat(got).as("%s%nsent as %s", sql, result.sent()).isEqualTo(wanted);
        whole += result.whole() && !got.isEmpty() ? 1 : 0;
      }
      assertThat(whole).isGreaterThan(100);
    }
  }

  /** Each of five shards lacks one column altogether. */
  private String point(int n) {
    int shard = n / 60;
    List<Object> row =
        Arrays.asList(
            (shard - 2) * WEEK + n,
            pick(TAGS),
            pick(TAGS),
            pick(FLOATS),
            pick(INTEGERS),
            random.nextBoolean(),
            "s" + n % 3);
    for (int column = 1; column < row.size(); column++) {
      if (column == shard + 1 || random.nextInt(3) == 0) {
        row.set(column, null);
      }
    }
    if (row.subList(3, 7).stream().allMatch(Objects::isNull)) {
      row.set(6, "only");
    }
    rows.add(row);
    StringBuilder series = new StringBuilder("m");
    StringJoiner fields = new StringJoiner(",");
    for (int column = 1; column < row.size(); column++) {
      String key = FIELDS.get(column).name() + "=";
      switch (row.get(column)) {
        case null -> {}
        case String tag when key.matches("[hr]=") ->
            series.append(',').append(key).append(tag.replaceAll("[ ,=]", "\\\\$0"));
        case String text -> fields.add(key + '"' + text + '"');
        case Long whole -> fields.add(key + whole + "i");
        case Object other -> fields.add(key + other);
      }
    }
    return series + " " + fields + " " + row.getFirst();
  }

  private String query() {
    String where =
        Stream.generate(() -> condition(1))
            .limit(random.nextInt(3))
            .map(c -> " AND " + c)
            .collect(Collectors.joining());
    String from = " FROM t WHERE true" + where;
    if (random.nextInt(6) == 0) {
      return "SELECT " + pick(List.of("count(*)", "max(time), min(time)")) + from;
    }
    String columns =
        Stream.generate(() -> pick(FIELDS).name())
            .limit(1 + random.nextInt(3))
            .distinct()
            .collect(Collectors.joining(", "));
    return "SELECT "
        + columns
        + from
        + " ORDER BY time"
        + pick(List.of("", " DESC"))
        + pick(List.of("", " LIMIT 3", " LIMIT 70", " LIMIT 5 OFFSET 62"));
  }

  private String condition(int depth) {
    String tag = pick(List.of("h", "r"));
    return switch (random.nextInt(depth > 0 ? 11 : 8)) {
      case 0, 1 -> tag + pick(List.of(" = ", " <> ")) + text();
      case 2 -> tag + " IN (" + text() + ", " + text() + ")";
      case 3 -> pick(FIELDS).name() + pick(List.of(" IS NULL", " IS NOT NULL"));
      case 4 ->
          compared("time", "TIMESTAMP '" + Timestamps.format((Long) pick(rows).getFirst()) + "'");
      case 5 -> compared("f", "CAST('" + pick(FLOATS) + "' AS DOUBLE)");
      case 6 -> compared("i", pick(INTEGERS).toString());
      case 7 -> pick(List.of("b", "b = false", "NOT b", "s = 's1'"));
      case 8 -> "NOT (" + condition(0) + ")";
      default -> "(" + condition(0) + " OR " + condition(0) + " AND " + condition(0) + ")";
    };
  }

  private String compared(String column, String value) {
    String operator = " " + pick(COMPARISONS) + " ";
    return random.nextBoolean() ? column + operator + value : value + operator + column;
  }

  private String text() {
    return random.nextInt(8) == 0 ? "''" : "'" + pick(TAGS).replace("'", "''") + "'";
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
