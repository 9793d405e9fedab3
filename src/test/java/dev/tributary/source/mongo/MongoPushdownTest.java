package dev.tributary.source.mongo;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.source.Source;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MongoPushdownTest {
  private static final String LOW = "0".repeat(23) + "a";
  private static final String HIGH = "f".repeat(24);
  private static final String UUID = "80000000-0000-4000-8000-000000000000";

  /** A field, how SQL reads it, values that it holds, and constants to compare it with. */
  private record Sample(String field, String sql, List<String> stored, List<String> constants) {
    Sample(String field, String stored, String constants) {
      this(field, field, List.of(stored.split(" +")), List.of(constants.split(" +")));
    }
  }

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample(
              "n", "0 1 2 2.0 -5 9007199254740993", "0 2 1.5 -0.5 2e0 9007199254740992 NULL"),
          new Sample(
              "f",
              "0.0 -0.0 1 1.5 NaN Infinity -Infinity",
              "0 1 1.5 'NaN'::DOUBLE 'Infinity'::DOUBLE '-Infinity'::DOUBLE"),
          new Sample("m", "NumberDecimal('1.50') NumberDecimal('-0.01') 2", "1.5 2 1.505 0"),
          new Sample(
              "s", "'' 'a' 'A' 'ab' '$s' 'é' '\uffee' '😀'", "'' 'a' 'B' '$s' '\uffee' '😀'"),
          new Sample("b", "true false", "true false"),
          new Sample(
              "o",
              "ObjectId('%s') ObjectId('%s')".formatted(LOW, HIGH),
              "'%s' '%s' '%S' 'x'".formatted(LOW, HIGH, HIGH)),
          new Sample(
              "u",
              "UUID('%s') UUID('%s')".formatted(UUID, UUID.replace('8', '7')),
              "'%s' '%s' '8'".formatted(UUID, UUID.replace('4', '3'))),
          new Sample(
              "at",
              "ISODate('1969-12-31T23:59:59.999Z') ISODate('1970-01-01T00:00:00Z') ISODate('1970-01-01T00:00:00.001Z')",
              "'1970-01-01' '1970-01-01T00:00:00.0005' '1969-12-31T23:59:59.9995' '1970-01-01'::DATE"),
          new Sample("d", "d['x']", List.of("{x:1}", "{x:2}", "{x:null}", "{}"), List.of("1", "2")),
          new Sample("l", "l", List.of("[]", "[1]", "[null]", "[1,2]"), List.of("[1]")));

  @AutoClose private final MongoFixture mongo = new MongoFixture();

  @ParameterizedTest
  @ValueSource(strings = {"plain", "indexed", "collated"})
  void randomConditionsGiveTheSameRowsWhereverTheyRun(String name) {
    Random random = new Random(name.hashCode());
    mongo.run(
        "{create: '%s'%s}",
        name, name.equals("collated") ? ", collation: {locale: 'en', strength: 1}" : "");
    mongo.insert(
        name, IntStream.range(0, 80).mapToObj(i -> document(i, random)).toArray(String[]::new));
    if (!name.equals("plain")) {
      mongo.run(
          "{createIndexes: '%s', indexes: %s}",
          name,
          List.of("n", "f", "m", "s", "b", "o", "u", "at", "d.x").stream()
              .map(path -> "{key: {'%s': 1}, name: '%<s'}".formatted(path))
              .toList());
    }
    Queries table = mongo.table(name, "column.n", "BIGINT");
    int pushed = 0;
    for (int i = 0; i < 150; i++) {
      String select = i % 5 == 0 ? "count(*)" : "_id";
      pushed +=
          table.same("SELECT " + select + " FROM t WHERE " + condition(random, 2)).whole() ? 1 : 0;
    }
    assertThat(pushed).isGreaterThan(60);
  }

  private static String document(int id, Random random) {
    List<String> fields = new ArrayList<>(List.of("_id: " + id));
    for (Sample sample : SAMPLES) {
      int choice = random.nextInt(6);
      if (choice > 0) {
        fields.add(sample.field + ": " + (choice == 1 ? "null" : any(sample.stored, random)));
      }
    }
    return "{" + String.join(", ", fields) + "}";
  }

  private static String condition(Random random, int depth) {
    Sample sample = any(SAMPLES, random);
    String value = any(sample.constants, random);
    String operator = any(List.of("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"), random);
    String not = random.nextBoolean() ? " NOT" : "";
    return switch (random.nextInt(depth == 0 ? 3 : 0, 10)) {
      case 0 -> "NOT (" + condition(random, depth - 1) + ")";
      case 1 -> "(%s AND %s)".formatted(condition(random, depth - 1), condition(random, depth - 1));
      case 2 -> "(%s OR %s)".formatted(condition(random, depth - 1), condition(random, depth - 1));
      case 3 -> sample.sql + " IS" + not + " NULL";
      case 4 -> "%s%s IN (%s, %s)".formatted(sample.sql, not, value, any(sample.constants, random));
      case 5 -> "s" + not + " LIKE " + any(List.of("'a%'", "'\uffee%'", "'_%'"), random);
      case 6 -> value + " " + operator + " " + sample.sql;
      default -> sample.sql + " " + operator + " " + value;
    };
  }

  private static <T> T any(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nanIsTheGreatestNumber(boolean indexed) {
    String name =
        mongo.collection(
            "{_id: 1, f: 1.0}", "{_id: 2, f: NaN}", "{_id: 3, f: -Infinity}", "{_id: 4}");
    if (indexed) {
      mongo.index(name, "{f: 1}");
    }
    Queries table = mongo.table(name);
    assertThat(table.pushed("SELECT _id FROM t WHERE f > 1").value()).isEqualTo(2L);
    assertThat(table.pushed("SELECT _id FROM t WHERE f < 1").value()).isEqualTo(3L);
    assertThat(table.pushed("SELECT _id FROM t WHERE f = 'NaN'::DOUBLE").value()).isEqualTo(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v > 3", "v <= 3", "v <> 1", "v NOT IN (1, 2)", "v IS NOT NULL"})
  void aRangeOrANegationReportsAValueOfAnotherType(String condition) {
    Queries table =
        mongo.table(mongo.collection("{_id: 1, v: 1}", "{_id: 2, v: 5}", "{_id: 3, v: '5'}"));
    for (String select : List.of("_id", "count(*)")) {
      assertThatThrownBy(() -> table.run("SELECT " + select + " FROM t WHERE " + condition))
          .hasMessageContainingAll("_id 3", "string \"5\"");
    }
  }

  @Test
  void aMisfitIsNeitherNullNorEqual() {
    Queries table =
        mongo.table(
            mongo.collection("{_id: 1, v: 5}", "{_id: 2}", "{_id: 3, v: '5'}", "{_id: 4, v: 1}"));
    assertThat(table.run("SELECT _id FROM t WHERE v = 5").value()).isEqualTo(1L);
    assertThat(table.run("SELECT _id FROM t WHERE v IS NULL").value()).isEqualTo(2L);
  }

  @Test
  void anArrayThatMatchesByAnElementIsReported() {
    String name =
        mongo.collection(
            "{_id: 1, v: 5, d: {x: 1}}",
            "{_id: 2, v: [5, null], d: [{x: 1}]}",
            "{_id: 3, v: 1, d: {}}");
    for (String condition : List.of("v = 5", "v IS NULL", "d['x'] = 1")) {
      for (String select : List.of("_id", "count(*)")) {
        assertThatThrownBy(
                () -> mongo.table(name).run("SELECT " + select + " FROM t WHERE " + condition))
            .hasMessageContainingAll("_id 2", "array");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v = 5",
        "v IN (5, 6)",
        "v > 3",
        "v <> 1",
        "v IS NULL",
        "v IS NOT NULL",
        "d['x'] = 5"
      })
  void anArrayIsReportedWhateverItsElementsWhereNoIndexIsAtStake(String condition) {
    for (String array : List.of("[]", "[1]", "[1, 9, null]")) {
      String name =
          mongo.collection(
              "{_id: 1, v: 5, d: {x: 5}}",
              "{_id: 2, v: %s, d: %<s}".formatted(array),
              "{_id: 3, v: 1, d: {x: 1}}");
      Queries table = mongo.table(name);
      for (String select : List.of("_id", "count(*)")) {
        assertThatThrownBy(() -> table.run("SELECT " + select + " FROM t WHERE " + condition))
            .hasMessageContainingAll("_id 2", "array");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "[1]", "[1, 9, null]"})
  void aRangeOrANegationReportsAnArrayThatAnIndexHasMet(String array) {
    String name = mongo.collection("{_id: 1, v: 5, d: {x: 5}}", "{_id: 3, v: 1, d: {x: 1}}");
    List.of("{other: 1, v: 1}", "{'d.x': 1}", "{other: 'text'}")
        .forEach(keys -> mongo.index(name, keys));
    Source source = mongo.source(mongo.server.url(), name);
    Queries table = new Queries(List.of(MongoFixture.read(source)));
    assertThat(table.pushed("SELECT _id FROM t WHERE v > 3").statement()).doesNotContain("array");

    mongo.insert(name, "{_id: 2, v: %s, d: %<s}".formatted(array));
    MongoFixture.read(source);
    for (String condition :
        List.of("v > 3", "v <> 1", "v NOT IN (1, 2)", "v IS NOT NULL", "d['x'] < 7")) {
      for (String select : List.of("_id", "count(*)")) {
        assertThatThrownBy(() -> table.run("SELECT " + select + " FROM t WHERE " + condition))
            .hasMessageContainingAll("_id 2", "array");
      }
    }
    for (String lookup : List.of("v = 5", "v IN (5, 6)", "d['x'] = 5")) {
      assertThat(table.run("SELECT _id FROM t WHERE " + lookup).value()).isEqualTo(1L);
    }
  }

  @Test
  void aConditionThatAnIndexMayNeedIsLeftAsItIs() {
    String name = mongo.collection("{_id: 1, k: 1, p: 1, w: {x: 1}, wide: 1}");
    mongo.index(name, "{'w.$**': 1}");
    mongo.run(
        "{createIndexes: '%s', indexes: [{key: {k: 1}, name: 'k', partialFilterExpression: {$or: [{p: 1}, {p: 2}]}}]}",
        name);
    Queries table = mongo.table(name);
    for (String field : List.of("_id", "k", "p", "w['x']", "wide")) {
      String sent = table.pushed("SELECT _id FROM t WHERE " + field + " = 1").statement();
      assertThat(sent.contains("array")).as(sent).isEqualTo(field.equals("wide"));
    }
  }

  @Test
  void columnsLimitsAndCountsArePushed() {
    Queries table =
        mongo.table(
            mongo.collection(
                "{_id: 1, a: 1, b: 1}", "{_id: 2, a: 2}", "{_id: 3, a: 2.0}", "{_id: 4, a: 2}"),
            "column.a",
            "BIGINT");
    Queries.Result page = table.pushed("SELECT a, _id, a FROM t WHERE a = 2 LIMIT 1 OFFSET 1");
    assertThat(page.rows()).containsExactly(row(2L, 3L, 2L));
    assertThat(page.statement())
        .contains("{\"a\": {\"$eq\": 2}}")
        .endsWith("{\"_id\": 1, \"a\": 1}).limit(2)");
    assertThat(table.pushed("SELECT count(*) FROM t").value()).isEqualTo(4L);
    assertThat(table.pushed("SELECT count(*) FROM t WHERE a = 2 AND _id > 1").value())
        .isEqualTo(3L);
    assertThat(table.pushed("SELECT count(*) FROM t WHERE a = 9").value()).isEqualTo(0L);
    assertThat(table.notPushed("SELECT count(b) FROM t").value()).isEqualTo(1L);
    assertThat(table.same("SELECT _id FROM t OFFSET 3").value()).isEqualTo(4L);
    assertThat(table.same("SELECT _id FROM t LIMIT 9223372036854775807 OFFSET 3").value())
        .isEqualTo(4L);
  }

  @Test
  void namesAndValuesThatLookLikeOperatorsStayText() {
    Queries table =
        mongo.table(
            mongo.collection(
                "{_id: 1, 'a.b': 1, a: {b: 2}, '$where': 3, '': 4, s: '{\"$ne\": 1}'}",
                "{_id: 2, s: 'x'}"));
    assertThat(table.notPushed("SELECT \"$where\", a['b'] FROM t WHERE \"a.b\" = 1").rows())
        .containsExactly(row(3L, 2L));
    assertThat(
            table
                .with(Map.of("s", "{\"$ne\": 1}"))
                .pushed("SELECT _id FROM t WHERE s = {s}")
                .value())
        .isEqualTo(1L);
  }

  @Test
  void aFilterThatTheServerWouldRefuseStaysHere() {
    Queries table = mongo.table(mongo.collection("{_id: 1, s: 'a'}"));
    assertThat(
            table
                .with(Map.of("s", "b".repeat(17 << 20)))
                .run("SELECT _id FROM t WHERE s <> {s}")
                .value())
        .isEqualTo(1L);
  }

  @Test
  void viewsAndTimeSeriesAreTables() {
    String name = mongo.collection("{_id: 1, s: 'a'}", "{_id: 2, s: 'A'}");
    mongo.run(
        "{create: 'alike', viewOn: '%s', pipeline: [], collation: {locale: 'en', strength: 1}}",
        name);
    mongo.run("{create: 'exact', viewOn: '%s', pipeline: [{$unset: '_id'}]}", name);
    for (String view : List.of("alike", "exact")) {
      assertThat(mongo.table(view).same("SELECT s FROM t WHERE s = 'A' LIMIT 1").value())
          .isEqualTo("A");
      assertThat(mongo.table(view).same("SELECT count(*) FROM t WHERE s < 'a'").value())
          .isEqualTo(1L);
    }
    mongo.run("{create: 'series', timeseries: {timeField: 'at', metaField: 'host'}}");
    mongo.insert(
        "series",
        "{at: new Date(1), host: 'a', v: 1.5}",
        "{at: new Date(2), host: 'a', v: NaN}",
        "{at: new Date(3), host: 'a'}");
    Queries series = mongo.table("series");
    assertThat(series.pushed("SELECT v FROM t WHERE at > '1970-01-01T00:00:00.0015'").statement())
        .contains("{\"at\": {\"$gt\":");
    for (String condition :
        List.of("v > 2", "v < 2", "v = 1.5", "v IS NULL", "v = 'NaN'::DOUBLE")) {
      assertThat(series.pushed("SELECT at FROM t WHERE " + condition).rows())
          .as(condition)
          .hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "en"})
  void lookupsRangesAndJoinKeysUseIndexes(String locale) {
    String name = "large_" + locale;
    mongo.run("{create: '%s', collation: {locale: '%s'}}", name, locale);
    mongo.insert(
        name,
        IntStream.range(0, 2000)
            .mapToObj(
                i ->
                    "{_id: ObjectId('%024x'), n: %<d, bare: 0, f: %<d.5, s: 's%<d', d: {x: %<d}}"
                        .formatted(i))
            .toArray(String[]::new));
    List.of("{n: 1}", "{f: 1}", "{s: 1}", "{'d.x': 'hashed'}")
        .forEach(keys -> mongo.index(name, keys));
    Queries tables =
        new Queries(
            List.of(
                MongoFixture.read(mongo.source(mongo.server.url(), name)),
                MongoFixture.read(
                    mongo.named(
                        "k",
                        mongo.server.url(),
                        mongo.collection("{n: 3, s: 's3'}", "{n: 1900, s: 's1900'}")))));
    mongo.run("{profile: 2}");
    for (String sql :
        List.of(
            "t WHERE _id IN ('%024x', '%024x')".formatted(5, 1000),
            "t WHERE _id > '%024x'".formatted(1997),
            "t WHERE s = 's7' OR n = 9",
            "t WHERE n BETWEEN 1000 AND 1001",
            "t WHERE f > 1000 AND f < 1002",
            "t WHERE d['x'] IN (1, 2)",
            "t WHERE n IN (1, 2) AND bare = 0",
            "t JOIN k ON t.n = k.n",
            "t JOIN k ON t.s = k.s")) {
      assertThat(tables.run("SELECT t.f FROM " + sql).rows()).as(sql).hasSize(2);
    }
    mongo.run("{profile: 0}");
    List<BsonDocument> finds =
        mongo.server.find(mongo.database, "system.profile", "{'command.find': '" + name + "'}");
    assertThat(finds)
        .hasSize(9)
        .allSatisfy(
            find -> {
              assertThat(find.getNumber("docsExamined").intValue()).as("%s", find).isLessThan(5);
              assertThat(find.getNumber("keysExamined").intValue()).as("%s", find).isLessThan(10);
            });
  }
}
