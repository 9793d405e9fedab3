package dev.tributary.source.influxdb1;

import static dev.tributary.source.influxdb1.Influx1Fixture.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An answer of 60 MB, which is more than the sockets hold. */
class Influx1StreamingTest {
  private static final int POINTS = 60_000;
  private static Influx1Fixture influx;

  private final Memory memory = new Memory(64L << 20, 32L << 20, ForkJoinPool.commonPool());
  private final Scope scope = memory.open("test");

  @BeforeAll
  static void write() {
    influx = new Influx1Fixture();
    String text = "x".repeat(1000);
    influx.write(
        IntStream.range(0, POINTS)
            .mapToObj(i -> "m n=" + i + "i,s=\"" + text + "\" " + i)
            .toArray(String[]::new));
  }

  @AfterAll
  static void drop() {
    influx.close();
  }

  @AfterEach
  void free() {
    scope.close();
    Eventually.holds(() -> memory.allocatedBytes() == 0);
  }

  /** Takes one batch, and no more until it is asked to. */
  private AssertSubscriber<Integer> stalled(Queries table) {
    return table
        .bind("SELECT * FROM t", true)
        .run(scope, Observer.NONE)
        .map(
            batch -> {
              batch.close();
              return batch.rows();
            })
        .subscribe()
        .withSubscriber(AssertSubscriber.<Integer>create(1))
        .awaitItems(1, PATIENCE);
  }

  private static Optional<String> runningQuery() {
    return Pattern.compile("\\[(\\d+),\"SELECT[^]]*" + influx.database)
        .matcher(influx.server.query(influx.database, "SHOW QUERIES"))
        .results()
        .map(found -> found.group(1))
        .findAny();
  }

  @Test
  void slowReaderHoldsTheServerBackAndThenGetsEveryRow() {
    AssertSubscriber<Integer> reader = stalled(influx.table("m"));
    assertThat(runningQuery()).isPresent();
    reader.request(Long.MAX_VALUE).awaitCompletion(PATIENCE);
    assertThat(reader.getItems().stream().mapToInt(rows -> rows).sum()).isEqualTo(POINTS);
  }

  @Test
  void errorAfterRowsUnderStatus200IsAFailure() {
    AssertSubscriber<Integer> reader = stalled(influx.table("m"));
    influx.server.query(influx.database, "KILL QUERY " + runningQuery().orElseThrow());
    reader
        .request(Long.MAX_VALUE)
        .awaitFailure(PATIENCE)
        .assertFailedWith(QueryException.class, "query interrupted");
    Eventually.holds(() -> runningQuery().isEmpty());
  }

  @Test
  void aBusyServerIsUnavailableAndItsTimeoutIsATimeout() {
    Map.of(
            "max-concurrent-queries limit exceeded(2, 2)", QueryException.Code.SOURCE_UNAVAILABLE,
            "query engine shutdown", QueryException.Code.SOURCE_UNAVAILABLE,
            "query-timeout limit exceeded", QueryException.Code.TIMEOUT,
            "max-select-series limit exceeded: (4/3)", QueryException.Code.SOURCE_FAILED)
        .forEach(
            (error, code) -> {
              byte[] answer = ("{\"results\":[{\"error\":\"" + error + "\"}]}").getBytes(UTF_8);
              assertThatThrownBy(() -> Answer.texts(answer))
                  .isInstanceOfSatisfying(
                      QueryException.class, e -> assertThat(e.code()).isEqualTo(code));
            });
  }

  @Test
  void answerThatEndsAnywhereButAtItsEndIsRefused() {
    String chunk =
        "{\"results\":[{\"series\":[{\"columns\":[\"error\",\"partial\"],\"values\":[[\"error\"]]%s}]%<s}]}\n";
    byte[] whole =
        (chunk.formatted(",\"partial\":true") + chunk.formatted("").strip()).getBytes(UTF_8);
    assertThat(Answer.texts(whole)).containsExactly(List.of("error"), List.of("error"));
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> Answer.texts(cut)).hasMessageContaining("ended before");
    }
    assertThatThrownBy(() -> Answer.texts("<html>".getBytes(UTF_8)))
        .hasMessageContaining("not one of InfluxDB");
  }
}
