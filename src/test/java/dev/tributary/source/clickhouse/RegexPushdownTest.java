package dev.tributary.source.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.function.PlainRegex;
import dev.tributary.function.RandomRegexes;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.source.clickhouse.dialect.Literals;
import dev.tributary.testing.Queries;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RegexPushdownTest {
  private static final List<String> FORMS =
      List.of(
          "regexp_like(s, '%s')",
          "regexp_replace(s, '%s', '<\\1|$2|${0}0$$\\\\\\x>')",
          "regexp_replace(s, '%s', '[\\0]', 'g')",
          "regexp_replace(s, '%s', '\\1')");

  @Test
  void plainPatternsArePushedAndGiveTheSameRows() {
    RandomRegexes random = new RandomRegexes(2);
    String rows =
        IntStream.range(0, 200)
            .mapToObj(id -> "(" + id + ", " + Literals.string(random.text()) + ")")
            .collect(joining(", "));
    String database =
        Fixture.create(
            "CREATE TABLE {db}.texts (id Int64, s Nullable(String)) ORDER BY id;\n"
                + "INSERT INTO {db}.texts VALUES (-1, NULL), (-2, 'a\\xffb'), "
                + rows);
    try (Sources sources = new Sources(Role.READ_ONLY)) {
      Queries queries = sources.queries(database, "texts");
      for (int i = 0; i < Integer.getInteger("regexes", 400) / 10; i++) {
        String form = FORMS.get(i % FORMS.size());
        String calls =
            Stream.generate(random::pattern)
                .filter(pattern -> isPushed(form, PlainRegex.of(pattern, true)))
                .limit(10)
                .map(form::formatted)
                .collect(joining(", "));
        assertThat(queries.same("SELECT id, " + calls + " FROM texts ORDER BY id").whole())
            .as(calls)
            .isTrue();
      }
    }
  }

  private static boolean isPushed(String form, @Nullable PlainRegex plain) {
    return plain != null && (plain.takesText() || form.startsWith("regexp_like"));
  }
}
