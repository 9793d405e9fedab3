package dev.tributary.source.mongo;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Timestamps;
import dev.tributary.source.Source;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MongoTypesTest {
  private static final String UUID = "ffffffff-0000-4000-8000-0123456789ab";
  private static final String ID = "ff00112233445566778899aa";

  @AutoClose private final MongoFixture mongo = new MongoFixture();

  /** The values of a field, followed by a null and a missing one, must read as expected. */
  private void roundTrip(String declared, String type, List<String> stored, Object... expected) {
    String name =
        mongo.collection(
            Stream.concat(stored.stream().map(v -> "{v: " + v + "}"), Stream.of("{v: null}", "{}"))
                .toArray(String[]::new));
    assertThat(mongo.columns(name, "column.v", declared))
        .containsExactly("_id VARCHAR", "v " + type);
    assertThat(mongo.table(name, "column.v", declared).run("SELECT v FROM t").column(0).toArray())
        .isEqualTo(Stream.concat(Stream.of(expected), Stream.of(null, null)).toArray());
  }

  @Test
  void inferredTypesHoldTheirExtremes() {
    roundTrip(null, "BOOLEAN", List.of("true", "false"), true, false);
    roundTrip(
        null,
        "BIGINT",
        List.of("-2147483648", "-9223372036854775808", "9223372036854775807"),
        (long) Integer.MIN_VALUE,
        Long.MIN_VALUE,
        Long.MAX_VALUE);
    roundTrip(
        null,
        "DOUBLE",
        List.of(
            "4.9E-324", "1.7976931348623157E308", "-0.0", "NaN", "-Infinity", "9007199254740992"),
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        -0.0,
        Double.NaN,
        Double.NEGATIVE_INFINITY,
        0x1p53);
    String nines = "-" + "9".repeat(32) + ".99";
    roundTrip(
        null,
        "DECIMAL(38, 2)",
        List.of(
            "NumberDecimal('" + nines + "')", "NumberDecimal('-0')", "NumberDecimal('1E+3')", "7"),
        Stream.of(nines, "0.00", "1000.00", "7.00").map(BigDecimal::new).toArray());
    roundTrip(null, "VARCHAR", List.of("''", "'a\\u0000b'", "'日本😀'"), "", "a\0b", "日本😀");
    roundTrip(null, "VARCHAR", List.of("ObjectId('" + ID + "')"), ID);
    roundTrip(null, "VARCHAR", List.of("UUID('" + UUID + "')"), UUID);
    roundTrip(
        null,
        "BINARY",
        List.of("BinData(0, '')", "BinData(128, 'AP8=')", "BinData(2, 'AP8=')"),
        new byte[0],
        new byte[] {0, -1},
        new byte[] {0, -1});
    roundTrip(
        null,
        "TIMESTAMPTZ",
        List.of("new Date(-9223372036854)", "new Date(-1)", "new Date(9223372036854)"),
        -9223372036854_000000L,
        -1_000_000L,
        9223372036854_000000L);
  }

  @Test
  void documentsAndArraysNest() {
    roundTrip(
        null,
        "STRUCT(a BIGINT, b STRUCT(c VARCHAR[]))[]",
        List.of("[]", "[{a: 1, b: {c: ['x', null]}}, null, {b: {}}, {b: null, a: 2}]"),
        List.of(),
        row(row(1L, row(row("x", null))), null, row(null, row((Object) null)), row(2L, null)));
    roundTrip(null, "DOUBLE[][]", List.of("[[1, 2.5], []]"), row(row(1.0, 2.5), row()));
  }

  @Test
  void declaredTypesReadOtherForms() {
    roundTrip("bigint", "BIGINT", List.of("5.0", "NumberDecimal('6.00')", "-0.0"), 5L, 6L, 0L);
    roundTrip(
        "DATE",
        "DATE",
        List.of("ISODate('9999-12-31T00:00:00Z')", "ISODate('1969-12-31T00:00:00Z')"),
        LocalDate.of(9999, 12, 31).toEpochDay(),
        -1L);
    roundTrip(
        "EPOCH_SECONDS",
        "TIMESTAMP",
        List.of("86400", "-1.0"),
        Timestamps.NANOS_PER_DAY,
        -1_000_000_000L);
    roundTrip("EPOCH_NANOS", "TIMESTAMP", List.of("9223372036854775807"), Long.MAX_VALUE);
    roundTrip(
        "ANY",
        "VARCHAR",
        List.of(
            "'a'",
            "1",
            "1.5",
            "true",
            "ObjectId('" + ID + "')",
            "new Date(0)",
            "/a.b/i",
            "{k: [1, 'x']}",
            "MinKey()",
            "Timestamp(1, 2)"),
        "a",
        "1",
        "1.5",
        "true",
        ID,
        "1970-01-01T00:00:00Z",
        "{\"$regularExpression\": {\"pattern\": \"a.b\", \"options\": \"i\"}}",
        "{\"k\": [1, \"x\"]}",
        "{\"$minKey\": 1}",
        "{\"$timestamp\": {\"t\": 1, \"i\": 2}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          BIGINT       | '5'                        | 'v' of the document with _id 7 holds the string "5"
          BIGINT       | 1.5                        | double 1.5
          BIGINT       | NaN                        | NaN
          BIGINT       | 9223372036854775808.0      | double
          BIGINT       | [1]                        | array [1]
          BIGINT       | undefined                  | undefined
          DOUBLE       | 9007199254740993           | long 9007199254740993
          DOUBLE       | 9223372036854775807        | long
          DOUBLE       | NumberDecimal('0.1')       | decimal
          DECIMAL(4,2) | NumberDecimal('1.005')     | 1.005
          DECIMAL(4,2) | 100                        | does not fit DECIMAL(4, 2)
          DECIMAL(4,2) | NumberDecimal('NaN')       | NaN
          VARCHAR      | 5                          | int 5
          BOOLEAN      | 0                          | int 0
          OBJECTID     | 'ff00112233445566778899aa' | string
          UUID         | BinData(3, 'AAAAAAAAAAAAAAAAAAAAAA==') | binData
          TIMESTAMP    | ISODate('9999-12-31T00:00:00Z') | 9999-12-31
          DATE         | ISODate('2024-01-01T10:00:00Z') | date
          BIGINT[]     | [1, 'x']                   | column.v[]: ANY
          BIGINT[]     | 1                          | does not fit BIGINT[]
          """)
  void aMisfitIsAnErrorThatNamesIt(String declared, String value, String message) {
    Queries table =
        mongo.table(mongo.collection("{_id: 7, v: " + value + "}"), "column.v", declared);
    assertThatThrownBy(() -> table.run("SELECT v FROM t"))
        .hasMessageContainingAll("Source 't'", "_id 7", message);
    assertThat(table.run("SELECT _id FROM t").value()).isEqualTo(7L);
  }

  @Test
  void theMostFrequentKindWinsAndTheRestAreReported() {
    String name =
        mongo.collection(
            "{_id: 1, a: {zip: 'x'}}", "{_id: 2, a: {zip: 9}}", "{_id: 3, a: {zip: 'y'}}");
    assertThatThrownBy(() -> mongo.table(name).run("SELECT a FROM t"))
        .hasMessageContainingAll("_id 2", "int 9", "VARCHAR", "column.a.zip: ANY");
    assertThat(mongo.table(name, "column.a.zip", "ANY").run("SELECT a['zip'] FROM t").column(0))
        .containsExactly("x", "9", "y");
  }

  @Test
  void theSampleTakesBothEndsAndAColumnOutlivesIt() {
    String name = mongo.collection("{_id: 1, old: 1}", "{_id: 2, middle: 1}", "{_id: 3, new: 1.5}");
    Source source = mongo.source(mongo.server.url(), name, "schema_infer_max_records", "2");
    assertThat(MongoFixture.columns(source))
        .containsExactly("_id BIGINT", "old BIGINT", "new DOUBLE");
    mongo.insert(name, "{_id: 4, newer: true}");
    mongo.run("{update: '%s', updates: [{q: {_id: 1}, u: {old: 'text'}}]}", name);
    assertThat(MongoFixture.columns(source))
        .containsExactly("_id BIGINT", "old VARCHAR", "new DOUBLE", "newer BOOLEAN");
    assertThat(MongoFixture.read(source).estimatedRows()).isEqualTo(4);
  }

  @Test
  void aValidatorGivesTheColumnsOfAnEmptyCollection() {
    mongo.run(
        """
        {create: 'valid', validator: {$jsonSchema: {properties: {
          key: {bsonType: 'string'}, n: {bsonType: ['int', 'long', 'null']}, x: {type: 'number'},
          either: {bsonType: ['int', 'string']},
          parts: {bsonType: 'array', items: {bsonType: 'object', properties: {at: {bsonType: 'date'}}}}
        }}}}""");
    assertThat(mongo.columns("valid", "primary_key", "key"))
        .containsExactly(
            "key VARCHAR",
            "n BIGINT",
            "x DOUBLE",
            "either VARCHAR",
            "parts STRUCT(at TIMESTAMPTZ)[]");
    assertThatThrownBy(() -> mongo.columns(mongo.collection()))
        .hasMessageContaining("has no documents");
    assertThatThrownBy(() -> mongo.columns("absent")).hasMessageContaining("has no collection");
  }

  @Test
  void aPrimaryKeyNamesTheIdUnlessItIsAFieldOfItsOwn() {
    String same = mongo.collection("{_id: 'a', n: 1, key: 'a'}", "{_id: 'b', n: 2}");
    Queries.Result found =
        mongo.table(same, "primary_key", "key").pushed("SELECT * FROM t WHERE key = 'b'");
    assertThat(found.rows()).containsExactly(row("b", 2L));
    assertThat(found.statement()).contains("{\"_id\": {\"$eq\": \"b\"}}");
    String own = mongo.collection("{n: 1, key: 'a'}");
    assertThat(mongo.table(own, "primary_key", "key").run("SELECT * FROM t").rows())
        .containsExactly(row("a", 1L));
  }

  @Test
  void declarationsAloneGiveColumnsInTheirOrder() {
    String name = mongo.collection("{a: {b: [{c: 1, other: 2}]}, 'x.y': 3, unread: 4}");
    String[] options = {
      "schema_infer_max_records", "0", "column.x\\.y", "DOUBLE", "column.a.b[].c", "BIGINT"
    };
    assertThat(mongo.columns(name, options))
        .containsExactly("x.y DOUBLE", "a STRUCT(b STRUCT(c BIGINT)[])");
    assertThat(mongo.table(name, options).run("SELECT * FROM t").rows())
        .containsExactly(row(3.0, row(row(row(1L)))));
  }

  @Test
  void documentsThatUseFieldsAsKeysAreText() {
    String keys =
        IntStream.rangeClosed(0, Shape.MAX_FIELDS)
            .mapToObj(i -> "k" + i + ": 1")
            .collect(Collectors.joining(", ", "{", "}"));
    assertThat(mongo.columns(mongo.collection("{_id: 1, map: " + keys + ", none: {}}")))
        .containsExactly("_id BIGINT", "map VARCHAR", "none VARCHAR");
    assertThatThrownBy(() -> mongo.columns(mongo.collection(keys)))
        .hasMessageContaining("more than 1000 fields");
  }
}
