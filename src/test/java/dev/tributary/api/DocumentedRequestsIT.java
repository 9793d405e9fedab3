package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentedRequestsIT {
  @ParameterizedTest
  @ValueSource(strings = {"api", "parameters", "formats", "cache", "openapi"})
  void everyCurlLineSucceedsOnTheExamples(String page) throws IOException {
    assertThat(send(page, Tributary.examples())).noneMatch(String::isEmpty);
  }

  /** The answers to a page's requests, each of which must succeed. */
  static List<String> send(String page, Tributary server) throws IOException {
    List<String> lines =
        Files.readAllLines(Path.of("docs", page + ".md")).stream()
            .filter(line -> line.startsWith("curl "))
            .toList();
    assertThat(lines).isNotEmpty();
    String curl =
        Command.of("bash", "-c", "source scripts/lib.sh; command -v curl || conda_program curl")
            .output()
            .strip();
    List<String> answers = new ArrayList<>();
    for (String line : lines) {
      String command =
          line.replace("localhost:8080", "127.0.0.1:" + server.port())
              .replaceFirst("^curl", curl + " --silent --show-error --fail --noproxy '*'")
              .replaceFirst(" \\| jq .*", "");
      answers.add(Command.of("bash", "-c", command).output());
    }
    return answers;
  }
}
