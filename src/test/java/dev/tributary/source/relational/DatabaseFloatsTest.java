package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Queries;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Floats follow IEEE, though the servers fail where one overflows or underflows. */
@ParameterizedClass
@MethodSource("dev.tributary.source.relational.Fixture#servers")
class DatabaseFloatsTest {
  private static Fixture fixture;
  private static Queries queries;

  @Parameter DatabaseServer server;

  /** Only the last rows and the last groups are out of range, so many come before the failure. */
  @BeforeParameterizedClassInvocation
  static void create(DatabaseServer server) {
    fixture = new Fixture(server);
    fixture.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, g int NOT NULL, v double precision);
        CREATE INDEX by_g ON t (g, v);
        INSERT INTO t SELECT n, n, n FROM %s;
        INSERT INTO t VALUES (2001, 2001, 5e-324), (2002, 2001, 0), (2003, 2001, 0),
          (2004, 2002, -1.7e308), (2005, 2002, -1.6e308), (2006, 2003, 1e-300);
        %s t
        """
            .formatted(server.series(3), fixture.either("ANALYZE", "ANALYZE TABLE")));
    queries = fixture.tables("t");
  }

  @AfterParameterizedClassInvocation
  static void drop() {
    fixture.close();
  }

  @Test
  void whatIsOutOfRangeIsAnInfinityOrZero() {
    assertThat(queries.pushed("SELECT sum(v) FROM t").value()).isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(queries.pushed("SELECT avg(v) FROM t WHERE g = 2001").value()).isEqualTo(0.0);
    assertThat(queries.pushed("SELECT id FROM t WHERE v * v = 0 AND v > 0 ORDER BY id").column(0))
        .containsExactly(2001L, 2006L);
  }

  @Test
  void arithmeticThatDropsRowsIsPushedAndGivesTheLocalRows() {
    assertAll(
        Stream.of(
                "SELECT id FROM t WHERE v * v > 4",
                "SELECT id FROM t WHERE v + v < 900 AND id > 3 ORDER BY id",
                "SELECT g, sum(v), avg(v) FROM t GROUP BY g",
                "SELECT g, sum(v) FROM t GROUP BY g ORDER BY g",
                "SELECT g, sum(v), count(*) AS n FROM t GROUP BY g ORDER BY n DESC, g",
                "SELECT g, sum(DISTINCT v) AS s FROM t GROUP BY g ORDER BY s, g LIMIT 3",
                "SELECT DISTINCT sum(v) FROM t GROUP BY g",
                "SELECT id % 1, sum(v) FROM t GROUP BY 1",
                "SELECT g FROM t GROUP BY g HAVING sum(v) < -1.797e308 OR g < 900",
                "SELECT min(v) + min(v), max(v * v) FROM t",
                "SELECT id, v * v AS square FROM t ORDER BY square DESC, id LIMIT 4",
                "SELECT a.id FROM t a JOIN t b ON a.g = b.g AND a.v * b.v > 1",
                "SELECT v - 1e308 FROM t WHERE id < 900 UNION ALL SELECT sum(v) FROM t")
            .map(sql -> () -> assertThat(queries.pushed(sql).rows()).as(sql).isNotEmpty()));
  }

  @Test
  void arithmeticThatDropsNoRowsStaysLocal() {
    assertThat(queries.notPushed("SELECT v * v FROM t WHERE id = 2004").value())
        .isEqualTo(Double.POSITIVE_INFINITY);
  }

  @Test
  void anIntegerThatOverflowsBesideThemIsStillAnError() {
    assertThatThrownBy(() -> queries.run("SELECT sum(v), max(id * 9000000000000000000) FROM t"))
        .hasMessageMatching("(?is).*(overflow|out of range).*");
  }
}
