package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentedRequestsIT {
  @ParameterizedTest
  @ValueSource(strings = {"api", "parameters", "formats", "cache", "openapi"})
  void everyCurlLineSucceedsOnTheExamples(String page) throws IOException {
    List<String> lines =
        Files.readAllLines(Path.of("docs", page + ".md")).stream()
            .filter(line -> line.startsWith("curl "))
            .toList();
    assertThat(lines).isNotEmpty();
    String curl =
        Command.of("bash", "-c", "source scripts/lib.sh; command -v curl || conda_program curl")
            .output()
            .strip();
    for (String line : lines) {
      String command =
          line.replace("localhost:8080", "127.0.0.1:" + Tributary.examples().port())
              .replaceFirst("^curl", curl + " --silent --show-error --fail --noproxy '*'")
              .replaceFirst(" \\| jq .*", "");
      assertThat(Command.of("bash", "-c", command).output()).as(line).isNotEmpty();
    }
  }
}
