package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class McpToolsTest {
  @Test
  void namesFollowSkardisRulesAndAValidOneIsNeverTakenByAnother() {
    assertThat(McpTools.toolNames(List.of("a b", "a.b", "a_b", "a_b_2", "query", "top-10")))
        .isEqualTo(
            Map.of(
                "a_b", "a_b",
                "a_b_2", "a_b_2",
                "a b", "a_b_3",
                "a.b", "a_b_4",
                "query", "query_pipeline",
                "top-10", "top-10"));
  }

  @Test
  void anyPipelinesGetDistinctValidNamesInAnyOrder() {
    Random random = new Random(1);
    List<String> parts = List.of("query", "_pipeline", "_2", " ", "日", "😀", "x".repeat(62));
    List<String> pipelines =
        Stream.generate(
                () ->
                    String.join(
                        "", random.ints(1 + random.nextInt(3), 0, 7).mapToObj(parts::get).toList()))
            .limit(500)
            .distinct()
            .toList();
    Map<String, String> names = McpTools.toolNames(pipelines);
    assertThat(names.values())
        .hasSameSizeAs(pipelines)
        .doesNotHaveDuplicates()
        .doesNotContain("query")
        .allMatch(name -> name.matches("[a-zA-Z0-9_-]{1,64}"));
    assertThat(McpTools.toolNames(pipelines.reversed())).isEqualTo(names);
  }
}
