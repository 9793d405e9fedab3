package dev.tributary.source.parquet;

import static dev.tributary.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.Codec;
import dev.tributary.function.Values;
import dev.tributary.source.SourceTable;
import dev.tributary.source.files.Bounds;
import dev.tributary.testing.FileSources;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever a scan leaves out by conditions, bounds or a top-N, the answer is that of all its rows.
 */
class SkippingTest {
  private static final int ROWS = 36_000;
  private static final List<Field> FIELDS =
      List.of(
          new Field("id", Type.BIGINT),
          new Field("n", Type.BIGINT),
          new Field("x", Type.DOUBLE),
          new Field("few", Type.BIGINT),
          new Field("tag", Type.VARCHAR),
          new Field("text", Type.VARCHAR),
          new Field("cost", Type.decimal(18, 2)));
  private static final List<String> KEYS =
      List.of("id", "n", "x", "few", "tag", "text", "cost", "part");
  private static final double[] ODD = {
    Double.NaN,
    Double.longBitsToDouble(-1),
    -0.0,
    0.0,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };

  /** No condition and no top-N passes a limit. */
  private static final String ALL_ROWS = "(SELECT * FROM t LIMIT 1000000)";

  @AutoClose final FileSources sources = new FileSources();
  @TempDir Path directory;
  private final Random random = new Random(1);

  /** Values that rise, with stretches of NULLs and a few strays. */
  private List<List<Object>> rows(int first, int count) {
    List<List<Object>> rows = new ArrayList<>();
    for (long id = first; id < first + count; id++) {
      boolean isNull = id / 9000 % 4 == 1 || (id / 9000 % 4 == 2 && random.nextInt(50) == 0);
      double x = random.nextInt(9000) == 0 ? ODD[random.nextInt(ODD.length)] : (id - 20_000) / 8.0;
      rows.add(
          row(
              id,
              isNull ? null : id + random.nextInt(random.nextInt(20_000) == 0 ? 90_000 : 50),
              random.nextInt(20_000) == 0 ? null : x,
              random.nextInt(5000) == 0 ? null : random.nextLong(5),
              isNull ? null : "t" + random.nextInt(20),
              random.nextInt(9) == 0 ? null : "é" + random.nextInt(1_000_000),
              BigDecimal.valueOf(random.nextLong(-9999, 9999), 2)));
    }
    return rows;
  }

  /** What is learnt of a file is kept only once the file is a little old. */
  private Path put(String name, List<Field> fields, List<List<Object>> rows, int groupRows)
      throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, FileSources.parquet(fields, rows, groupRows, Codec.SNAPPY, Set.of()));
    return Files.setLastModifiedTime(file, FileTime.fromMillis(random.nextInt(1 << 30)));
  }

  /** Two files of ours, one of which lacks columns, and DuckDB's, whose statistics omit NaN. */
  private SourceTable table() throws IOException, SQLException {
    put("d/part=1/a.parquet", FIELDS, rows(0, ROWS), 20_000);
    put(
        "d/part=3/a.parquet",
        FIELDS.subList(0, 2),
        rows(2 * ROWS, 3000).stream().map(it -> it.subList(0, 2)).toList(),
        1000);
    Path ours = put("other.parquet", FIELDS, rows(ROWS, ROWS), ROWS);
    Path theirs = Files.createDirectories(directory.resolve("d/part=2")).resolve("a.parquet");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("COPY (FROM '%s') TO '%s' (ROW_GROUP_SIZE 20000)".formatted(ours, theirs));
    }
    Files.setLastModifiedTime(theirs, FileTime.fromMillis(0));
    return sources.parquet(directory.resolve("d"));
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String term() {
    int near =
        random.nextBoolean()
            ? random.nextInt(2 * ROWS)
            : Zones.ROWS * random.nextInt(9) + random.nextInt(-1, 2);
    String compared = oneOf(" = ", " < ", " <= ", " > ", " >= ", " <> ");
    return oneOf(
        "id" + compared + near,
        "n" + compared + near,
        "n BETWEEN " + near + " AND " + (near + 60),
        "id IN (" + near + ", " + random.nextInt(2 * ROWS) + ", NULL)",
        "x" + compared + (near - 20_000) / 8,
        "x" + compared + oneOf("0", "1e9", "-1e9", "CAST('NaN' AS DOUBLE)"),
        oneOf("n", "x", "few", "tag") + oneOf(" IS NULL", " IS NOT NULL"),
        "few" + compared + random.nextInt(5),
        "few " + oneOf("IN", "NOT IN") + oneOf(" (1, 2)", " (1, NULL)"),
        "part " + oneOf("IN", "NOT IN") + oneOf(" (1, 3)", " (2, NULL)"),
        "tag" + compared + "'t" + random.nextInt(20) + "'",
        "text LIKE '%" + random.nextInt(1000) + "%'",
        "cost" + compared + random.nextInt(-99, 99) + ".5",
        "(few <> 0 AND id / few > " + near + ")",
        "id % 1000 = 7");
  }

  private String condition() {
    return oneOf(
        "true",
        term(),
        term(),
        term() + " AND " + term(),
        term() + " OR " + term(),
        "NOT (" + term() + ") AND " + term());
  }

  private String query() {
    String key = KEYS.get(random.nextInt(KEYS.size()));
    String order = key + oneOf("", " DESC") + oneOf("", " NULLS FIRST", " NULLS LAST");
    String limit = " LIMIT " + oneOf("1", "7", "7 OFFSET 30", "300");
    String where = " FROM t WHERE " + condition();
    return oneOf(
        "SELECT count(*), sum(id)" + where,
        "SELECT part, count(*)" + where + " GROUP BY 1 ORDER BY 1",
        "SELECT tag, count(n), sum(cost), min(text)" + where + " GROUP BY 1 ORDER BY 1",
        "SELECT *" + where + " ORDER BY " + order + ", id" + oneOf("", " DESC") + limit,
        "SELECT id + 1, text" + where + " ORDER BY " + order + ", id" + limit,
        "SELECT * FROM (SELECT *%s UNION ALL SELECT * FROM t WHERE %s) ORDER BY %s, id%s"
            .formatted(where, condition(), order, limit),
        // Ties may go either way, and the two zeros tie.
        "SELECT " + (key.equals("x") ? "x + 0" : key) + where + " ORDER BY " + order + limit);
  }

  @Test
  void generatedQueriesGiveTheAnswerOfAllRows() throws IOException, SQLException {
    SourceTable table = table();
    for (int i = 0; i < Integer.getInteger("skipping.queries", 120); i++) {
      assertAsOfAllRows(query(), table);
    }
  }

  @Test
  void aTopNByAKeyOfAnyTypeGivesTheAnswerOfAllRows() throws IOException, SQLException {
    List<String> keys =
        List.of(
            "h % 2 = 0",
            "(h / 7)::REAL",
            "DATE '1970-01-01' + (h - 500)::INT",
            "make_timestamp(h - 500)",
            "encode('é' || h)",
            "h::UBIGINT << 54",
            "md5(h::VARCHAR)::UUID",
            "TIME '00:00:00' + to_milliseconds(h * 50)",
            "to_seconds(h)");
    Path file = directory.resolve("a.parquet");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          COPY (SELECT id, %s FROM (
            SELECT range AS id, nullif(range * 37 %% 1000 // (1 + range // 2048), 7) AS h FROM range(12000)))
          TO '%s' (ROW_GROUP_SIZE 2048)"""
              .formatted(
                  keys.stream().map(it -> it + " AS k" + keys.indexOf(it)).collect(joining(", ")),
                  file));
    }
    SourceTable table = sources.parquet(Files.setLastModifiedTime(file, FileTime.fromMillis(0)));
    for (int key = 0; key < keys.size(); key++) {
      for (String order : List.of("", " DESC", " NULLS FIRST", " DESC NULLS LAST")) {
        assertAsOfAllRows("SELECT id FROM t ORDER BY k" + key + order + ", id LIMIT 40", table);
      }
    }
  }

  private void assertAsOfAllRows(String sql, SourceTable table) {
    assertThat(sources.read(sql, table).rows())
        .as(sql)
        .isEqualTo(sources.read(sql.replace("FROM t", "FROM " + ALL_ROWS), table).rows());
  }

  @Test
  void measuredBoundsHoldEveryFloat() {
    try (Scope scope = sources.memory.open("bounds");
        Arena arena = scope.arena()) {
      for (int i = 0; i < 500; i++) {
        List<Double> values =
            Stream.generate(
                    () ->
                        random.nextBoolean()
                            ? ODD[random.nextInt(ODD.length)]
                            : random.nextGaussian())
                .limit(1 + random.nextInt(4))
                .toList();
        ColumnBuilder column = new ColumnBuilder(Type.DOUBLE, 0, arena);
        values.forEach(column::append);
        Bounds bounds = Zones.measure(column.build());
        assertThat(values)
            .allMatch(it -> bounds.least() == null || Values.compare(bounds.least(), it) <= 0)
            .allMatch(
                it -> bounds.greatest() == null || Values.compare(it, bounds.greatest()) <= 0);
      }
    }
  }

  @Test
  void aPartitionThatIsNotOpenedIsTestedAllTheSame() throws IOException {
    put("d/part=1/a.parquet", FIELDS, rows(0, 3), 10);
    put("d/part=2/a.parquet", FIELDS, rows(0, 5), 10);
    SourceTable table = sources.parquet(directory.resolve("d"));
    for (String columns : List.of("count(*)", "count(id)")) {
      String sql = "SELECT " + columns + " FROM t WHERE part NOT IN (2, NULL) OR part = 2";
      assertThat(sources.read(sql, table).rows()).containsExactly(row(5L));
    }
  }

  @Test
  void aTopNReadsTheBestRowGroupsFirstAndSkipsTheOthers() throws IOException {
    SourceTable table = sources.parquet(put("a.parquet", FIELDS, rows(0, 20_000), 100));
    long all = sources.read("SELECT id, text FROM t", table).bytes();
    for (String order : List.of("id", "id DESC")) {
      FileSources.Read top =
          sources.read("SELECT id, text FROM t ORDER BY " + order + " LIMIT 3", table);
      assertThat(top.rows()).hasSize(3);
      assertThat(top.bytes()).isLessThan(all / 4);
    }
  }

  @Test
  void whatALookupLearnsServesTheNextUntilTheFileIsReplaced() throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    for (long id = 0; id < 150_000; id++) {
      rows.add(row(id << 32 | random.nextInt(1 << 30)));
    }
    SourceTable table = sources.parquet(put("a.parquet", FIELDS.subList(0, 1), rows, rows.size()));
    String sql = "SELECT id FROM t WHERE id = " + rows.get(5).getFirst();
    long first = sources.read(sql, table).bytes();
    FileSources.Read second = sources.read(sql, table);
    assertThat(second.rows()).containsExactly(rows.get(5));
    assertThat(second.bytes()).isLessThan(first / 2);

    put("a.parquet", FIELDS.subList(0, 1), rows.reversed(), rows.size());
    assertThat(sources.read(sql, table).rows()).containsExactly(rows.get(5));
  }

  /** As {@code cp -p} does with the files of a reproducible build. */
  @Test
  void aFileThatIsOverwrittenWithItsSizeAndTimeKeptIsReadAnew() throws IOException {
    Path file = put("a.parquet", FIELDS.subList(0, 1), List.of(row(99L)), 1);
    byte[] other = Files.readAllBytes(put("b.parquet", FIELDS.subList(0, 1), List.of(row(98L)), 1));
    assertThat(file).hasSize(other.length);
    SourceTable table = sources.parquet(file);
    String sql = "SELECT id FROM t WHERE id = 98";
    assertThat(sources.read(sql, table).rows()).isEmpty();

    FileTime modified = Files.getLastModifiedTime(file);
    Object changed = Files.getAttribute(file, "unix:ctime");
    do {
      Files.setLastModifiedTime(Files.write(file, other), modified);
    } while (Files.getAttribute(file, "unix:ctime").equals(changed));
    assertThat(sources.read(sql, table).rows()).containsExactly(row(98L));
  }
}
