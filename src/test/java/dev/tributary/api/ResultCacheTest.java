package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.api.ResultCache.Answer;
import dev.tributary.api.ResultCache.Status;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.format.Format;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.test.UniAssertSubscriber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResultCacheTest {
  private static final int LIMIT = 80_000;
  private static final PipelineDefinition.Cache POLICY =
      new PipelineDefinition.Cache(Duration.ofSeconds(10), Duration.ofSeconds(20));

  /** A query that the test ends. */
  private record Query(LongConsumer grown, CompletableFuture<Integer> size) {}

  private final List<Query> queries = new ArrayList<>();
  private long now;
  private int cancelled;
  private final ResultCache cache = new ResultCache(LIMIT, () -> now);

  private static CachedResult result(int size) {
    return new CachedResult(new Body(new byte[size], null), Format.PARQUET);
  }

  private UniAssertSubscriber<Answer> ask(String key) {
    ResultCache.Fill fill =
        grown -> {
          queries.add(new Query(grown, new CompletableFuture<>()));
          return Uni.createFrom()
              .completionStage(queries.getLast().size())
              .invoke(grown::accept)
              .map(ResultCacheTest::result)
              .onCancellation()
              .invoke(() -> cancelled++);
        };
    Answer ready = cache.peek(key, POLICY, fill);
    return (ready == null ? cache.await(key, POLICY, fill) : Uni.createFrom().item(ready))
        .subscribe()
        .withSubscriber(UniAssertSubscriber.create());
  }

  private void answer(int size) {
    queries.getLast().size().complete(size);
  }

  private void pass(int seconds) {
    now += Duration.ofSeconds(seconds).toNanos();
  }

  private static void assertAnswer(UniAssertSubscriber<Answer> asked, Status status, int size) {
    assertThat(asked.assertCompleted().getItem().status()).isEqualTo(status);
    assertThat(asked.getItem().result().size()).isEqualTo(size);
  }

  @Test
  void aResultIsFreshThenStaleThenGone() {
    var first = ask("a");
    answer(1);
    assertAnswer(first, Status.MISS, 1);
    pass(9);
    assertAnswer(ask("a"), Status.HIT, 1);
    pass(1);
    assertAnswer(ask("a"), Status.STALE, 1);
    assertAnswer(ask("a"), Status.STALE, 1);
    assertThat(queries).hasSize(2);
    answer(2);
    assertAnswer(ask("a"), Status.HIT, 2);
    pass(30);
    ask("a").assertNotTerminated();
    assertThat(queries).hasSize(3);
  }

  @Test
  void aQueryOutlivesItsFirstCallerButNotItsLast() {
    var first = ask("a");
    var second = ask("a");
    first.cancel();
    answer(1);
    assertAnswer(second, Status.SHARED, 1);
    assertThat(cancelled).isZero();

    List.of(ask("b"), ask("b")).forEach(UniAssertSubscriber::cancel);
    assertThat(cancelled).isOne();
    ask("b").assertNotTerminated();
    assertThat(queries).hasSize(3);
  }

  @Test
  void aFailureReachesAllWhoWaitAndIsNotKept() {
    var waiting = List.of(ask("a"), ask("a"));
    queries.getLast().size().completeExceptionally(new IllegalStateException());
    waiting.forEach(asked -> asked.assertFailedWith(IllegalStateException.class));
    var again = ask("a");
    answer(1);
    assertAnswer(again, Status.MISS, 1);
  }

  @Test
  void aFailedRenewalLeavesTheOldResultOnlyUntilItsEnd() {
    ask("a");
    answer(1);
    pass(29);
    ask("a");
    queries.getLast().size().completeExceptionally(new IllegalStateException());
    assertAnswer(ask("a"), Status.STALE, 1);
    pass(1);
    ask("a").assertNotTerminated();
  }

  @Test
  void aResultBeyondItsShareIsLeftToItsCallersForAWhile() {
    var first = ask("a");
    answer(LIMIT / ResultCache.SHARES + 1);
    first.assertItem(Answer.BYPASS);
    ask("a").assertItem(Answer.BYPASS);
    now += ResultCache.TOO_LARGE_FOR.toNanos();
    ask("a").assertNotTerminated();
    assertThat(queries).hasSize(2);
  }

  @Test
  void resultsInTheMakingAreBoundedToo() {
    for (int i = 0; i < ResultCache.SHARES; i++) {
      ask("key" + i);
      queries.getLast().grown().accept(LIMIT / ResultCache.SHARES);
    }
    var more = ask("more");
    answer(1);
    more.assertItem(Answer.BYPASS);
    queries.getFirst().size().complete(LIMIT / ResultCache.SHARES);
    var later = ask("later");
    answer(1);
    assertAnswer(later, Status.MISS, 1);
  }

  @Test
  void keysAndResultsStayWithinTheBytes() {
    Random random = new Random(6);
    for (int i = 0; i < 500; i++) {
      ask("k".repeat(random.nextInt(3000)) + i);
      answer(random.nextInt(LIMIT / ResultCache.SHARES));
      assertThat(cache.usedBytes()).isBetween(1L, (long) LIMIT);
    }
  }

  @Test
  void racingThreadsRunOneQueryForEachKey() {
    AtomicInteger runs = new AtomicInteger();
    ResultCache.Fill fill = _ -> Uni.createFrom().item(result(runs.incrementAndGet() % 2));
    IntStream.range(0, 4)
        .mapToObj(
            _ ->
                CompletableFuture.runAsync(
                    () -> {
                      for (int key = 0; key < 200; key++) {
                        cache.await("" + key, POLICY, fill).await().atMost(Duration.ofMinutes(1));
                      }
                    },
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(runs).hasValue(200);
  }
}
