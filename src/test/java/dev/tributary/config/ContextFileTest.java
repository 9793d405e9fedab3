package dev.tributary.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContextFileTest {
  private static final String HEAD = "kind: context\nmetadata:\nspec:\n  data_sources:\n";

  /** Ends on line 6. */
  private static final String SOURCE = HEAD + "  - name: a\n    type: csv\n";

  private final Path file;

  ContextFileTest(@TempDir Path directory) {
    this.file = directory.resolve("ctx.yaml");
  }

  private List<SourceDefinition> load(String text) throws IOException {
    return ContextFile.load(Files.writeString(file, text));
  }

  @Test
  void scalarsStayAsWrittenAndRefusalsKnowTheirLines() throws IOException {
    SourceDefinition source =
        load(SOURCE
                + """
                    access_mode: read_write
                    enable_cache: True
                    options:
                      table: 007
                      database: 1.10
                      final: no
                """)
            .getFirst();

    assertThat(source.options())
        .isEqualTo(Map.of("table", "007", "database", "1.10", "final", "no"));
    assertThat(List.of(source.writable(), source.enableCache(), source.catalog()))
        .containsExactly(true, true, false);
    assertThat(source.refuse("options.database", "why"))
        .hasMessage(file + ":11: source 'a': options.database: why");
  }

  @Test
  void ownKeysWinOverMergedOnesAndEarlierMergesOverLater() throws IOException {
    List<SourceDefinition> sources =
        load(
            HEAD
                + """
                  - &base {name: a, type: csv, options: &one {x: 1, y: 1}}
                  - <<: *base
                    name: b
                    options: {<<: [*one, {y: 2, z: 2}], x: 3}
                """);

    assertThat(sources.getLast().type()).isEqualTo("csv");
    assertThat(sources.getLast().options()).isEqualTo(Map.of("x", "3", "y", "1", "z", "2"));
  }

  @Test
  void mergesThatLoopOrMultiplyEnd() throws IOException {
    StringBuilder text = new StringBuilder("m0: &m0 {type: csv, <<: *m0}\n");
    for (int i = 1; i < 60; i++) {
      text.append("m%d: &m%d {<<: [*m%d, *m%d]}\n".formatted(i, i, i - 1, i - 1));
    }
    assertThat(load(text + HEAD + "  - {name: a, <<: *m59}").getFirst().type()).isEqualTo("csv");
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("", "1: expected the keys"),
        arguments("kind: pipeline\n", "1: kind: must be 'context'"),
        arguments("kind: context\nspec: {}\n", "1: metadata: is required"),
        arguments("data_sources: []\n", "1: data_sources: this is the older layout"),
        arguments(HEAD + "    name: a\n", "4: spec.data_sources: must be a list"),
        arguments(HEAD + "  - type: csv\n", "5: spec.data_sources.name: is required"),
        arguments(HEAD + "  - name: a\n", "5: source 'a': type: is required"),
        arguments(SOURCE + "    type: csv\n", "7: spec.data_sources.type: is given twice"),
        arguments(
            SOURCE + "  - {name: a, type: csv}", "7: source 'a': name: is already used on line 5"),
        arguments(SOURCE + "    rss: {feeds: []}", "7: source 'a': rss: this block is only for"),
        arguments(SOURCE + "    access_mode: write", "7: source 'a': access_mode: must be"),
        arguments(SOURCE + "    options: {x: [1]}", "7: source 'a': options.x: must be one value"),
        arguments(SOURCE + "    options: {x: }", "7: source 'a': options.x: has no value"),
        arguments(SOURCE + "\tpath: x", "7: not valid YAML at column 1: indent with spaces"),
        arguments(SOURCE + "    path:\u00A0x\n    a: b", "7: a no-break space"),
        arguments(SOURCE + "\u00A0\u00A0\u00A0\u00A0path: x", "7: a no-break space"),
        arguments("```yaml\n" + SOURCE, "1: not valid YAML at column 1: remove the ```"),
        arguments(SOURCE + "---\nkind: context", "8: a second YAML document"),
        arguments("[".repeat(100), "1: not valid YAML"),
        arguments("#".repeat(3 << 20), " larger than 2 MiB"),
        arguments(
            HEAD + "  - {name: datafusion, type: clickhouse, hierarchy_level: catalog}",
            "5: source 'datafusion': name: is reserved"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refusals")
  void aRefusalNamesThePlaceAndTheCause(String text, String message) {
    assertThatThrownBy(() -> load(text))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(file + ":" + message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{token: *hunter2}",
        "{token: !hunter2 }",
        "{token: @hunter2}",
        "{token: \"hunter2}",
        "{token: \"\\qhunter2\"}",
        "{token: \"\\UFFFFFFFFhunter2\"}",
        "{token: {hunter2}}",
        "{token:hunter2}",
        "{token=hunter2}",
        "{token: hunter2, token: hunter2}",
        "token: hunter2",
        "hunter2"
      })
  void aRefusalIsOneLineWithoutTheSecret(String options) {
    assertThatThrownBy(() -> load(SOURCE + "    options: " + options + "\n"))
        .isInstanceOf(ConfigException.class)
        .hasNoCause()
        .hasMessageStartingWith(file + ":7: ")
        .hasMessageNotContainingAny("hunter2", "\n");
  }

  @Test
  void readsFilesAsWindowsSavesThem() throws IOException {
    String text = (SOURCE + "    description: Café\n---\n").replace("\n", "\r\n");
    assertThat(load("\uFEFF" + text).getFirst().description()).isEqualTo("Café");
    assertThat(ContextFile.load(Files.writeString(file, text, UTF_16)).getFirst().description())
        .isEqualTo("Café");
    assertThatThrownBy(() -> ContextFile.load(Files.writeString(file, text, ISO_8859_1)))
        .hasMessageContaining("not valid UTF-8");
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> ContextFile.load(file))
        .hasMessage(file + ": no such file or directory");
  }
}
