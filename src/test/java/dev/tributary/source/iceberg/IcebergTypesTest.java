package dev.tributary.source.iceberg;

import static dev.tributary.testing.Rows.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Types, and how columns are found in files that were written under another schema. */
class IcebergTypesTest extends IcebergFixture {
  record Extremes(String type, List<?> stored, List<?> read) {
    Extremes(String type, Object... same) {
      this(type, List.of(same), List.of(same));
    }

    @Override
    public String toString() {
      return type;
    }
  }

  static Stream<Extremes> extremes() {
    long micros = Long.MAX_VALUE / 1000;
    List<Integer> ints = List.of(Integer.MIN_VALUE, Integer.MAX_VALUE);
    List<Long> widened = ints.stream().map(Long::valueOf).toList();
    List<Float> floats = List.of(Float.NEGATIVE_INFINITY, -0f, Float.MIN_VALUE, Float.NaN);
    List<UUID> uuids = List.of(new UUID(0, 1), new UUID(-1, -1));
    List<byte[]> bytes = List.of(new byte[] {0, 0}, new byte[] {-1, -1});
    List<ByteBuffer> buffers = bytes.stream().map(ByteBuffer::wrap).toList();
    BigDecimal widest = new BigDecimal("9".repeat(28) + "." + "9".repeat(10));
    return Stream.of(
        new Extremes("boolean", false, true),
        new Extremes("int", ints, widened),
        new Extremes("long", Long.MIN_VALUE, Long.MAX_VALUE),
        new Extremes("float", floats, floats.stream().map(Float::doubleValue).toList()),
        new Extremes("double", -Double.MAX_VALUE, -0d, Double.POSITIVE_INFINITY, Double.NaN),
        new Extremes("decimal(9,2)", new BigDecimal("-9999999.99"), new BigDecimal("0.01")),
        new Extremes("decimal(18,0)", new BigDecimal("9".repeat(18))),
        new Extremes("decimal(38,10)", widest.negate(), widest),
        new Extremes("date", List.of(-719_162, 2_932_896), List.of(-719_162L, 2_932_896L)),
        new Extremes("time", List.of(0L, 86_399_999_999L), List.of("00:00:00", "23:59:59.999999")),
        new Extremes("timestamp", List.of(-micros, micros), List.of(-micros * 1000, micros * 1000)),
        new Extremes("timestamptz", List.of(-1L, micros), List.of(-1000L, micros * 1000)),
        new Extremes("timestamp_ns", -Long.MAX_VALUE, Long.MAX_VALUE),
        new Extremes("timestamptz_ns", -1L, Long.MAX_VALUE),
        new Extremes("string", "", "\0'\\", "\uffff".repeat(20), "😀".repeat(20)),
        new Extremes("uuid", uuids, uuids.stream().map(UUID::toString).toList()),
        new Extremes("fixed[2]", buffers, bytes),
        new Extremes("binary", buffers, bytes));
  }

  /** A file for each value, first with its statistics and then as a partition's value. */
  @ParameterizedTest
  @MethodSource("extremes")
  void eachTypeKeepsItsExtremesAndIsFoundByThem(Extremes type) {
    IcebergTable table = create(schema("id long", "v " + type.type), V3);
    List<Object> expected = new ArrayList<>();
    for (int pass = 0; pass < 2; pass++) {
      for (int i = 0; i <= type.stored.size(); i++) {
        boolean last = i == type.stored.size();
        table.append(List.of(row((long) expected.size(), last ? null : type.stored.get(i))));
        expected.add(last ? null : type.read.get(i));
      }
      if (pass == 0) {
        table.table().updateSpec().addField("v").commit();
      }
    }
    for (Queries queries : List.of(queries(), queriesOfALargeTable())) {
      assertThat(queries.run("SELECT v FROM t ORDER BY id").column(0))
          .containsExactlyElementsOf(expected);
      for (int id = 0; id < type.stored.size(); id++) {
        String same =
            "SELECT count(*) FROM t WHERE v = (SELECT max(v) FROM t WHERE id = " + id + ")";
        assertThat(queries.run(same).value()).isEqualTo(2L);
      }
      assertThat(queries.run("SELECT count(*) FROM t WHERE v IS NULL").value()).isEqualTo(2L);
    }
  }

  @Test
  void aTimestampBeyondOurRangeIsAnErrorThatNamesItsColumn() {
    create(schema("id long", "until timestamp")).append(List.of(row(1L, 253_402_300_799_000_000L)));
    assertThat(refusal("SELECT * FROM t WHERE until > '2020-01-01'")).contains("until", "2261");
    assertThat(ids()).containsExactly(1L);
  }

  @Test
  void columnsShowTheirStoredTypes() {
    create(
        new Schema(
            required(1, "n", Types.IntegerType.get()),
            optional(2, "at", Types.TimestampType.withoutZone())));
    assertThat(tables(source(warehouse, DB_T)).getFirst().columns())
        .extracting(it -> row(it.name(), it.nullable(), it.arrowType()))
        .containsExactly(row("n", false, "Int32"), row("at", true, "Timestamp(Microsecond, None)"));
    assertThat(rows("SELECT * FROM t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3"})
  void columnsAreFoundByIdWhateverTheyAreCalledNow(String version) {
    IcebergTable table =
        create(
            schema("id int", "a string", "b string", "gone string", "f float", "d decimal(5,2)"),
            Map.of("format-version", version));
    table.append(List.of(row(1, "a1", "b1", "old", 0.5f, new BigDecimal("1.25"))));
    table.table().updateSchema().renameColumn("a", "c").deleteColumn("gone").commit();
    table.table().updateSchema().renameColumn("b", "a").commit();
    table
        .table()
        .updateSchema()
        .addColumn("gone", Types.LongType.get())
        .updateColumn("id", Types.LongType.get())
        .updateColumn("f", Types.DoubleType.get())
        .updateColumn("d", Types.DecimalType.of(20, 2))
        .moveFirst("a")
        .commit();
    BigDecimal wide = new BigDecimal("123456789012345678.90");
    table.append(List.of(row("b2", 1L << 40, "a2", 0.1, wide, 7L)));

    List<Object> old = row("b1", 1L, "a1", 0.5, new BigDecimal("1.25"), null);
    assertThat(rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(old, row("b2", 1L << 40, "a2", 0.1, wide, 7L));
    assertThat(
            rows(
                "SELECT * FROM t WHERE id = 1 AND a = 'b1' AND f = 0.5 AND d = 1.25 AND gone IS NULL"))
        .containsExactly(old);
  }

  @Test
  void nestedFieldsAreFoundByIdToo() {
    Types.StringType text = Types.StringType.get();
    Types.IntegerType integer = Types.IntegerType.get();
    IcebergTable table =
        create(
            new Schema(
                optional(1, "id", Types.LongType.get()),
                optional(
                    2, "s", Types.StructType.of(optional(5, "x", integer), optional(6, "y", text))),
                optional(
                    3,
                    "l",
                    Types.ListType.ofOptional(7, Types.StructType.of(optional(8, "p", text)))),
                optional(
                    4,
                    "m",
                    Types.MapType.ofOptional(
                        9, 10, text, Types.StructType.of(optional(11, "n", integer))))));
    table.append(
        List.of(
            row(1L, row(1, "y"), Arrays.asList(row("p"), null), Map.of("k", row(5))),
            row(2L, null, List.of(), null)));
    table
        .table()
        .updateSchema()
        .renameColumn("s.x", "z")
        .deleteColumn("s.y")
        .addColumn("l", "q", text)
        .commit();
    table
        .table()
        .updateSchema()
        .addColumn("s", "x", text)
        .deleteColumn("l.element.p")
        .updateColumn("m.value.n", Types.LongType.get())
        .commit();

    assertThat(rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(
            row(1L, row(1L, null), row(row((Object) null), null), List.of(row("k", row(5L)))),
            row(2L, null, List.of(), null));
    assertThat(rows("SELECT id FROM t WHERE s['z'] = 1")).containsExactly(row(1L));
  }

  @Test
  void olderRowsHaveAnAddedColumnsInitialDefault() {
    IcebergTable table = create(schema("id long"), V3);
    table.append(List.of(row(1L)));
    table
        .table()
        .updateSchema()
        .addRequiredColumn("n", Types.IntegerType.get(), Literal.of(7))
        .addColumn("s", Types.StringType.get(), Literal.of("none"))
        .addColumn("at", Types.TimestampType.withoutZone(), Literal.of("1970-01-01T00:00:01"))
        .addColumn("u", Types.UnknownType.get())
        .commit();
    table.table().updateSchema().updateColumnDefault("s", Literal.of("for writers")).commit();
    table.append(List.of(row(2L, 8, null, 0L, null)));

    assertThat(rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(row(1L, 7L, "none", 1_000_000_000L, null), row(2L, 8L, null, 0L, null));
    assertThat(rows("SELECT id FROM t WHERE s = 'none' AND n = 7")).containsExactly(row(1L));
    assertThat(rows("SELECT id FROM t WHERE s IS NULL")).containsExactly(row(2L));
  }

  @Test
  void aRequiredColumnThatAFileLacksIsAnError() {
    IcebergTable table = create(schema("id long"));
    table.append(List.of(row(1L)));
    table
        .table()
        .updateSchema()
        .allowIncompatibleChanges()
        .addRequiredColumn("n", Types.LongType.get())
        .commit();
    assertThat(refusal("SELECT n FROM t")).contains("lacks the required field 'n'");
  }

  @Test
  void adoptedFilesAreReadByTheNameMappingWithTheirPartitionsValue() throws SQLException {
    Path file = warehouse.resolve("elsewhere.parquet");
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute(
          "COPY (SELECT 'x' AS extra, 'one' AS name, 1::BIGINT AS id) TO '" + file + "'");
    }
    Schema schema = schema("id long", "name string", "region string");
    IcebergTable table = create(PartitionSpec.builderFor(schema).identity("region"), Map.of());
    table.adopt(List.of(file), table.partition(row(0L, "", "eu")));
    table.table().updateSchema().renameColumn("name", "title").commit();
    table.append(List.of(row(2L, "two", "us")));

    assertThat(rows("SELECT id, title, region FROM t ORDER BY id"))
        .containsExactly(row(1L, "one", "eu"), row(2L, "two", "us"));
    table.table().updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
    assertThat(refusal("SELECT * FROM t")).contains("no field ids", "schema.name-mapping.default");
  }

  @Test
  void aPlanIsRefusedOnceTheColumnsHaveChangedAndNeverReadsTheWrongOne() {
    IcebergTable table = create(ID_NAME);
    table.append(List.of(row(1L, "one")));
    Queries planned = queries();
    table.table().updateSchema().deleteColumn("name").commit();
    assertThatThrownBy(() -> planned.run("SELECT name FROM t"))
        .isInstanceOfSatisfying(
            QueryException.class,
            it -> assertThat(it.code()).isEqualTo(QueryException.Code.SCHEMA_CHANGED));
    table.table().updateSchema().addColumn("name", Types.StringType.get()).commit();
    assertThat(planned.run("SELECT name FROM t").value()).isNull();
  }

  @Test
  void aVariantIsRefusedByNameOnlyWhereItIsRead() {
    IcebergTable table = create(schema("id long"), V3);
    table.append(List.of(row(1L)));
    table.table().updateSchema().addColumn("payload", Types.VariantType.get()).commit();
    assertThat(refusal("SELECT * FROM t")).contains("variant", "'payload'");
    assertThat(ids()).containsExactly(1L);
  }
}
