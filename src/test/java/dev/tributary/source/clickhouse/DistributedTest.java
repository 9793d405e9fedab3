package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;

class DistributedTest {
  @Test
  void windowsAndJoinsSeeTheRowsOfEveryShard() {
    ClickHouseServer server = ClickHouseServer.shared();
    String database = server.createDatabase();
    server.createDistributedTable(database, "t", "id Int64", "id");
    server.execute(
        "INSERT INTO %s.t SETTINGS distributed_foreground_insert = 1 VALUES (1), (2), (3), (4)"
            .formatted(database));
    Queries queries = new Queries(List.of(Tables.clickHouse(database, "t")));

    assertThat(queries.pushed("SELECT count(*) OVER () FROM t").column(0))
        .containsExactly(4L, 4L, 4L, 4L);
    assertThat(queries.pushed("SELECT row_number() OVER () FROM t WHERE id > 1").column(0))
        .containsExactlyInAnyOrder(1L, 2L, 3L);
    String last =
        "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY id / 3 ORDER BY id DESC) AS place FROM t) q WHERE place = 1";
    assertThat(queries.pushed(last).column(0)).containsExactlyInAnyOrder(2L, 4L);
    assertThat(queries.analysed(last)).contains("LIMIT 1 BY");
    Queries.Result first =
        queries.pushed("SELECT DISTINCT ON (id / 3) id FROM t ORDER BY id / 3, id");
    assertThat(first.column(0)).containsExactly(1L, 3L);
    assertThat(first.statement()).contains("LIMIT 1 BY");
    assertThat(
            queries
                .same(
                    "SELECT count(*) FROM t JOIN t u ON t.id % 2 <> u.id % 2 AND t.id / 3 = u.id / 3")
                .value())
        .isEqualTo(4L);
  }
}
