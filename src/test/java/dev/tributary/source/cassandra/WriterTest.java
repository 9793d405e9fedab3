package dev.tributary.source.cassandra;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.Output;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.cassandra.Fault.Reach;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue, in front of a fake server. */
class WriterTest {
  private static final Duration LONG = Duration.ofHours(1);
  private static final CqlType NUMBER = CqlType.scalar(Kind.BIGINT, 0);
  private static final Layout TABLE =
      new Layout("t", List.of(new Member("k", "k", NUMBER), new Member("v", "v", NUMBER)), 1, 1);
  private static final Vertx VERTX = Vertx.vertx();

  /** A batch that the test answers when it likes. */
  private record Call(List<Insert> rows, CompletableFuture<List<Fault>> answer) {
    List<Object> values() {
      return rows.stream().map(row -> row.values()[1]).toList();
    }

    void timeOut() {
      answer.completeExceptionally(new Fault(Reach.SERVER, "no answer"));
    }

    void succeed() {
      answer.complete(Collections.nCopies(rows.size(), null));
    }
  }

  private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private final Writer.Lineage lineage = new Writer.Lineage(VERTX);

  @AfterAll
  static void stop() {
    VERTX.close();
  }

  @Test
  void callersShareABatchOnceItIsFull() throws Exception {
    Writer writer = held(new Writer.Limits(3, LONG, 4, 1, LONG, 100));
    var first = writer.offer(rows(1, 2));
    var second = writer.offer(rows(3, 4));
    Call call = next();
    assertThat(call.values()).containsExactly(1L, 2L, 3L);
    call.succeed();
    assertThat(outcome(first)).isEmpty();
    assertThat(second).isNotDone();

    writer.hurry();
    next().succeed();
    assertThat(outcome(second)).isEmpty();
    assertThat(writer.counts()).isEqualTo(new Output.Counts(0, 4, 0, 0, 0, 2));
  }

  @Test
  void aBatchThatIsNotFullGoesAfterTheLinger() throws Exception {
    var _ = held(new Writer.Limits(100, Duration.ofMillis(20), 4, 1, LONG, 100)).offer(rows(1));
    assertThat(next().values()).containsExactly(1L);
  }

  @Test
  void aFullQueueTakesNoRowOfARequestUntilThereIsRoom() throws Exception {
    Writer writer = held(new Writer.Limits(2, LONG, 1, 1, LONG, 3));
    var first = writer.offer(rows(1, 2));
    assertThat(writer.offer(rows(3, 4))).isNull();
    next().succeed();
    outcome(first);
    assertThat(writer.offer(rows(3, 4))).isNotNull();
    assertThat(writer.counts().turnedAway()).isEqualTo(2);
  }

  @Test
  void onlyTheRowsThatFailedForNowAreSentAgain() throws Exception {
    Writer writer = held(new Writer.Limits(3, LONG, 1, 2, LONG, 100));
    var write = writer.put(rows(1, 2, 3));
    Fault busy = new Fault(Reach.STATEMENT, "busy");
    next().answer.complete(Arrays.asList(null, busy, new Fault(Reach.REFUSED, "bad")));
    Call again = next();
    assertThat(again.values()).containsExactly(2L);
    again.answer.complete(List.of(busy));
    assertThat(outcome(write))
        .isEqualTo(Map.of(1, new Failure(Blame.TIME, "busy"), 2, new Failure(Blame.ROW, "bad")));
    assertThat(calls).isEmpty();
  }

  @Test
  void rowsBehindAHungServerFailWithItsCauseAfterOneRetry() throws Exception {
    Writer writer = held(new Writer.Limits(1, LONG, 1, 100, Duration.ofMillis(1), 100));
    var write = writer.put(rows(1, 2, 3));
    next().timeOut();
    next().timeOut();
    assertThat(outcome(write).values())
        .hasSize(3)
        .containsOnly(new Failure(Blame.TIME, "no answer"));
    assertThat(calls).isEmpty();
  }

  @Test
  void aWriteThatTimedOutIsSentAgainBeforeTheNextRowOfItsKey() throws Exception {
    Writer writer = held(new Writer.Limits(2, LONG, 4, 100, Duration.ofNanos(1), 100));
    var write = writer.put(List.of(row(0, 1), row(0, 2)));
    next().timeOut();
    for (long value : new long[] {1, 2}) {
      Call call = next();
      assertThat(call.values()).containsExactly(value);
      call.succeed();
    }
    assertThat(outcome(write)).isEmpty();
  }

  @Test
  void anOutageThatIsOverFailsNoRowThatLingered() throws Exception {
    Writer writer =
        held(new Writer.Limits(2, Duration.ofMillis(20), 1, 2, Duration.ofMillis(1), 100));
    var before = writer.put(rows(1));
    next().timeOut();
    next().timeOut();
    assertThat(outcome(before)).containsOnlyKeys(0);

    var after = writer.offer(rows(2));
    next().timeOut();
    next().succeed();
    assertThat(outcome(after)).isEmpty();
  }

  @Test
  void aKeyKeepsItsOrderAcrossAReloadAndOtherKeysDoNotWait() throws Exception {
    Writer.Limits limits = new Writer.Limits(2, LONG, 4, 2, LONG, 100);
    var old = held(limits).put(List.of(row(0, 1)));
    Call first = next();
    var reloaded = held(limits).put(List.of(row(0, 2), row(7, 3)));
    Call other = next();
    assertThat(other.values()).containsExactly(3L);
    other.succeed();
    first.timeOut();
    for (long value : new long[] {1, 2}) {
      Call call = next();
      assertThat(call.values()).containsExactly(value);
      call.succeed();
    }
    assertThat(outcome(old)).isEmpty();
    assertThat(outcome(reloaded)).isEmpty();
  }

  @Test
  void aCancelledWriteSendsNoMore() throws Exception {
    Writer writer = held(new Writer.Limits(1, LONG, 1, 1, LONG, 100));
    var write = writer.put(rows(1, 2, 3));
    Call first = next();
    write.cancel(false);
    var other = writer.put(rows(4));
    first.succeed();
    Call second = next();
    assertThat(second.values()).containsExactly(4L);
    second.succeed();
    assertThat(outcome(other)).isEmpty();
    assertThat(writer.counts().queued()).isZero();
  }

  /**
   * The server runs a batch in any order and answers batches in any order. It refuses multiples of
   * 13 one by one, and whole requests with a multiple of 17, and fails at random after writing.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyGoodRowIsWrittenAndEachKeyInOrder(int seed) throws Exception {
    Random random = new Random(seed);
    Map<Object, List<Long>> history = new HashMap<>();
    Writer writer =
        new Writer(
            rows -> {
              List<Fault> faults = new ArrayList<>();
              return Uni.createFrom()
                  .item(() -> rows.stream().anyMatch(row -> (Long) row.values()[1] % 17 == 0))
                  .onItem()
                  .delayIt()
                  .by(Duration.ofMillis(1 + random.nextInt(3)))
                  .map(
                      refused -> {
                        if (refused) {
                          throw new Fault(Reach.REQUEST, "bad");
                        }
                        assertThat(rows).extracting(Insert::key).doesNotHaveDuplicates();
                        rows.forEach(row -> faults.add(apply(row, history, random)));
                        return faults;
                      });
            },
            new Writer.Limits(8, Duration.ofMillis(1), 4, 100, LONG, 1000),
            lineage);
    Map<Object, List<Long>> expected = new HashMap<>();
    List<CompletableFuture<SortedMap<Integer, Failure>>> writes = new ArrayList<>();
    Random keys = new Random(-seed);
    for (long first = 0; first < 300; first += 10) {
      List<Output.Row> rows = new ArrayList<>();
      for (long value = first; value < first + 10; value++) {
        long key = keys.nextInt(30);
        rows.add(row(key, value));
        if (!isBad(value)) {
          expected.computeIfAbsent(key, _ -> new ArrayList<>()).add(value);
        }
      }
      writes.add(writer.offer(rows));
    }
    for (int i = 0; i < writes.size(); i++) {
      int first = 10 * i;
      assertThat(outcome(writes.get(i)).keySet())
          .containsExactlyElementsOf(
              IntStream.range(0, 10).filter(row -> isBad(first + row)).boxed().toList());
    }
    assertThat(history).isEqualTo(expected);
    assertThat(writer.counts().queued()).isZero();
  }

  private static boolean isBad(long value) {
    return value % 13 == 0 || value % 17 == 0;
  }

  private static Fault apply(Insert row, Map<Object, List<Long>> history, Random random) {
    long value = (Long) row.values()[1];
    if (value % 13 == 0) {
      return new Fault(Reach.REFUSED, "bad");
    }
    synchronized (history) {
      List<Long> values = history.computeIfAbsent(row.values()[0], _ -> new ArrayList<>());
      if (values.isEmpty() || values.getLast() != value) {
        values.add(value);
      }
    }
    return random.nextInt(40) > 0
        ? null
        : new Fault(random.nextInt(4) > 0 ? Reach.STATEMENT : Reach.SERVER, "timed out");
  }

  private Writer held(Writer.Limits limits) {
    return new Writer(
        rows -> {
          Call call = new Call(List.copyOf(rows), new CompletableFuture<>());
          calls.add(call);
          return Uni.createFrom().completionStage(call.answer);
        },
        limits,
        lineage);
  }

  private Call next() throws InterruptedException {
    return requireNonNull(calls.poll(1, TimeUnit.MINUTES), "No batch was sent");
  }

  private static <T> T outcome(CompletableFuture<T> write) throws Exception {
    return write.get(1, TimeUnit.MINUTES);
  }

  private static List<Output.Row> rows(long... values) {
    return LongStream.of(values).mapToObj(value -> row(value, value)).toList();
  }

  private static Output.Row row(long key, long value) {
    return Insert.of(TABLE, new Object[] {key, value}, BitSet.valueOf(new long[] {0b11}));
  }
}
