package dev.tributary.source.iceberg;

import static dev.tributary.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A file is shown to be skipped by deleting it. */
class IcebergPruningTest extends IcebergFixture {
  private static final long DAY = 86_400_000_000L;
  private static final Map<String, String> NO_STATISTICS =
      Map.of("write.metadata.metrics.default", "none");

  private static void remove(List<DataFile> files) throws IOException {
    for (DataFile file : files) {
      Files.delete(Path.of(file.location()));
    }
  }

  @Test
  void partitionsAreSkippedUnderEachFilesOwnSpec() throws IOException {
    Schema schema = schema("id long", "at timestamp");
    IcebergTable table = create(PartitionSpec.builderFor(schema).month("at"), NO_STATISTICS);
    table.append(List.of(row(1L, DAY), row(2L, 20 * DAY)));
    remove(table.append(List.of(row(3L, 40 * DAY), row(4L, null))));
    table.table().updateSpec().removeField("at_month").addField(Expressions.day("at")).commit();
    table.append(List.of(row(5L, DAY + 1)));
    remove(table.append(List.of(row(6L, 2 * DAY))));

    for (Queries queries : List.of(queries(), queriesOfALargeTable())) {
      assertThat(
              queries
                  .run("SELECT id FROM t WHERE at >= '1970-01-02' AND at < '1970-01-03'")
                  .column(0))
          .containsExactly(1L, 5L);
      assertThatThrownBy(() -> queries.run("SELECT id FROM t")).hasMessageContaining(".parquet");
    }
  }

  @Test
  void aLargeTableOpensOnlyTheManifestsOfThePartitionsThatItNeeds() throws IOException {
    IcebergTable table = create(PartitionSpec.builderFor(ID_NAME).identity("id"), Map.of());
    table.append(List.of(row(1L, "kept")));
    table.append(List.of(row(5000L, "lost")));
    ManifestFile last =
        table.table().currentSnapshot().dataManifests(table.table().io()).getFirst();
    Files.delete(Path.of(last.path()));
    String many =
        LongStream.range(0, 300).mapToObj(id -> String.valueOf(id * 3 + 1)).collect(joining(","));
    assertThat(queriesOfALargeTable().run("SELECT name FROM t WHERE id IN (" + many + ")").value())
        .isEqualTo("kept");
  }

  @Test
  void filesAreSkippedByTheirStatistics() throws IOException {
    IcebergTable table = create(schema("id long", "name string", "v double"));
    table.append(List.of(row(1L, "apple", 1.0), row(2L, null, Double.NaN)));
    remove(table.append(List.of(row(3L, "pear", 2.0), row(9L, "plum", 3.0))));
    for (String condition :
        List.of(
            "id = 2",
            "CAST(id AS DOUBLE) = 2",
            "name IS NULL",
            "v > 5",
            "id > 1 AND name LIKE 'a%' OR id < 3 AND v > 1")) {
      assertThat(queries().run("SELECT id FROM t WHERE " + condition).value()).isEqualTo(2L);
    }
    assertThat(queries().run("SELECT count(*) FROM t").value()).isEqualTo(4L);
  }

  @Test
  void aJoinsKeysSkipBucketsAndRanges() throws IOException {
    IcebergTable table = create(PartitionSpec.builderFor(ID_NAME).bucket("id", 2), Map.of());
    List<List<Object>> rows = LongStream.range(0, 2000).mapToObj(id -> row(id, "n")).toList();
    Object bucket = table.partition(rows.getFirst()).get(0, Object.class);
    remove(
        table.append(rows).stream()
            .filter(it -> !it.partition().get(0, Object.class).equals(bucket))
            .toList());
    remove(table.append(LongStream.range(5000, 25_000).mapToObj(id -> row(id, "far")).toList()));
    List<List<Object>> keys =
        rows.stream()
            .filter(it -> table.partition(it).get(0, Object.class).equals(bucket))
            .limit(300)
            .map(it -> it.subList(0, 1))
            .toList();
    SourceTable small =
        new MemoryTable(List.of("small"), List.of(new Field("id", Type.BIGINT)), keys, 100);

    Queries queries = new Queries(List.of(tables(source(warehouse, DB_T)).getFirst(), small));
    assertThat(queries.run("SELECT count(name) FROM t JOIN small USING (id)").value())
        .isEqualTo(300L);
  }

  @Test
  void aFieldOfAStructCanBeAPartitionsSource() throws IOException {
    Types.StructType inner =
        Types.StructType.of(Types.NestedField.required(3, "k", Types.LongType.get()));
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "s", inner));
    IcebergTable table = create(PartitionSpec.builderFor(schema).identity("s.k"), Map.of());
    table.append(List.of(row(1L, row(1L)), row(2L, null)));
    remove(table.append(List.of(row(3L, row(2L)))));
    for (Queries queries : List.of(queries(), queriesOfALargeTable())) {
      assertThat(queries.run("SELECT id FROM t WHERE s['k'] = 1").value()).isEqualTo(1L);
      assertThat(queries.run("SELECT id FROM t WHERE s['k'] IS NULL").value()).isEqualTo(2L);
    }
  }

  /** Values at the edges of partitions, as stored, and constants on and beside them, as SQL. */
  record Edges(String type, List<?> values, List<String> constants, List<Term> partitions) {
    Edges(String type, List<?> values, List<String> constants, Term... partitions) {
      this(type, values, constants, List.of(partitions));
    }

    @Override
    public String toString() {
      return type;
    }
  }

  static Stream<Edges> edges() {
    Term same = Expressions.ref("v");
    Term bucket = Expressions.bucket("v", 3);
    Term tens = Expressions.truncate("v", 10);
    List<String> times =
        Stream.of(
                "1969-12-31 00:00:00",
                "1969-12-31 23:59:59.999999",
                "1969-12-31 23:59:59.9999995",
                "1970-01-01 00:00:00",
                "1970-01-01 00:00:00.0000005",
                "1970-01-02 00:00:00",
                "2026-01-01 00:00:00")
            .map(time -> "TIMESTAMP '" + time + "'")
            .toList();
    return Stream.of(
        new Edges(
            "long",
            List.of(Long.MIN_VALUE, Long.MIN_VALUE + 9, -10L, -1L, 0L, 10L, Long.MAX_VALUE),
            List.of("-9223372036854775807", "-10", "-0.5", "0", "10", "9223372036854775807"),
            same,
            bucket,
            tens),
        new Edges(
            "int",
            List.of(Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE),
            List.of("-2147483649", "-2147483648", "-1", "2147483647", "4294967296"),
            same,
            bucket,
            tens),
        new Edges(
            "decimal(9,2)",
            Stream.of("-0.11", "-0.10", "0.00", "0.10").map(BigDecimal::new).toList(),
            List.of("-0.1", "-0.105", "0", "0.10", "100000000"),
            same,
            bucket,
            tens),
        new Edges(
            "double",
            List.of(Double.NEGATIVE_INFINITY, -0d, 0d, 1d, Double.NaN),
            List.of("0", "CAST('-0' AS DOUBLE)", "1", "CAST('NaN' AS DOUBLE)"),
            same),
        new Edges(
            "string",
            List.of("", "a", "ab", "b", "\uffff", "😀", "😀a"),
            List.of("''", "'a'", "'aa'", "'\uffff'", "'😀'"),
            same,
            bucket,
            Expressions.truncate("v", 1)),
        new Edges(
            "date",
            List.of(-366, -365, -1, 0, 31),
            List.of("DATE '1969-01-01'", "DATE '1969-12-31'", "DATE '1970-01-01'", times.get(1)),
            same,
            bucket,
            Expressions.year("v"),
            Expressions.month("v")),
        new Edges(
            "timestamp",
            List.of(-DAY - 1, -DAY, -DAY + 999_999, -1L, 0L, 1L, DAY),
            times,
            same,
            bucket,
            Expressions.day("v"),
            Expressions.hour("v")),
        new Edges(
            "timestamp_ns",
            List.of(-DAY * 1000, -DAY * 1000 + 999_999_999, -500L, -1L, 0L, 500L, DAY * 1000),
            times,
            same,
            bucket,
            Expressions.day("v"),
            Expressions.month("v")));
  }

  @ParameterizedTest
  @MethodSource("edges")
  void noConditionSkipsARowThatSatisfiesIt(Edges edges) {
    IcebergTable table = create(schema("id long", "v " + edges.type), V3);
    List<List<Object>> rows = new ArrayList<>(List.of(row(0L, null)));
    edges.values.forEach(value -> rows.add(row((long) rows.size(), value)));
    table.append(rows);
    for (Term partition : edges.partitions) {
      table.table().updateSpec().addField(partition).commit();
      table.append(rows);
      table.table().updateSpec().removeField(partition).commit();
    }
    Queries kept = queries();
    Queries large = queriesOfALargeTable();
    List<String> conditions = new ArrayList<>(List.of("v IS NULL", "v IS NOT NULL"));
    Random random = new Random(1);
    for (String constant : edges.constants) {
      Stream.of("=", "<>", "<", "<=", ">", ">=")
          .forEach(it -> conditions.add("v " + it + " " + constant));
      String other = edges.constants.get(random.nextInt(edges.constants.size()));
      conditions.add("v IN (" + constant + ", " + other + ")");
      conditions.add("v NOT IN (" + constant + ", " + other + ") OR v IS NULL");
    }
    for (String condition : conditions) {
      String sql = "SELECT id FROM t WHERE " + condition + " ORDER BY id";
      List<List<Object>> expected = kept.same(sql).rows();
      assertThat(large.run(sql).rows()).as(sql).isEqualTo(expected);
    }
  }
}
