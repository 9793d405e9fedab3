package dev.tributary.source.influxdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Queries from a small grammar, in which {@code <b>} is a boolean, {@code <i>} an integer and so
 * on.
 */
class InfluxRandomQueriesTest {
  private static final int QUERIES = Integer.getInteger("tributary.test.queries", 120);
  private static final long SEED = Long.getLong("tributary.test.seed", 1);
  private static final Pattern HOLE = Pattern.compile("<([a-z])>");

  private static final Map<String, List<String>> LEAVES =
      Map.of(
          "b", List.of("ok", "ok", "true", "host = 'a'", "n > 0"),
          "i", List.of("n", "n", "k", "0", "1", "-3"),
          "u", List.of("u", "u", "2.5", "-1", "n"),
          "f", List.of("f", "f", "g", "0e0", "1e0", "-2.5e0"),
          "s", List.of("host", "host", "s", "'a'", "''", "'é'"),
          "t",
              List.of(
                  "time",
                  "time",
                  "TIMESTAMP '1970-01-01 00:00:00'",
                  "TIMESTAMP '1970-01-03 05:00:00'"));

  private static final Map<String, List<String>> RULES =
      Map.of(
          "b",
          List.of(
              "<b> AND <b>",
              "<b> OR <b>",
              "NOT <b>",
              "<b> = <b>",
              "<b> IS NULL",
              "<b> IS NOT TRUE",
              "<i> < <i>",
              "<i> = <i>",
              "<u> >= <u>",
              "<f> <= <f>",
              "<f> = <f>",
              "<f> IS DISTINCT FROM <f>",
              "<s> <> <s>",
              "<s> > <s>",
              "<t> >= <t>",
              "<t> < <t>",
              "<t> = <t>",
              "<s> LIKE '%a%'",
              "<s> ILIKE 'A%'",
              "<s> IN ('a', 'b')",
              "<s> NOT IN ('b', 'c', 'd', 'e')",
              "<i> IN (0, 1, 2, NULL)",
              "<i> NOT IN (3, 4, 5, 6)",
              "<f> IN (0, 1, 2.5, 3)",
              "<i> BETWEEN <i> AND <i>",
              "<s> IS NULL",
              "coalesce(<b>, <b>)"),
          "i",
          List.of(
              "<i> + <i>",
              "<i> * <i>",
              "- <i>",
              "abs(<i>)",
              "<i> / 2",
              "<i> % 3",
              "length(<s>)",
              "coalesce(<i>, <i>)",
              "nullif(<i>, <i>)",
              "CASE WHEN <b> THEN <i> END",
              "CASE WHEN <b> THEN <i> WHEN <b> THEN <i> ELSE <i> END",
              "CAST(<b> AS BIGINT)",
              "date_part('hour', <t>)"),
          "u",
          List.of(
              "<u> + <u>",
              "<u> - <i>",
              "<i> * 0.25",
              "- <u>",
              "coalesce(<u>, <u>)",
              "CASE WHEN <b> THEN <u> ELSE <u> END"),
          "f",
          List.of(
              "<f> + <f>",
              "<f> * <f>",
              "<f> / <f>",
              "<f> % <f>",
              "- <f>",
              "abs(<f>)",
              "round(<f>)",
              "floor(<f>)",
              "CAST(<i> AS DOUBLE)",
              "<i> / 4.0",
              "coalesce(<f>, <f>)",
              "CASE WHEN <b> THEN <f> END"),
          "s",
          List.of(
              "<s> || <s>",
              "concat(<s>, <s>)",
              "upper(<s>)",
              "left(<s>, 1)",
              "substr(<s>, 2)",
              "CAST(<i> AS VARCHAR)",
              "coalesce(<s>, <s>)",
              "CASE WHEN <b> THEN <s> ELSE <s> END"),
          "t",
          List.of(
              "<t> + INTERVAL '5 hours'",
              "date_bin(INTERVAL '7 hours', <t>)",
              "date_trunc('month', <t>)",
              "CASE WHEN <b> THEN <t> END"));

  private static final List<String> QUERY_SHAPES =
      List.of(
          "SELECT id, <b>, <i>, <u>, <f>, <s>, <t> FROM m",
          "SELECT id FROM m WHERE <b> AND <b>",
          "SELECT id FROM m WHERE <b> ORDER BY <f> DESC, <s>, id LIMIT 7 OFFSET 2",
          "SELECT <s>, <b>, count(<i>), sum(<i>), sum(<i>), min(<f>), max(<f>), max(<t>) FROM m WHERE <b> GROUP BY 1, 2",
          "SELECT <f>, <t>, count(DISTINCT <s>), sum(<u>) FILTER (WHERE <b>), bool_or(<b>) FROM m GROUP BY 1, 2 HAVING min(<i>) < 2",
          "SELECT count(DISTINCT <f>), min(<s>), max(<f>), selector_max(<f>, time)['time'], selector_last(<s>, time) FROM m WHERE <b>",
          "SELECT a.id, b.id, b.v FROM m AS a LEFT JOIN (SELECT id, <i> AS j, <s> AS v FROM m WHERE <b>) AS b ON <i> = b.j AND <b>",
          "SELECT v, count(*) FROM m JOIN (SELECT <s> AS v, <t> AS w FROM m WHERE <b>) AS b ON time = w WHERE <b> GROUP BY v");

  private final Random random = new Random(SEED);

  @Test
  void pushdownChangesNoRow() {
    try (InfluxFixture influx = new InfluxFixture()) {
      influx.write(points());
      Queries queries = influx.measurements("m");
      int whole = 0;
      List<String> failures = new ArrayList<>();
      for (int i = 0; i < QUERIES; i++) {
        String sql = expand(pick(QUERY_SHAPES), 1 + i % 3);
        try {
          whole += queries.same(sql).whole() ? 1 : 0;
        } catch (RuntimeException | AssertionError e) {
          failures.add(sql + "\n" + e);
        }
      }
      assertThat(failures).isEmpty();
      assertThat(whole).isGreaterThan(QUERIES / 2);
    }
  }

  private String points() {
    StringBuilder lines = new StringBuilder();
    for (int id = 0; id < 40; id++) {
      lines
          .append("m")
          .append(pick(List.of("", ",host=a", ",host=b", ",host=Aé")))
          .append(" id=" + id + "i")
          .append(pick(List.of("", ",ok=true", ",ok=false")))
          .append(pick(List.of("", ",n=0i", ",n=1i", ",n=-3i", ",n=4i")))
          .append(pick(List.of("", ",k=2i", ",k=-1i")))
          .append(pick(List.of("", ",u=0u", ",u=18446744073709551615u")))
          .append(pick(List.of("", ",f=0", ",f=-0.0", ",f=2.5", ",f=-1")))
          .append(pick(List.of("", ",g=0.5", ",g=0")))
          .append(pick(List.of("", ",s=\"\"", ",s=\"a\"", ",s=\"ba\"")))
          .append(" " + (id - 10) * 3_600_000_000_000L * 3 + "\n");
    }
    return lines.toString();
  }

  private String expand(String template, int depth) {
    return HOLE.matcher(template)
        .replaceAll(
            hole -> {
              boolean leaf = depth == 0 || random.nextInt(3) == 0;
              String rule = pick((leaf ? LEAVES : RULES).get(hole.group(1)));
              return Matcher.quoteReplacement("(" + expand(rule, depth - 1) + ")");
            });
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
