package dev.tributary.source.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shape of statements. What they compute is tested against each real source. */
class SqlWriterTest {
  private static final Expr FIRST = new Expr.Ref(0, Type.BIGINT);
  private static final Expr SECOND = new Expr.Ref(1, Type.BIGINT);
  private static final Expr POSITIVE = Expr.predicate(">", FIRST, Expr.of(0));
  private static final AggregateCall COUNT = AggregateCall.of("count", Type.BIGINT);
  private static final Plan SCAN = scan("a", "b");
  private static final Dialect DIALECT = new Plain();

  @Test
  void operatorsInTheOrderOfTheClausesMakeOneSelect() {
    Plan groups =
        new Plan.Aggregate(new Plan.Filter(SCAN, POSITIVE), List.of(SECOND), List.of(COUNT));
    Plan having = new Plan.Filter(groups, Expr.predicate("<", Expr.of(1), SECOND));
    assertThat(sql(limit(sorted(having, 1), 2, 3)))
        .isEqualTo(
            "SELECT t0.b AS c0, count(*) AS c1 FROM t t0 WHERE (t0.a > 0) GROUP BY t0.b"
                + " HAVING (count(*) > 1) ORDER BY count(*) ASC NULLS LAST LIMIT 3 OFFSET 2");
  }

  @Test
  void aFilterAboveALimitKeepsTheOrderOfAColumnThatWasDropped() {
    Plan first = new Plan.Project(limit(sorted(SCAN, 1), 0, 3), List.of(FIRST));
    assertThat(sql(new Plan.Filter(first, POSITIVE)))
        .isEqualTo(
            "SELECT t1.c0 AS c2 FROM (SELECT t0.a AS c0, t0.b AS c1 FROM t t0 ORDER BY t0.b ASC"
                + " NULLS LAST LIMIT 3) AS t1 WHERE (t1.c0 > 0) ORDER BY t1.c1 ASC NULLS LAST");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 10, 3, 5, LIMIT 5 OFFSET 5",
    "2, 10, 8, 5, LIMIT 2 OFFSET 10",
    "0, 1, 4, , LIMIT 0 OFFSET 4",
    "9223372036854775807, , 1, 1, LIMIT 1 OFFSET 9223372036854775807"
  })
  void limitsMerge(long offset, Long fetch, long thenOffset, Long thenFetch, String merged) {
    assertThat(sql(limit(limit(SCAN, offset, fetch), thenOffset, thenFetch)))
        .endsWith(" t0 " + merged);
  }

  @Test
  void constantKeysAreNotWrittenAsPositions() {
    Plan constant = new Plan.Project(SCAN, List.of(Expr.of(7)));
    assertThat(sql(sorted(constant, 0))).isEqualTo("SELECT 7 AS c0 FROM t t0");
    assertThat(sql(new Plan.Aggregate(constant, List.of(FIRST), List.of(COUNT))))
        .isEqualTo("SELECT 7 AS c0, count(*) AS c1 FROM t t0 HAVING (count(*) > 0)");
  }

  @Test
  void aPlanWithoutColumnsKeepsItsNumberOfRows() {
    assertThat(sql(new Plan.Project(SCAN, List.of()))).isEqualTo("SELECT true AS c0 FROM t t0");
    assertThat(sql(new Plan.Aggregate(SCAN, List.of(), List.of())))
        .isEqualTo("SELECT true AS c1 FROM (SELECT count(*) AS c0 FROM t t0) AS t1");
  }

  @Test
  void aliasesMatchNoColumn() {
    assertThat(sql(scan("C0", "t0.x"))).isEqualTo("SELECT t1.C0 AS c1, t1.t0.x AS c2 FROM t t1");
  }

  @Test
  void onlyTheOptionalSideOfAJoinIsASubquery() {
    Expr keys = Expr.predicate("=", new Expr.Ref(1, Type.BIGINT), FIRST);
    assertThat(sql(new Plan.Join(Plan.Join.Kind.LEFT, scan("a"), scan("b"), keys)))
        .isEqualTo(
            "SELECT t0.a AS c1, t2.c0 AS c2 FROM t t0 LEFT JOIN"
                + " (SELECT t1.b AS c0 FROM t t1) AS t2 ON (t0.a = t2.c0)");
  }

  @ParameterizedTest
  @CsvSource({
    "<, 1.5, (t0.a < 2)",
    "<=, 1.5, (t0.a <= 1)",
    ">, -1.5, (t0.a > -2)",
    ">=, -1.5, (t0.a >= -1)",
    "=, 2.0, (t0.a = 2)",
    "=, 1.5, (widen(t0.a) = 1.5)",
    "<, 9223372036854775807.5, (widen(t0.a) < 9223372036854775807.5)"
  })
  void aWideningCastMovesToTheConstant(String operator, BigDecimal bound, String written) {
    Type wide = Type.decimal(20, 1);
    Expr condition = Expr.predicate(operator, FIRST.castTo(wide), new Expr.Constant(bound, wide));
    assertThat(sql(new Plan.Filter(SCAN, condition))).endsWith(" WHERE " + written);
  }

  @Test
  void aRefusalNamesWhatIsNotListed() {
    Expr unknown = new Expr.Call("gcd", List.of(FIRST, Expr.of(6)), Type.BIGINT);
    assertThat(refusal(new Plan.Project(SCAN, List.of(unknown))))
        .isEqualTo("Plain is not sent gcd(BIGINT, BIGINT)");
    AggregateCall filtered =
        new AggregateCall("count", List.of(), false, POSITIVE, List.of(), Type.BIGINT);
    assertThat(refusal(new Plan.Aggregate(SCAN, List.of(), List.of(filtered))))
        .endsWith("count() FILTER (…)");
  }

  @Test
  void aSpellingThatRepeatsItsArgumentCannotGrowWithoutBound() {
    Expr nested = FIRST;
    for (int i = 0; i < 100; i++) {
      nested = new Expr.Call("abs", List.of(nested), Type.BIGINT);
    }
    assertThat(refusal(new Plan.Project(SCAN, List.of(nested))))
        .contains("a statement of more than");
  }

  private static String sql(Plan plan) {
    return SqlWriter.write(DIALECT, plan).text();
  }

  private static String refusal(Plan plan) {
    Connector.Offer offer = SqlWriter.offer(DIALECT, plan, _ -> new Connector.Refusal("taken"));
    return ((Connector.Refusal) offer).reason();
  }

  private static Plan sorted(Plan input, int column) {
    return new Plan.Sort(input, List.of(SortKey.ascending(column)));
  }

  private static Plan limit(Plan input, long offset, @Nullable Number fetch) {
    Long rows = fetch == null ? null : fetch.longValue();
    return new Plan.Limit(input, Expr.of(offset), new Expr.Constant(rows, Type.BIGINT));
  }

  private static Plan scan(String... names) {
    List<SourceColumn> columns =
        Stream.of(names).map(name -> new SourceColumn(name, Type.BIGINT, true, "", "")).toList();
    Table table = new Table(List.of("t"), columns, 0, _ -> new Connector.Refusal("unused"));
    return new Plan.Scan(table, List.of(0, 1).subList(0, names.length));
  }

  private record Table(
      List<String> path, List<SourceColumn> columns, long estimatedRows, Connector connector)
      implements SourceTable {}

  private static final class Plain implements Dialect {
    @Override
    public String name() {
      return "Plain";
    }

    @Override
    public Spellings functions() {
      Spellings spellings = new Spellings().add("cast", "widen({0})").add("abs", "max({0}, -{0})");
      List.of("=", "<", "<=", ">", ">=")
          .forEach(name -> spellings.add(name, "({0} " + name + " {1})"));
      return spellings;
    }

    @Override
    public Spellings aggregates() {
      return new Spellings().add("count", "count(*)");
    }

    @Override
    public String literal(@Nullable Object value, Type type) {
      return String.valueOf(value);
    }

    @Override
    public String identifier(String name) {
      return name;
    }

    @Override
    public String table(SourceTable table, String alias) {
      return "t " + alias;
    }
  }
}
