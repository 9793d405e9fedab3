package dev.tributary.source.iceberg;

import static dev.tributary.source.iceberg.IcebergFixture.schema;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Deployment;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** Each part of the library that a read can reach, in the packaged jar or the native binary. */
class IcebergIT {
  private static final List<String> CODECS = List.of("gzip", "snappy", "zstd");
  private static final long DAY = 86_400_000_000L;
  private static final Schema TRIPS =
      schema("id long", "zone string", "started timestamptz", "fare decimal(9,2)", "car uuid");

  private static Bucket bucket;
  private static IcebergTable growing;
  private static Tributary tributary;

  @BeforeAll
  static void start(@TempDir Path local, @TempDir Path remote) throws IOException {
    PartitionSpec spec =
        PartitionSpec.builderFor(TRIPS)
            .bucket("id", 2)
            .truncate("zone", 1)
            .day("started")
            .identity("fare")
            .identity("car")
            .build();
    Deployment deployment = new Deployment().csv("zones", "zone,borough\nsoho,Manhattan\n");
    for (String codec : CODECS) {
      Map<String, String> properties =
          Map.of(
              "format-version",
              codec.equals("zstd") ? "3" : "2",
              "write.manifest.compression-codec",
              codec,
              "write.parquet.compression-codec",
              codec,
              "write.metadata.compression-codec",
              codec.equals("gzip") ? "gzip" : "none");
      fill(
          IcebergTable.create(local.resolve("db/" + codec), TRIPS, spec, properties),
          codec.equals("zstd"));
      deployment.source(codec, entry(local, codec));
    }
    deployment.source("documented", documented(local));
    fill(IcebergTable.create(local.resolve("nyc/trips"), TRIPS, spec, Map.of()), false);
    bucket = new Bucket(remote);
    growing =
        bucket.create(
            "growing", PartitionSpec.builderFor(schema("id long")).build(), IcebergFixture.V3);
    growing.append(List.of(row(1L)));
    bucket.publish();
    tributary =
        deployment
            .source("growing", entry(bucket.url(), "growing"))
            .pipeline("growing", "SELECT * FROM growing ORDER BY id")
            .launchAlone()
            .environment(MinioServer.environment(MinioServer.shared().url()))
            .start();
  }

  private static Map<String, ?> entry(Object path, String table) {
    return Map.of(
        "type",
        "iceberg",
        "path",
        path.toString(),
        "options",
        Map.of("namespace", "db", "table", table));
  }

  /** The first source of the reference page, in this warehouse. */
  private static Map<String, ?> documented(Path warehouse) throws IOException {
    String yaml = Files.readString(Path.of("docs/iceberg.md")).split("```(yaml)?\n", -1)[1];
    List<Map<String, Object>> entries = new Yaml().load(yaml);
    entries.getFirst().put("path", warehouse.toString());
    return entries.getFirst();
  }

  /** Of the trips 1 to 4, the second goes by position and the third by its key. */
  private static void fill(IcebergTable table, boolean vectors) {
    table.append(List.of(trip(1, "soho"), trip(3, "soho"), trip(4, "harlem")));
    Map<DataFile, List<Long>> second =
        Map.of(table.append(List.of(trip(2, "soho"))).getFirst(), List.of(0L));
    table.commit(
        List.of(),
        vectors ? table.deletionVectors(second) : List.of(table.positionDeletes(second)));
    table.commit(
        List.of(),
        List.of(
            table.equalityDeletes(
                table.partition(trip(3, "soho")),
                TRIPS.select("id"),
                List.of("id"),
                List.of(row(3L)))));
    table.adopt(List.of(), null);
  }

  private static List<Object> trip(long id, String zone) {
    return row(id, zone, id * DAY, new BigDecimal("9.50"), new UUID(0, id));
  }

  @AfterAll
  static void stop() {
    try (Tributary _ = tributary) {
      assertThat(tributary.log()).doesNotContain("Scanning table", "WARN", "ERROR");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "snappy", "zstd", "documented"})
  void aPartitionedTableWithDeletesIsFilteredAndJoined(String table) {
    assertThat(tributary.query("SELECT count(*) AS n FROM " + table).data())
        .isEqualTo(Reply.parse("[{\"n\": 2}]"));
    assertThat(
            tributary
                .query(
                    "SELECT t.*, borough FROM %s t JOIN zones z ON t.zone = z.zone WHERE id IN (1, 2, 3) AND started > '1970-01-01T12:00:00Z' AND fare < 10"
                        .formatted(table))
                .data())
        .isEqualTo(
            Reply.parse(
                """
                [{"id": 1, "zone": "soho", "started": "1970-01-02T00:00:00Z", "fare": 9.50,
                  "car": "00000000-0000-0000-0000-000000000001", "borough": "Manhattan"}]
                """));
  }

  @Test
  void aPipelineOverS3SeesEachCommitAndEachNewColumn() {
    assertThat(tributary.execute("growing", "{}").data()).isEqualTo(Reply.parse("[{\"id\": 1}]"));
    growing.append(List.of(row(2L)));
    bucket.publish();
    assertThat(tributary.execute("growing", "{}").data()).hasSize(2);
    growing.table().updateSchema().addColumn("n", Types.LongType.get(), Literal.of(7L)).commit();
    bucket.publish();
    assertThat(tributary.execute("growing", "{}").data())
        .isEqualTo(Reply.parse("[{\"id\": 1, \"n\": 7}, {\"id\": 2, \"n\": 7}]"));
  }
}
