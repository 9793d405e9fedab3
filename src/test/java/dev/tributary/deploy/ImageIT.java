package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a JVM always has, and a native image only if its build was told. */
class ImageIT {
  private static Tributary server;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    Path cities = directory.resolve("cities.csv");
    Files.writeString(cities, "name,n\n東京,1\n", Charset.forName("Shift_JIS"));
    String yaml =
        """
        kind: context
        metadata: {name: image}
        spec:
          data_sources:
            - {name: cities, type: csv, path: "%s", enable_cache: true, options: {encoding: Shift_JIS}}
        """
            .formatted(cities);
    Path context = Files.writeString(directory.resolve("context.yaml"), yaml);
    server = Tributary.launch().arguments("--ctx", context.toString()).start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void everyCharsetIsThere() {
    assertThat(value("name FROM cities")).isEqualTo("東京");
  }

  @Test
  void timeZonesHaveTheirRules() {
    assertThat(
            value(
                "date_part('hour', TIMESTAMPTZ '2024-07-01 12:00:00Z' AT TIME ZONE 'Europe/Oslo')"))
        .isEqualTo("14");
  }

  @Test
  void regularExpressionsKnowUnicode() {
    assertThat(value("regexp_replace('in ' || name, '\\p{Han}+', 'Tokyo') FROM cities"))
        .isEqualTo("in Tokyo");
  }

  @Test
  void calcitesRefusalsHaveTheirText() {
    assertThat(server.query("SELECT name, count(*) FROM cities").error(400, "sql_validation_error"))
        .contains("is not being grouped");
  }

  @Test
  void theHeapLeavesMostOfTheMemoryToTheRest() {
    Matcher budget = Pattern.compile("limit (\\d+), heap (\\d+)").matcher(server.log());
    assertThat(budget.find()).as(server.log()).isTrue();
    assertThat(Long.parseLong(budget.group(2))).isLessThan(Long.parseLong(budget.group(1)) / 3);
  }

  private static String value(String selection) {
    return server.query("SELECT " + selection).data().get(0).elements().next().asText();
  }
}
