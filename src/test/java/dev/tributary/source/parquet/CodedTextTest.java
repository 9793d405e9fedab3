package dev.tributary.source.parquet;

import static dev.tributary.testing.Rows.row;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.Codec;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.FileSources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batches that span pages: with and without NULLs, and before and after a dictionary is full. */
class CodedTextTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field("n", Type.BIGINT),
          new Field("brief", Type.VARCHAR),
          new Field("wide", Type.VARCHAR));

  @AutoClose final FileSources sources = new FileSources();

  @Test
  void groupsAndConditionsSeeTheTextsThatWereWritten(@TempDir Path directory) throws IOException {
    List<List<Object>> rows = rows(new Random(1));
    byte[] file = FileSources.parquet(FIELDS, rows, 50_000, Codec.NONE, Set.of());
    SourceTable table = sources.parquet(Files.write(directory.resolve("a.parquet"), file));

    assertThat(sources.rows(table)).isEqualTo(rows);
    check("true", _ -> true, rows, table);
    check("n > 1", row -> (Long) row.get(0) > 1, rows, table);
    check("wide LIKE '%7'", row -> endsWith(row.get(2), "7"), rows, table);
    check("wide IS NULL", row -> row.get(2) == null, rows, table);
    check(
        "n < 30 OR brief LIKE '%1'",
        row -> (Long) row.get(0) < 30 || endsWith(row.get(1), "1"), rows, table);
  }

  private static List<List<Object>> rows(Random random) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 60_000; i++) {
      boolean isNull = i / 11_000 % 2 == 1 && random.nextInt(9) == 0;
      int key = i > 30_000 && i < 45_000 ? i : random.nextInt(40);
      rows.add(
          row(
              random.nextLong(100),
              isNull && key % 2 == 0 ? null : "b" + random.nextInt(12),
              isNull ? null : "w".repeat(100) + key));
    }
    return rows;
  }

  private static boolean endsWith(Object value, String end) {
    return value instanceof String text && text.endsWith(end);
  }

  private void check(
      String condition, Predicate<List<Object>> holds, List<List<Object>> rows, SourceTable table) {
    String sql = "SELECT brief, wide, count(*) FROM t WHERE " + condition + " GROUP BY 1, 2";
    List<List<Object>> expected = new ArrayList<>();
    rows.stream()
        .filter(holds)
        .collect(groupingBy(row -> row.subList(1, 3), counting()))
        .forEach((key, count) -> expected.add(row(key.get(0), key.get(1), count)));
    List<List<Object>> found = sources.read(sql, table).rows();

    assertThat(found).as(sql).hasSameSizeAs(expected);
    assertThat(Set.copyOf(found)).as(sql).isEqualTo(Set.copyOf(expected));
  }
}
