package dev.tributary.job;

import static dev.tributary.job.ScriptedDestination.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Timestamps;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.Explanation;
import dev.tributary.source.SourceColumn;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Influx1Server;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query's slices, over random points in the real InfluxDB 1.x. */
class SlicingTest {
  private static final long SPREAD = 70 * Timestamps.NANOS_PER_DAY;
  private static final ScriptedDestination DESTINATION = new ScriptedDestination();
  private static JobFixture fixture;

  @BeforeAll
  static void write() {
    Influx1Server server = Influx1Server.shared();
    String database = server.createDatabase();
    Random random = new Random(1);
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 200; i++) {
      long time = random.nextLong(-SPREAD / 2, SPREAD / 2);
      lines.append("cpu,host=h%d n=%di %d\n".formatted(i % 3, i, time));
      lines.append("mem,host=h%d m=%di %d\n".formatted(i % 3, i, time + i % 2));
    }
    server.write(database, lines.toString());
    Deployment files =
        new Deployment()
            .csv("hosts", "host,seen\nh0,1970-01-02T00:00:00\nh1,\nh9,1970-01-20T00:00:00\n");
    for (String name : List.of("cpu", "mem")) {
      files.source(name, "influxdb1", server.url(), Influx1Server.options(database, name));
    }
    fixture = new JobFixture(files, Influx1Server.ENVIRONMENT, _ -> DESTINATION);
  }

  @AfterAll
  static void close() {
    fixture.close();
  }

  private static void with(String sql, Consumer<JobQuery> check) {
    CompletableFuture<Void> checked = new CompletableFuture<>();
    DESTINATION.script =
        run ->
            checked.completeAsync(
                () -> {
                  check.accept(run.plan());
                  return null;
                },
                Runnable::run);
    fixture.run(fixture.job("a", "destination: {script: x}\nquery: |\n  " + sql));
    assertThat(checked).isDone();
    checked.join();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true  | SELECT time, host, n FROM cpu
          true  | SELECT time, n + 1, now() FROM cpu WHERE n % 2 = 0 ORDER BY n
          true  | SELECT CAST(time AS TIMESTAMPTZ), n FROM cpu
          true  | SELECT time, n FROM cpu UNION ALL SELECT time, m FROM mem
          true  | SELECT date_bin(INTERVAL '3 days', time, TIMESTAMP '1970-01-01 07:00:00') AS t, host, sum(n) FROM cpu GROUP BY 1, 2
          true  | SELECT date_trunc('month', time), count(*) FROM cpu GROUP BY 1 HAVING count(*) > 1
          true  | SELECT date_trunc('week', date_trunc('day', time)), n FROM cpu
          true  | SELECT DISTINCT date_trunc('day', time) FROM cpu
          true  | SELECT c.time, h.seen FROM cpu c LEFT JOIN hosts h ON c.host = h.host
          true  | SELECT c.time, n, m FROM cpu c JOIN mem ON c.time = mem.time
          true  | SELECT mem.time, n, m FROM cpu c RIGHT JOIN mem ON c.time = mem.time
          true  | SELECT time, n FROM cpu c WHERE NOT EXISTS (SELECT 1 FROM mem WHERE mem.time = c.time)
          true  | SELECT time, time IN (SELECT seen FROM hosts) FROM cpu
          true  | SELECT time, count(*) OVER (PARTITION BY time) FROM cpu
          false | SELECT mem.time, n FROM cpu c LEFT JOIN mem ON c.time = mem.time
          false | SELECT c.time, m FROM cpu c FULL JOIN mem ON c.time = mem.time
          false | SELECT time, sum(n) OVER (ORDER BY time) FROM cpu
          false | SELECT time, n FROM cpu ORDER BY n LIMIT 50
          false | SELECT max(time), host FROM cpu GROUP BY host
          false | SELECT time + INTERVAL '9 days', n FROM cpu
          false | SELECT date_trunc('day', time) AS t, count(*) FROM cpu GROUP BY ROLLUP (date_trunc('day', time))
          false | SELECT seen, host FROM hosts
          """)
  void sliceHasExactlyTheRowsOfItsSpan(boolean slices, String sql) {
    with(
        sql,
        query -> {
          assertThat(query.slicesBy(0)).isEqualTo(slices);
          List<List<Object>> all = rows(query);
          List<Long> times =
              all.stream()
                  .map(row -> (Long) row.getFirst())
                  .filter(Objects::nonNull)
                  .sorted()
                  .toList();
          assertThat(query.extent(0)).contains(new TimeSpan(times.getFirst(), times.getLast() + 1));
          Random random = new Random(sql.hashCode());
          SortedSet<Long> cuts = new TreeSet<>(List.of(Long.MAX_VALUE, times.getFirst()));
          for (int i = 0; i < 2; i++) {
            cuts.add(times.get(random.nextInt(times.size())) + i);
            cuts.add(random.nextLong(-SPREAD / 2, SPREAD / 2));
          }
          long from = Long.MIN_VALUE;
          for (long to : cuts) {
            TimeSpan span = new TimeSpan(from, to);
            assertThat(rows(query.within(0, span)))
                .as("%s", span)
                .containsExactlyInAnyOrderElementsOf(
                    all.stream()
                        .filter(
                            row ->
                                row.getFirst() instanceof Long t
                                    && t >= span.from()
                                    && t < span.to())
                        .toList());
            from = to;
          }
        });
  }

  @Test
  void sliceOfARollupAsksTheSourceForWholeBins() {
    with(
        "SELECT date_trunc('hour', time), avg(n) FROM cpu GROUP BY 1",
        query -> {
          long hour = 3600 * Timestamps.NANOS_PER_SECOND;
          BoundQuery slice = ((PlannedQuery) query.within(0, new TimeSpan(1, 2 * hour))).query();
          assertThat(new Explanation(slice).text())
              .contains("time >= " + hour + " AND time <= " + (2 * hour - 1));
        });
  }

  @Test
  void columnsKeepTheirRoleAndAnEmptyResultHasNoExtent() {
    with(
        "SELECT c.time, c.host AS machine, n, n + 1 FROM hosts h JOIN cpu c ON c.host = h.host WHERE n < 0 ORDER BY n",
        query -> {
          assertThat(
                  IntStream.range(0, 4)
                      .mapToObj(i -> query.origin(i).map(SourceColumn::nativeType).orElse("")))
              .containsExactly("TIME", "TAG", "FIELD", "");
          assertThat(query.ordered()).isTrue();
          assertThat(query.extent(0)).isEmpty();
        });
    with("SELECT * FROM cpu", query -> assertThat(query.ordered()).isFalse());
  }
}
