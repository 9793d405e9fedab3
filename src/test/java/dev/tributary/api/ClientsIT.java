package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.testing.Command;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import io.modelcontextprotocol.json.McpJsonDefaults;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients from openapi-generator, with its default options, call every example far from UTC. */
class ClientsIT {
  private static final Path FILES = Path.of("src/test/resources/clients");
  private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

  @TempDir static Path directory;
  private static Tributary server;
  private static Path document;

  /** By operation id. */
  private static final ObjectNode REQUESTS = JsonNodeFactory.instance.objectNode();

  private static final Map<String, JsonNode> EXPECTED = new LinkedHashMap<>();

  @BeforeAll
  static void start() throws IOException {
    Path pipelines = Files.createDirectory(directory.resolve("pipelines"));
    for (Path folder : List.of(SampleData.pipelines(), FILES.resolve("pipelines"))) {
      for (Path file : filesIn(folder, ".yaml")) {
        Files.copy(file, pipelines.resolve(file.getFileName()));
      }
    }
    server = Tributary.serving(SampleData.context(), pipelines).start();
    Reply openApi = server.get("/q/openapi");
    document = Files.writeString(directory.resolve("openapi.json"), openApi.text());

    JsonNode requests = Reply.parse(Files.readString(FILES.resolve("requests.json")));
    for (JsonNode pipeline : server.get("/pipelines").json().get("pipelines")) {
      String name = pipeline.get("name").asText();
      String path = "/v1" + pipeline.get("endpoint").asText();
      String id = openApi.json().get("paths").get(path).at("/post/operationId").asText();
      if (!name.equals("edges")) {
        assertThat(requests.has(name)).as("requests.json has " + name).isTrue();
        REQUESTS.set(id, requests.get(name));
        EXPECTED.put(id, server.post(path, requests.get(name).toString()).data());
      }
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  @SuppressWarnings("unchecked")
  void aValidatorTakesTheRowThatHasNumbersAsTextAndNoOtherText() throws IOException {
    JsonNode schema = Reply.parse(Files.readString(document)).at("/components/schemas/EdgesRow");
    Map<String, Object> rules = new JsonMapper().convertValue(schema, Map.class);
    Predicate<String> fits =
        row -> McpJsonDefaults.getSchemaValidator().validate(rules, row).valid();
    for (String numbers : List.of("safe", "plain")) {
      String call = "/v1/edges/execute?id=9007199254740993&at=2024-02-29&day=2024-02-29&numbers=";
      String row = server.get(call + numbers).data().get(0).toString();
      assertThat(fits).accepts(row);
      for (String other : List.of("\"many\"", "true", "1.5")) {
        assertThat(fits).rejects(row.replace("\"nothing\":null", "\"nothing\":" + other));
      }
    }
  }

  @Test
  void aJavaClientReadsEveryValueExactly() throws IOException {
    // The default library needs OkHttp and Gson, and the default for nulls another jar.
    Path sources = generate("java", "library=native,useJakartaEe=true,openApiNullable=false");
    Path classes = directory.resolve("classes");
    String classPath = classes + File.pathSeparator + System.getProperty("java.class.path");
    Command.of(
            JDK.resolve("javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-encoding", "UTF-8")
        .with("-d", classes, "-cp", classPath, FILES.resolve("Caller.java"))
        .with(filesIn(sources.resolve("src/main/java"), ".java").toArray())
        .output();
    check(
        Command.of(JDK.resolve("java"), "-XX:TieredStopAtLevel=1", "-Duser.timezone=Asia/Kathmandu")
            .with("-cp", classPath, "Caller"));
  }

  @Test
  void aTypeScriptClientReadsEveryValueExactly() throws IOException {
    Path sources = generate("typescript-fetch", "");
    Path caller = Files.copy(FILES.resolve("caller.ts"), sources.resolve("caller.ts"));
    Command node = Command.tool("node");
    node.with(Command.tool("tsc").words().toArray())
        .with("--strict", "--target", "es2022", "--module", "commonjs", "--skipLibCheck", caller)
        .output();
    check(
        Command.of("env", "TZ=America/St_Johns")
            .with(node.words().toArray())
            .with(sources.resolve("caller.js")));
  }

  private static Path generate(String generator, String options) {
    Path output = directory.resolve(generator);
    Command.of(JDK.resolve("java"), "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8")
        .with("-jar", "target/tools/openapi-generator-cli.jar", "generate", "-g", generator)
        .with("-i", document, "-o", output, "--additional-properties=" + options)
        .with("--global-property=apiDocs=false,modelDocs=false,apiTests=false,modelTests=false")
        .output();
    return output;
  }

  private static void check(Command caller) {
    JsonNode read = Reply.parse(caller.with(server.uri(""), REQUESTS).output());
    assertThat(read.get("edges").asText())
        .isEqualTo(
            "9007199254740993 18446744073709551615 12345678901234567890.12 NaN -Infinity null"
                + " 2024-02-29T13:45:00.123Z 2024-02-29 x-large 9007199254740993");
    assertThat(read.get("refusal").asText()).isEqualTo("Parameter 'price': expected at least 0");
    EXPECTED.forEach(
        (id, rows) ->
            assertThat(plain(read.get(id)))
                .as(id)
                .containsExactlyInAnyOrderElementsOf(plain(rows)));
  }

  /** Clients spell numbers and instants in their own ways, and leave nulls out. */
  private static List<Map<String, Object>> plain(JsonNode rows) {
    return rows.valueStream().map(ClientsIT::plainRow).toList();
  }

  private static Map<String, Object> plainRow(JsonNode row) {
    Map<String, Object> values = new LinkedHashMap<>();
    row.forEachEntry(
        (name, value) -> {
          if (value.isNumber()) {
            // The last digits of a float aggregate may differ between two runs.
            values.put(name, (float) value.asDouble());
          } else if (value.asText().matches("\\d{4}-.*T.*")) {
            values.put(name, OffsetDateTime.parse(value.asText()).toInstant());
          } else if (!value.isNull()) {
            values.put(name, value);
          }
        });
    return values;
  }

  private static List<Path> filesIn(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
