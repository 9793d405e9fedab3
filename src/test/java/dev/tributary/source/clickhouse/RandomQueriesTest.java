package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.QueryException;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Seeded queries over awkward values, whose rows must not depend on pushdown. */
class RandomQueriesTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 90);
  private static final Pattern KIND = Pattern.compile("#([A-Z])");
  private static final Map<String, List<String>> GRAMMAR = new HashMap<>();
  private static String database;

  @AutoClose
  private final Sources sources =
      new Sources(Role.valueOf(System.getProperty("role", "COMPILING")));

  private final Random random = new Random(Long.getLong("seed", 1));
  private final SoftAssertions softly = new SoftAssertions();
  private final Queries queries = sources.queries(database, "v");
  private int pushed;

  @BeforeAll
  static void createTable() {
    database = Fixture.create(Fixture.resource("edges.sql"));
    for (String line : Fixture.resource("grammar.txt").lines().skip(2).toList()) {
      GRAMMAR
          .computeIfAbsent(line.substring(0, 3), _ -> new ArrayList<>())
          .addAll(List.of(line.substring(4).split(" \\| ")));
    }
  }

  @Test
  void anExpressionHasTheSameValueToTheLastBit() {
    for (int i = 0; i < ROUNDS; i++) {
      String select = expand("SELECT id, #X FROM v", 1 + random.nextInt(3));
      if (!agrees(select + " ORDER BY id")) {
        for (int id = 1; id <= 6; id++) {
          agrees(select + " WHERE id = " + id);
        }
      }
    }
    finish();
  }

  @Test
  void filtersKeysAndAggregatesGiveTheSameRows() {
    List<String> forms =
        List.of(
            "SELECT id FROM v WHERE #B",
            "SELECT id FROM v ORDER BY #X DESC NULLS LAST, #X NULLS FIRST, id LIMIT 4",
            "SELECT #X, count(*) FROM v GROUP BY 1",
            "SELECT id % 2, min(#X), max(#X), min(#M), max(#D), bool_or(#B) FROM v GROUP BY 1",
            "SELECT min(#X), max(#X) FILTER (WHERE #B), count(DISTINCT #X) FROM v",
            "SELECT #B, sum(#N), avg(#M), count(#X) FROM v WHERE id NOT IN (3, 4) GROUP BY 1",
            "SELECT a.id, b.x FROM v a LEFT JOIN (SELECT id, #X AS x FROM v) b ON a.id = b.id + 2",
            "SELECT count(*) FROM (SELECT #I AS x FROM v) JOIN (SELECT #I AS x FROM v) USING (x)",
            "SELECT count(*) FROM (SELECT #T AS x FROM v) JOIN (SELECT #T AS x FROM v) USING (x)",
            "SELECT id FROM v WHERE #S IN (SELECT #S FROM v WHERE id > 3)");
    for (int i = 0; i < ROUNDS; i++) {
      same(expand(forms.get(i % forms.size()), 1 + random.nextInt(2)));
    }
    finish();
  }

  @Test
  void operatorsKeepTheirOrderHoweverTheyAreStacked() {
    List<String> forms =
        List.of(
            "SELECT a, b FROM ($) WHERE a <> 2",
            "SELECT b AS a, a + 1 AS b FROM ($)",
            "SELECT 1 AS a, b FROM ($)",
            "SELECT a, count(*) AS b FROM ($) GROUP BY a",
            "SELECT 3 AS a, 4 AS b FROM (SELECT max(a) FROM ($))",
            "SELECT min(a) AS a, count(b) AS b FROM ($)",
            "SELECT DISTINCT a, b FROM ($)",
            "SELECT a, b FROM ($) ORDER BY b DESC, a LIMIT 3",
            "SELECT a, b FROM ($) ORDER BY a, b OFFSET 1",
            "SELECT a, b FROM ($) UNION ALL SELECT a, b FROM ($)",
            "SELECT l.a, r.b FROM ($) l FULL JOIN ($) r ON l.b = r.a",
            "SELECT l.a, r.b FROM ($) l JOIN ($) r ON l.a = r.a AND l.b <= r.b",
            "SELECT a, b FROM ($) WHERE b IN (SELECT a FROM ($))");
    for (int i = 0; i < ROUNDS / 2; i++) {
      String sql = "SELECT * FROM ($) WHERE true";
      for (int level = 0; level < 4; level++) {
        sql = sql.replaceFirst("\\$", Matcher.quoteReplacement(pick(forms)));
      }
      same(sql.replace("$", "SELECT id % 3 AS a, u32 % 4 AS b FROM v"));
    }
    finish();
  }

  /** Says whether the query succeeded. A row that fails on one side must fail on the other. */
  private boolean agrees(String sql) {
    Object local = outcome(sql, false);
    Object remote = outcome(sql, true);
    // ClickHouse computes both sides of a NULL operand, a COALESCE or a decided AND.
    if (!(remote instanceof QueryException.Code) || local instanceof QueryException.Code) {
      softly.assertThat(remote).as(sql).isEqualTo(local);
    } else if (remote != QueryException.Code.INVALID_VALUE || Boolean.getBoolean("strict")) {
      softly.assertThatCode(() -> queries.run(sql)).as(sql).doesNotThrowAnyException();
    }
    return !(remote instanceof QueryException.Code);
  }

  private Object outcome(String sql, boolean pushdown) {
    try {
      Queries.Result result = queries.run(sql, pushdown);
      pushed += pushdown && result.whole() ? 1 : 0;
      return result.column(1).stream()
          .map(v -> v instanceof Double real ? (Object) (real + 0.0) : v)
          .toList();
    } catch (QueryException e) {
      return e.code();
    }
  }

  private void same(String sql) {
    try {
      pushed += queries.same(sql).whole() ? 1 : 0;
    } catch (QueryException e) {
      softly
          .assertThat(e.code())
          .as("%s: %s", sql, e.getMessage())
          .isEqualTo(QueryException.Code.INVALID_VALUE);
    } catch (AssertionError e) {
      softly.collectAssertionError(e);
    }
  }

  private void finish() {
    softly.assertAll();
    assertThat(pushed).as("queries that were pushed whole").isGreaterThan(ROUNDS / 3);
  }

  private String expand(String form, int depth) {
    return KIND.matcher(form)
        .replaceAll(
            kind -> {
              List<String> forms = GRAMMAR.get(kind.group(1) + " >");
              boolean leaf = depth == 0 || forms == null;
              String next = pick(leaf ? GRAMMAR.get(kind.group(1) + " =") : forms);
              return Matcher.quoteReplacement(
                  expand(next, leaf || next.length() == 2 ? depth : depth - 1));
            });
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
