package dev.tributary.source.files;

import static dev.tributary.testing.FileSources.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PartStreamTest {
  @AutoClose private final ExecutorService pool = Executors.newFixedThreadPool(4);
  private final Memory memory = new Memory(1 << 26, 1 << 26, pool, 3, new Disk(Path.of(""), 0));
  private final Scope scope = memory.open("parts");
  private final AtomicInteger opened = new AtomicInteger();
  private final AtomicInteger closed = new AtomicInteger();
  private final AtomicLong made = new AtomicLong();
  private long numbers;

  /** Before the scope closes, which would hide what was left. */
  @AfterEach
  void nothingIsLeft() {
    Eventually.holds(() -> memory.allocatedBytes() == 0 && opened.get() == closed.get());
    scope.close();
  }

  /** Batches of one number each, which go on from those of the part made before. */
  private Part rows(long count) {
    long first = numbers;
    numbers += count;
    return (Part.Rows)
        state -> {
          opened.incrementAndGet();
          state.allocate(100);
          return new Part.Cursor() {
            private long next = first;

            @Override
            public Batch next(Arena scratch) {
              if (next == first + count) {
                return null;
              }
              made.incrementAndGet();
              return Rows.batch(List.of(Type.BIGINT), List.of(List.of(next++)), scratch);
            }

            @Override
            public void close() {
              closed.incrementAndGet();
            }
          };
        };
  }

  private static Part group(List<Part> parts) {
    return (Part.Group) () -> parts;
  }

  private Part tree(Random random, int depth) {
    return depth == 0 || random.nextInt(4) == 0
        ? rows(random.nextInt(20))
        : group(Stream.generate(() -> tree(random, depth - 1)).limit(random.nextInt(7)).toList());
  }

  private Multi<Batch> stream(Part root, boolean remote) {
    return new PartStream(root, true, scope, new PartStream.Threads(pool, () -> remote));
  }

  @Test
  void anyTreeGivesItsRowsInOrder() {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      numbers = 0;
      Part root = tree(random, 3);

      List<List<Object>> rows = Rows.collect(stream(root, i % 2 == 0), scope);

      assertThat(rows).isEqualTo(LongStream.range(0, numbers).mapToObj(List::of).toList());
    }
  }

  @Test
  void rowsWhoseOrderIsNotWantedEachComeOnceAndTheFirstInOrder() {
    Random random = new Random(1);
    List<Part> parts = new ArrayList<>(List.of(rows(PartStream.ORDERED_ROWS - 100)));
    Stream.generate(() -> tree(random, 3)).limit(100).forEach(parts::add);
    List<Long> given =
        Rows.collect(
                new PartStream(
                    group(parts), false, scope, new PartStream.Threads(pool, () -> false)),
                scope)
            .stream()
            .map(row -> (Long) row.getFirst())
            .toList();
    List<Long> all = LongStream.range(0, numbers).boxed().toList();
    assertThat(given.stream().sorted().toList()).isEqualTo(all);
    assertThat(given.subList(0, PartStream.ORDERED_ROWS))
        .isEqualTo(all.subList(0, PartStream.ORDERED_ROWS));
  }

  @Test
  void aReaderThatStallsHoldsBackThePartsAndMayLeave() {
    Part endless = group(Stream.generate(() -> rows(Integer.MAX_VALUE)).limit(100).toList());

    AssertSubscriber<Batch> read =
        stream(endless, false)
            .invoke(Batch::close)
            .subscribe()
            .withSubscriber(AssertSubscriber.create(10))
            .awaitItems(10, PATIENCE);

    Eventually.holds(() -> opened.get() == 3 && ((ThreadPoolExecutor) pool).getActiveCount() == 0);
    assertThat(made.get()).isLessThan(1000);
    read.cancel();
  }

  @Test
  void aFailureOfAnyPartFailsTheStream() {
    Part.Rows unreadable =
        _ -> {
          throw new IOException("rows");
        };
    Part.Group unlisted =
        () -> {
          throw new IOException("group");
        };
    for (Part broken : List.of(unreadable, unlisted)) {
      Multi<Batch> stream = stream(group(List.of(rows(50), rows(50), broken, rows(50))), true);

      assertThatThrownBy(() -> Rows.collect(stream, scope))
          .hasRootCauseInstanceOf(IOException.class);
    }
  }
}
