package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Tributary;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process with little memory and little disk, which computes everything itself. */
class SpillIT {
  private static final String DISTINCT =
      "SELECT count(DISTINCT number) AS n FROM (SELECT number FROM numbers LIMIT 2000000) AS t";

  @TempDir static Path directory;
  private static Tributary server;

  @BeforeAll
  static void start() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute("CREATE VIEW " + database + ".numbers AS SELECT number FROM system.numbers");
    server =
        new Deployment()
            .clickHouse(clickHouse.url(), database, "numbers")
            .pipeline("endless", "SELECT number FROM numbers ORDER BY number DESC")
            .launch()
            .set("tributary.query.pushdown", false)
            .set("tributary.memory.query", "24M")
            .set("tributary.spill.directory", directory)
            .set("tributary.spill.limit", "64M")
            .start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void nothingIsLeftBehind() {
    server.awaitIdle();
    Eventually.holds(() -> server.metric("tributary_spill_used_bytes") == 0);
    assertThat(server.metric("tributary_spill_written_bytes_total")).isPositive();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aQueryPastTheDiskLimitFailsAndTheNextSpillsAndFinishes() {
    assertThat(server.execute("endless", "{}").error(507, "out_of_disk")).contains("64 MiB");
    Eventually.holds(() -> server.metric("tributary_spill_used_bytes") == 0);
    assertThat(server.query(DISTINCT).data().get(0).get("n").asLong()).isEqualTo(2_000_000);
  }

  @Test
  void aResultThatMustBeWholeStopsAtTheDiskLimitAndSaysHowToStreamIt() {
    String body =
        "{\"sql\": \"SELECT number, repeat('x', 30) AS text FROM numbers\", \"max_rows\": 1e18}";
    assertThat(server.post("/query?format=csv", body).error(507, "out_of_disk"))
        .contains("64 MiB", "TE: trailers");
  }

  @Test
  void anAnalyzedPlanShowsWhatWasSpilled() {
    assertThat(server.query("EXPLAIN ANALYZE " + DISTINCT).text()).contains("spilled=");
  }
}
