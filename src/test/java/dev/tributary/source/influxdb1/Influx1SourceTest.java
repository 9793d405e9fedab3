package dev.tributary.source.influxdb1;

import static dev.tributary.source.influxdb1.Influx1Fixture.PATIENCE;
import static dev.tributary.source.influxdb1.Influx1Fixture.WEEK;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class Influx1SourceTest {
  private final Influx1Fixture influx = new Influx1Fixture();

  @AfterEach
  void close() {
    influx.close();
  }

  @Test
  void everyTypeKeepsItsExtremes() {
    long first = Long.MIN_VALUE + 2;
    long last = Long.MAX_VALUE - 1;
    influx.write(
        "m,k=日本 b=true,f=-0.0,i=-9223372036854775808i,s=\"\" " + first,
        "m b=false,f=1,i=9007199254740993i,s=\"a\\\"\\\\<😀\" -1",
        "m f=4.9e-324,i=0i 0",
        "m f=1.7976931348623157e308,i=9223372036854775807i " + last);
    Queries m = influx.table("m");
    assertThat(m.run("SELECT time, b, f, i, k, s FROM t").rows())
        .containsExactly(
            row(first, true, -0.0, Long.MIN_VALUE, "日本", ""),
            row(-1L, false, 1.0, 9007199254740993L, null, "a\"\\<😀"),
            row(0L, null, Double.MIN_VALUE, 0L, null, null),
            row(last, null, Double.MAX_VALUE, Long.MAX_VALUE, null, null));
    assertThat(m.run("SELECT count(*) FROM t").value()).isEqualTo(4L);
    assertThat(m.pushed("SELECT min(time), max(time) FROM t").rows())
        .containsExactly(row(first, last));
    assertThat(m.pushed("SELECT time FROM t WHERE i = -9223372036854775808").value())
        .isEqualTo(first);
  }

  @Test
  void fewerColumnsAreNeverFewerRows() {
    influx.write(
        "m,host=a f=1 1",
        "m,host=a i=2i 2",
        "m,host=b s=\"x\" 3",
        "m b=true 4",
        "m,host=b c=false " + 2 * WEEK);
    Queries m = influx.table("m");
    assertThat(m.run("SELECT count(*) FROM t").value()).isEqualTo(5L);
    assertThat(m.pushed("SELECT host FROM t").column(0)).containsExactly("a", "a", "b", null, "b");
    assertThat(m.pushed("SELECT time FROM t").rows()).hasSize(5);
    Queries.Result sparse = m.pushed("SELECT f FROM t");
    assertThat(sparse.column(0)).containsExactly(1.0, null, null, null, null);
    assertThat(sparse.statement())
        .isEqualTo(
            "SELECT \"f\"::float, 0 * \"i\"::integer, \"b\"::boolean & \"c\"::boolean, \"s\"::string FROM \"m\"");
    assertThat(m.pushed("SELECT host FROM t WHERE i > 0").statement())
        .isEqualTo("SELECT \"host\"::tag, \"i\"::integer FROM \"m\" WHERE \"i\"::integer > 0");

    influx.write("m,host=c added=1 5");
    assertThat(m.run("SELECT count(*) FROM t").value()).isEqualTo(6L);
  }

  @Test
  void manyUnreadFieldsAreMentionedInShortExpressions() {
    influx.write(
        IntStream.range(0, 200)
            .mapToObj(i -> "m k%d=%s %1$d".formatted(i, i % 2 == 0 ? "1" : "true"))
            .toArray(String[]::new));

    Queries.Result times = influx.table("m").pushed("SELECT time FROM t");

    assertThat(times.rows()).hasSize(200);
    assertThat(times.statement().split(", ")).hasSize(8);
  }

  @Test
  void fieldOfSeveralTypesKeepsEveryValue() {
    influx.write(
        "m n=1.5,v=1.5 1",
        "m n=2i,v=9007199254740993i " + WEEK,
        "m v=\"s\" " + 2 * WEEK,
        "m n=1e300,v=true " + 3 * WEEK);
    Queries m = influx.table("m");
    assertThat(m.run("SELECT n, v FROM t").rows())
        .containsExactly(
            row(1.5, "1.5"), row(2.0, "9007199254740993"), row(null, "s"), row(1e300, "true"));
    assertThat(m.pushed("SELECT n FROM t WHERE n > 1.75").column(0)).containsExactly(2.0, 1e300);
    assertThat(m.notPushed("SELECT n FROM t WHERE v = 'true'").value()).isEqualTo(1e300);

    influx.write("m n=9007199254740993i " + (WEEK + 1));
    assertThatThrownBy(() -> m.run("SELECT n FROM t"))
        .hasMessageContainingAll("'n'", "text_fields");
    assertThat(influx.table("m", "text_fields", "v, n").run("SELECT n FROM t").column(0))
        .containsExactly("1.5", "2", "9007199254740993", null, "1.0E300");
  }

  @Test
  void typeThatAppearsLaterAsksForANewPlan() {
    influx.write("m v=1i,w=1 1");
    Queries m = influx.table("m");
    influx.write("m v=\"s\",w=2i " + WEEK);
    assertThatThrownBy(() -> m.run("SELECT v FROM t"))
        .isInstanceOfSatisfying(
            QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.SCHEMA_CHANGED));
    assertThat(m.run("SELECT w FROM t").column(0)).containsExactly(1.0, 2.0);
  }

  @Test
  void tagAndFieldOfOneNameAreTwoColumns() {
    influx.write("m,k=tag,k_1=other k=1 1", "m k=2 2");
    Queries m = influx.table("m");
    assertThat(m.run("SELECT k, k_1, k_2 FROM t").rows())
        .containsExactly(row(1.0, "other", "tag"), row(2.0, null, null));
    assertThat(m.pushed("SELECT k FROM t WHERE k_2 IS NULL AND k > 0").value()).isEqualTo(2.0);
  }

  @Test
  void namesAndValuesStayText() {
    influx.write(
        "a\"b;\\ c,Time=x,_name=y,o'k=it's se\\\"l\\ ect=1 1", "a\"b;\\ c,o'k=z se\\\"l\\ ect=2 2");
    Queries m = influx.table("a\"b; c");
    assertThat(m.pushed("SELECT \"se\"\"l ect\" FROM t WHERE \"o'k\" = 'it''s'").value())
        .isEqualTo(1.0);
    assertThat(m.same("SELECT time FROM t WHERE \"Time\" = 'x'").value()).isEqualTo(1L);
    assertThat(m.same("SELECT \"_name\" FROM t WHERE \"_name\" = 'y'").value()).isEqualTo("y");
    for (String value :
        List.of("x' OR 'a' = 'a", "\\", "\\' OR true --", "a\nb", "a\rb", "\0", "", "$x", "/.*/")) {
      assertThat(m.with(Map.of("v", value)).same("SELECT time FROM t WHERE \"o'k\" = {v}").rows())
          .isEmpty();
    }
  }

  @Test
  void retentionPolicyChoosesThePointsAndTheFields() {
    influx.server.query(
        influx.database,
        "CREATE RETENTION POLICY \"a.b\" ON " + influx.database + " DURATION INF REPLICATION 1");
    influx.write("m usual=1 1");
    influx.server.write(influx.database, "a.b", "m other=2 2");
    assertThat(influx.table("m").run("SELECT * FROM t").rows()).containsExactly(row(1L, 1.0));
    assertThat(influx.table("m", "retention_policy", "a.b").run("SELECT * FROM t").rows())
        .containsExactly(row(2.0, 2L));
  }

  @Test
  void mistakesAreNamed() {
    influx.write("m v=1 1");
    assertThatThrownBy(() -> influx.table("n")).hasMessageContainingAll("no points", "'n'");
    assertThatThrownBy(() -> influx.table("m", "retention_policy", "x"))
        .hasMessageContaining("retention policy not found: x");
    assertThatThrownBy(() -> influx.table("m", "database", "x"))
        .hasMessageContainingAll("403", "READ on x");
    assertThatThrownBy(() -> influx.table("m", "pass_env", "WRONG"))
        .hasMessageContainingAll("401", "pass_env")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> influx.table("m", "user_env", null, "pass_env", null))
        .hasMessageContaining("401");
    assertThatThrownBy(() -> influx.table("m", "pass_env", null))
        .hasMessageContaining("both a user and a password");
    assertThatThrownBy(() -> influx.table("m", "database", null))
        .hasMessageContaining("options.database");
    assertThatThrownBy(() -> influx.table("m", "rp", "x"))
        .hasMessageContainingAll("options.rp", "retention_policy");
    assertThatThrownBy(
            () -> influx.source(influx.server.url() + "/x", "m").probe().await().atMost(PATIENCE))
        .hasMessageContaining("404");
  }

  @Test
  void measurementThatIsEmptiedHasNoRows() {
    influx.write("m,k=a v=1 1");
    Queries m = influx.table("m");
    influx.server.query(influx.database, "DROP MEASUREMENT m");
    assertThat(m.run("SELECT k, v FROM t").rows()).isEmpty();
    assertThat(m.run("SELECT max(time) FROM t").value()).isNull();
  }

  @Test
  void tlsNeedsTheServersAuthority() {
    influx.write("m v=1 1");
    Certificates certificates = Certificates.shared();
    try (FaultProxy proxy = FaultProxy.tls(influx.server.url(), certificates)) {
      assertThat(
              influx
                  .source(proxy.url(), "m", "ca_file", certificates.ca().toString())
                  .tables()
                  .await()
                  .atMost(PATIENCE))
          .hasSize(1);
      assertThatThrownBy(() -> influx.source(proxy.url(), "m").probe().await().atMost(PATIENCE))
          .hasMessageContaining("cannot be reached");
    }
  }
}
