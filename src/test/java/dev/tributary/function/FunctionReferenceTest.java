package dev.tributary.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.function.Functions.Role;
import dev.tributary.source.clickhouse.dialect.Capabilities;
import dev.tributary.source.clickhouse.dialect.ClickHouseDialect;
import dev.tributary.source.influxdb.DataFusionDialect;
import dev.tributary.source.sql.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Generates docs/functions.md from the function table and the dialects' allow-lists. */
class FunctionReferenceTest {
  private static final Path PAGE = Path.of("docs/functions.md");
  private static final List<Dialect> DIALECTS =
      List.of(new ClickHouseDialect(Capabilities.DEFAULT), DataFusionDialect.PRUNING);
  private static final String INTRODUCTION =
      """
      # Functions

      Every function runs in Tributary, on any source. "yes" under a source means that the source computes the
      function for the arguments where its result is exactly the same; other calls run in Tributary.

      This page is generated. After a change to the function table or a dialect, run
      `mvn test -Dtest=FunctionReferenceTest -Ddocs.update`.

      ## Reading a signature

      A scalar function gives NULL for a NULL argument unless its summary says otherwise. In a signature `?` marks an
      optional argument and `...` one that repeats. In a summary a default stands in parentheses.

      | Name | Takes |
      |---|---|
      | `number` | BIGINT, HUGEINT, DECIMAL or DOUBLE. REAL widens to DOUBLE. |
      | `double` | Any number, converted |
      | `text` | VARCHAR, or a number as its text |
      | `printable` | Any value, as its text |
      | `timestamp` | TIMESTAMP or TIMESTAMPTZ, a date, or text in ISO 8601 |
      | `interval` | A fixed length such as `'90 minutes'`, `'1.5h'`, `'1 day 01:30:00'`. A day has 24 hours. |
      | `months` | Whole months such as `'1 year 2 months'`. One interval cannot mix months with days. |
      | `T` | Any type; all `T` arguments are converted to their common type |
      | `any`, `value` | Any type |

      ## Common types

      | Values | Are compared and united as |
      |---|---|
      | BIGINT and HUGEINT | HUGEINT |
      | An integer or DECIMAL, and a DECIMAL | A DECIMAL that holds both, of at most 38 digits |
      | DECIMAL and REAL | REAL |
      | Any other number and a float | DOUBLE |
      | DATE and a timestamp | That timestamp type |
      | TIMESTAMP and TIMESTAMPTZ | TIMESTAMPTZ |
      | Text and another type | The other type; text that does not parse is an error |

      ## Limits

      - Integer and decimal arithmetic never wraps: an overflow is an error.
      - A text that a function builds has at most 16,777,216 UTF-16 units, and a LIKE pattern 65,536.
      - Regular expressions have RE2's syntax, without back-references or
        look-around. `\\w`, `\\d`, `\\s` and `\\b` know only ASCII, so write `\\pL` for any letter. A pattern may expand to
        10,000 parts.
      - No type carries a time zone. The zone of `tz(t, zone)` reaches the date functions that read the value,
        also through subqueries and GROUP BY. The value itself is still written in UTC.
      - Formats take `%Y %y %G %m %d %e %j %V %u %w %a %A %b %B %H %I %M %S %p %P %s %f %.f %.3f %3f %z %:z %F %T %R %D %r %c %+`,
        and `%-d` and the like for no padding.
      """;

  @Test
  void theReferenceIsUpToDate() throws IOException {
    StringBuilder page = new StringBuilder(INTRODUCTION);
    for (Functions.Topic topic : Functions.topics()) {
      page.append("\n## ").append(topic.title()).append("\n\n");
      page.append("| Function | Signatures | Summary |");
      DIALECTS.forEach(dialect -> page.append(" ").append(dialect.name()).append(" |"));
      page.append("\n|").append("---|".repeat(3 + DIALECTS.size())).append("\n");
      topic.definitions().forEach(definition -> page.append(row(definition)));
    }
    if (System.getProperty("docs.update") != null) {
      Files.writeString(PAGE, page);
    }
    assertThat(Files.readString(PAGE))
        .withFailMessage(
            "%s is stale: run mvn test -Dtest=FunctionReferenceTest -Ddocs.update", PAGE)
        .isEqualTo(page.toString());
  }

  @Test
  void dialectsSpellOnlyCanonicalNames() {
    for (Dialect dialect : DIALECTS) {
      assertThat(dialect.functions().names())
          .allSatisfy(
              name -> assertThat(Functions.definition(name, Role.SCALAR).name()).isEqualTo(name));
      assertThat(dialect.aggregates().names())
          .allSatisfy(
              name ->
                  assertThat(Functions.definition(name, Role.AGGREGATE).name()).isEqualTo(name));
    }
  }

  private static String row(Definition definition) {
    List<String> cells = new ArrayList<>();
    cells.add(code(Stream.concat(Stream.of(definition.name()), definition.aliases().stream())));
    cells.add(code(definition.signatures().stream()));
    cells.add(definition.summary());
    DIALECTS.forEach(dialect -> cells.add(isPushed(definition, dialect) ? "yes" : ""));
    return cells.stream()
        .map(cell -> cell.replace("|", "\\|"))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static boolean isPushed(Definition definition, Dialect dialect) {
    return switch (definition.role()) {
      case SCALAR -> dialect.functions().names().contains(definition.name());
      case AGGREGATE -> dialect.aggregates().names().contains(definition.name());
      case WINDOW -> dialect.windowFunctions().contains(definition.name());
    };
  }

  private static String code(Stream<String> items) {
    return items.collect(Collectors.joining("`<br>`", "`", "`"));
  }
}
