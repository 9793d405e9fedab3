package dev.tributary.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The corpus over HTTP, which shows that the packaged jar or native binary has all of the engine.
 */
class CorpusIT {
  private final List<Example> examples = Corpus.examples();

  @ParameterizedTest
  @CsvSource({"CLICKHOUSE, true", "INFLUXDB, true", "MIXED_1, true", "MIXED_2, false"})
  void everyRecordHolds(
      Placement placement, boolean pushdown, @TempDir Path files, @TempDir Path pipelines) {
    // POST /query takes no parameters.
    for (Example example : examples) {
      if (!example.parameters().isEmpty()) {
        String name = pipeline(example);
        Deployment.writeYaml(
            pipelines.resolve(name + ".yaml"), "pipeline", name, Map.of("query", example.sql()));
      }
    }
    try (Deployment deployment = new Deployment(Corpus.tables(), files);
        Tributary server =
            Tributary.serving(deployment.context(placement), pipelines)
                .environment(Deployment.environment(placement))
                .set("tributary.query.pushdown", pushdown)
                .start()) {
      Example.checkAll(examples, placement, example -> check(example, server));
    }
  }

  private static void check(Example example, Tributary server) {
    Reply reply =
        example.parameters().isEmpty()
            ? server.query(example.sql())
            : server.execute(
                pipeline(example), Corpus.JSON.valueToTree(example.parameters()).toString());
    JsonNode envelope = Corpus.json(reply.text());
    if (reply.status() == 200) {
      example.checkRows(envelope.get("data"));
    } else {
      boolean badValue =
          reply.status() == 400
              && envelope.get("error_type").asText().equals("query_execution_error");
      example.checkError(envelope.get("error").asText(), badValue);
    }
  }

  private static String pipeline(Example example) {
    return example.place().replace(".slt:", "_");
  }
}
