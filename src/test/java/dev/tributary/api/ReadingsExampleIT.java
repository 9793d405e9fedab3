package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** examples/readings, with the requests of docs/cassandra.md. */
class ReadingsExampleIT {
  private static final Path EXAMPLE = Path.of("examples/readings");

  @Test
  void theDocumentedRequestsWriteAndReadSeries(@TempDir Path directory) throws IOException {
    CassandraServer cassandra = CassandraServer.shared();
    String keyspace = cassandra.createKeyspace();
    cassandra.createReadings(keyspace, "reading");
    Path context =
        Files.writeString(
            directory.resolve("context.yaml"),
            Files.readString(EXAMPLE.resolve("context.yaml"))
                .replace("http://localhost:8181", InfluxServer.shared().url())
                .replace(
                    "database: metrics",
                    "token_env: INFLUXDB_TOKEN\n        database: " + SampleData.influxDatabase()));
    String url =
        CassandraServer.url(Protocol.DATASTAX, cassandra.port(Protocol.DATASTAX), keyspace);
    try (Tributary server =
        Tributary.serving(context, EXAMPLE.resolve("pipelines"))
            .arguments("--jobs", EXAMPLE.resolve("jobs").toString())
            .arguments("--jobs-db", directory.resolve("jobs.db").toString())
            .environment(Map.of("DATASTAX_URL", url, "DATASTAX_TOKEN", CassandraServer.TOKEN))
            .set("tributary.sources.connect-timeout", "1m")
            .start()) {
      List<String> answers = DocumentedRequestsIT.send("cassandra", server);
      assertThat(answers.get(1))
          .contains(
              "{\"host\":\"raspberrypi\",\"sensor\":\"PMSx003\",\"metric\":\"pm25--max/minute\","
                  + "\"timestamp\":\"2022-04-23T20:25:46.500Z\",\"value\":12.0}");

      Eventually.holds(() -> !server.get("/jobs/runs").json().at("/runs/0/finished_at").isNull());
      String series =
          """
          {"host": "host2", "sensor": "cpu", "metric": "usage_user--mean/hour",
           "from": "2023-11-14T00:00:00.000Z", "to": "2023-11-15T00:00:00.000Z"}
          """;
      JsonNode hours = server.execute("readings", series).data();
      assertThat(hours.findValuesAsText("timestamp")).containsExactly("2023-11-14T22:00:00Z");
      assertThat(hours.at("/0/value").asDouble()).isEqualTo((41.0 + 88.7) / 2);
      assertThat(server.post("/readings/explain", series).text())
          .contains("orderBy:[timestamp_DESC]", "\\\"limit\\\":10000", "\\\"gt\\\":1699920000000");
    }
  }
}
