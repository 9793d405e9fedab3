package dev.tributary.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.exec.Observer;
import dev.tributary.format.Encoder;
import dev.tributary.format.Format;
import dev.tributary.format.Style;
import dev.tributary.plan.BoundQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Rows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CorpusTest {
  private static final List<Example> EXAMPLES = Corpus.examples();

  private static Vertx vertx;
  private static Deployment deployment;

  @BeforeAll
  static void deploy(@TempDir Path directory) {
    vertx = Vertx.vertx();
    deployment = new Deployment(Corpus.tables(), directory);
  }

  @AfterAll
  static void remove() {
    deployment.close();
    vertx.close();
  }

  @ParameterizedTest
  @EnumSource
  void everyRecordHoldsWithPushdown(Placement placement) {
    checkAll(placement, true);
  }

  /** A scan is the same for every user, and for a file with or without pushdown. */
  @ParameterizedTest
  @EnumSource(names = {"CLICKHOUSE", "INFLUXDB", "MIXED_1"})
  void everyRecordHoldsWithoutPushdown(Placement placement) {
    checkAll(placement, false);
  }

  private static void checkAll(Placement placement, boolean pushdown) {
    try (Engine engine = new Engine(vertx, deployment, placement)) {
      Example.checkAll(EXAMPLES, placement, example -> check(example, engine, placement, pushdown));
    }
  }

  static void check(Example example, Engine engine, Placement placement, boolean pushdown) {
    try {
      BoundQuery query = engine.plan(example.sql(), example.parameters(), pushdown);
      if (placement.isMixed() && SourceTable.in(query.plan()).stream().distinct().count() < 2) {
        return; // The other placements have this table in each source.
      }
      example.checkRows(json(engine, query));
      // InfluxDB 1.x shares the skips of version 3, but InfluxQL runs far less than its SQL.
      if (pushdown && example.says("pushed", placement) && placement != Placement.INFLUXDB_1) {
        assertThat(query.plan() instanceof Plan.Fetch)
            .as("%s is pushed whole", example.place())
            .isTrue();
      }
    } catch (QueryException e) {
      example.checkError(e.getMessage(), e.code() == QueryException.Code.INVALID_VALUE);
    }
  }

  private static JsonNode json(Engine engine, BoundQuery query) {
    Encoder encoder = Format.NDJSON.encoder(query.fields(), Style.PLAIN);
    ByteBuf text = Unpooled.buffer();
    engine.run(query, Observer.NONE, batch -> Rows.encode(encoder, batch, text));
    return Corpus.json(text.toString(UTF_8).lines().collect(joining(",", "[", "]")));
  }
}
