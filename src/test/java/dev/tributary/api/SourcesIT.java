package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The packaged process reaches sources in every way that it can, and follows their changes. */
class SourcesIT {
  private static final int ROWS = 100_000;
  private static final ClickHouseServer CLICKHOUSE = ClickHouseServer.shared();
  private static final InfluxServer INFLUX = InfluxServer.shared();
  private static final Deployment FILES = new Deployment();
  private static List<FaultProxy> proxies;
  private static String database;
  private static Tributary server;

  @BeforeAll
  static void start() {
    database = CLICKHOUSE.createDatabase();
    CLICKHOUSE.execute(
        "CREATE VIEW %s.words AS SELECT number AS n, repeat('word ', 20) AS text FROM numbers(%d)"
            .formatted(database, ROWS));
    Certificates certificates = Certificates.shared();
    proxies =
        List.of(
            FaultProxy.mutualTls(CLICKHOUSE.url(), certificates),
            FaultProxy.mutualTls(INFLUX.url(), certificates));
    String[] tls = {
      "ca_file", certificates.ca().toString(),
      "cert_file", certificates.clientCertificate().toString(),
      "key_file", certificates.clientKey().toString()
    };
    words("tls_words", proxies.get(0).url(), CLICKHOUSE.user(), tls);
    words("lz4", CLICKHOUSE.url(), CLICKHOUSE.readOnlyUser());
    words("zstd", CLICKHOUSE.url(), CLICKHOUSE.readOnlyZstdUser());
    cpu("tls_cpu", proxies.get(1).url(), tls);
    server =
        FILES
            .source(
                "ch",
                "clickhouse",
                CLICKHOUSE.url(),
                "allowed_schemas",
                database,
                "user_env",
                "CLICKHOUSE_USER",
                "pass_env",
                "CLICKHOUSE_PASSWORD")
            .asCatalog("ch")
            .csv("pets", "pet,legs\ncat,4\n")
            .pipeline("pets", "SELECT legs FROM pets")
            .launch()
            .set("tributary.sources.refresh-interval", 0)
            .start();
  }

  @AfterAll
  static void stop() {
    server.close();
    proxies.forEach(FaultProxy::close);
  }

  @Test
  void sourcesAreReachedWithAPrivateCaAndAClientCertificate() {
    assertThat(server.query("SELECT count(*) AS n FROM tls_words").data().at("/0/n").asInt())
        .isEqualTo(ROWS);
    assertThat(server.query("SELECT host FROM tls_cpu").data()).hasSize(5);
  }

  @Test
  void lz4AndZstdAreDecoded() {
    double lz4 = bytesOfAllWords("lz4");
    assertThat(lz4).isLessThan(ROWS * 100 / 4);
    assertThat(bytesOfAllWords("zstd")).isLessThan(lz4);
  }

  @Test
  void newTableAndColumnAreFoundWhenTheyAreAskedFor() {
    String table = database + ".fresh";
    CLICKHOUSE.execute("CREATE TABLE " + table + " ENGINE = Memory AS SELECT 1 AS a");
    Eventually.holds(() -> server.query("SELECT a FROM ch." + table).status() == 200);
    CLICKHOUSE.execute("ALTER TABLE " + table + " ADD COLUMN b Int32");
    Eventually.holds(() -> server.query("SELECT b FROM ch." + table).status() == 200);
  }

  @Test
  void pipelineIsPlannedAgainWhenItsTableChanges() {
    assertThat(server.execute("pets", "{}").data()).hasToString("[{\"legs\":4}]");
    FILES.file("pets.csv", "legs,pet\nmany,centipede\n");
    assertThat(server.execute("pets", "{}").data()).hasToString("[{\"legs\":\"many\"}]");

    FILES.file("pets.csv", "pet\nsnake\n");
    assertThat(server.execute("pets", "{}").error(503, "schema_changed")).contains("'legs'");
    assertThat(server.health().get("pipeline:pets").asText()).startsWith("broken");
    FILES.file("pets.csv", "pet,legs\nhen,2\n");
    Eventually.holds(() -> server.execute("pets", "{}").text().contains("[{\"legs\":2}]"));
  }

  private static double bytesOfAllWords(String source) {
    String body =
        "{\"sql\": \"SELECT n, text FROM %s ORDER BY n\", \"max_rows\": %d}"
            .formatted(source, ROWS);
    JsonNode rows = server.post("/query", body).data();
    assertThat(rows.size()).isEqualTo(ROWS);
    for (int n = 0; n < ROWS; n++) {
      assertThat(rows.get(n).get("n").asInt()).isEqualTo(n);
      assertThat(rows.get(n).get("text").asText()).isEqualTo("word ".repeat(20));
    }
    return server.metric("tributary_source_bytes_total{source=\"" + source + "\"");
  }

  private static void words(String name, String url, ClickHouseServer.User user, String... more) {
    Stream<String> options =
        Stream.of(
            "database",
            database,
            "table",
            "words",
            "user_file",
            FILES.file(name + ".user", user.name()).toString(),
            "pass_file",
            FILES.file(name + ".password", user.password()).toString());
    FILES.source(name, "clickhouse", url, both(options, more));
  }

  private static void cpu(String name, String url, String... more) {
    Stream<String> options =
        Stream.of(
            "database", SampleData.influxDatabase(),
            "measurement", "cpu",
            "token_file", FILES.file(name + ".token", INFLUX.token()).toString());
    FILES.source(name, "influxdb", url, both(options, more));
  }

  private static String[] both(Stream<String> options, String... more) {
    return Stream.concat(options, Stream.of(more)).toArray(String[]::new);
  }
}
