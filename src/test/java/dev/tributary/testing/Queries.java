package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.Explanation;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs SQL over some tables, and checks that pushdown changes no row. */
public final class Queries {
  private final List<SourceTable> tables;
  private final Map<String, @Nullable Object> parameters;

  /**
   * One run.
   *
   * @param sent the statements that the plan has for its sources
   * @param whole whether a source ran the entire plan
   */
  public record Result(List<List<@Nullable Object>> rows, List<String> sent, boolean whole) {
    /** The only value of the only row. */
    public @Nullable Object value() {
      assertThat(rows).singleElement().satisfies(row -> assertThat(row).hasSize(1));
      return rows.getFirst().getFirst();
    }

    public List<@Nullable Object> column(int index) {
      return rows.stream().<@Nullable Object>map(row -> row.get(index)).toList();
    }

    /** The only statement. */
    public String statement() {
      assertThat(sent).hasSize(1);
      return sent.getFirst();
    }
  }

  public Queries(List<SourceTable> tables) {
    this(tables, Map.of());
  }

  private Queries(List<SourceTable> tables, Map<String, @Nullable Object> parameters) {
    this.tables = tables;
    this.parameters = parameters;
  }

  public Queries with(Map<String, @Nullable Object> values) {
    return new Queries(tables, values);
  }

  public BoundQuery bind(String sql, boolean pushdown) {
    return PreparedQuery.prepare(sql, tables, pushdown)
        .bind(parameters, Runnable::run)
        .await()
        .indefinitely();
  }

  /** Runs the query with pushdown, and gives what EXPLAIN ANALYZE would show. */
  public String analysed(String sql) {
    return analysed(bind(sql, true));
  }

  public static String analysed(BoundQuery query) {
    Explanation explanation = new Explanation(query);
    run(query, explanation);
    return explanation.text();
  }

  /** Runs the query with pushdown only. */
  public Result run(String sql) {
    return run(sql, true);
  }

  /** As {@link #same}, and one source must run all of it. */
  public Result pushed(String sql) {
    Result result = same(sql);
    assertThat(result.whole).as("all of %s is pushed, not only %s", sql, result.sent).isTrue();
    return result;
  }

  /** As {@link #same}, and some of it must stay local. */
  public Result notPushed(String sql) {
    Result result = same(sql);
    assertThat(result.whole).as("not all of %s is pushed as %s", sql, result.sent).isFalse();
    return result;
  }

  /**
   * The result with pushdown, whose rows must equal those without it: floats to 12 digits, and in
   * the same order if the query ends in an ORDER BY.
   */
  public Result same(String sql) {
    BoundQuery query = bind(sql, true);
    Result pushed = run(query, Observer.NONE);
    boolean ordered = sql.matches("(?is).*ORDER BY[^)]*(\\([^)]*\\)[^)]*)*");
    assertThat(comparable(pushed, ordered))
        .as("%s%nsent as %s", sql, pushed.sent)
        .isEqualTo(comparable(run(sql, false), ordered));
    if (pushed.sent.size() > 1) {
      assertThat(comparable(run(query, Observer.NONE), ordered))
          .as("%s, planned with what its first run showed", sql)
          .isEqualTo(comparable(pushed, ordered));
    }
    return pushed;
  }

  public Result run(String sql, boolean pushdown) {
    return run(bind(sql, pushdown), Observer.NONE);
  }

  private static Result run(BoundQuery query, Observer observer) {
    try (Memory memory = new Memory(1L << 30, 1L << 30, ForkJoinPool.commonPool())) {
      Scope scope = memory.open("test");
      try {
        return new Result(
            Rows.collect(query.run(scope, observer), scope),
            statements(query.plan()).toList(),
            query.plan() instanceof Plan.Fetch);
      } finally {
        scope.close();
        // A stage that is still returning holds the memory a moment longer.
        Eventually.holds(() -> memory.allocatedBytes() == 0);
      }
    }
  }

  private static Stream<String> statements(Plan plan) {
    if (plan instanceof Plan.Fetch fetch) {
      var offer = SourceTable.in(fetch).getFirst().connector().offer(fetch.input());
      return Stream.of(((SourceQuery) offer).text());
    }
    return plan.inputs().stream().flatMap(Queries::statements);
  }

  private static List<String> comparable(Result result, boolean ordered) {
    Stream<String> rows = result.rows.stream().map(Queries::text);
    return (ordered ? rows : rows.sorted()).toList();
  }

  private static String text(@Nullable Object value) {
    return switch (value) {
      case Double real when Double.isFinite(real) ->
          new BigDecimal(real, new MathContext(12)).stripTrailingZeros() + "d";
      case String string -> "'" + string + "'";
      case byte[] bytes -> Arrays.toString(bytes);
      case List<?> list -> list.stream().map(Queries::text).toList().toString();
      case null, default -> String.valueOf(value);
    };
  }
}
