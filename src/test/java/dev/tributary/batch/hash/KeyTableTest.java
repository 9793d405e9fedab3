package dev.tributary.batch.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Against a map, with keys that take a table through its direct and hashed forms. */
class KeyTableTest {
  enum Shape {
    FEW,
    DENSE,
    RISING,
    FALLING,
    STRAYS,
    ENDS_OF_THE_RANGE,
    SPARSE,
    TEXT,
    /** Text with codes, of which several may stand for one value. */
    CODED;

    Object value(int row, Random random) {
      long near = random.nextInt(3000) - 1500L;
      return switch (this) {
        case FEW -> near % 4;
        case DENSE -> near;
        case RISING -> row / 2L;
        case FALLING -> row * -5L;
        case STRAYS -> random.nextInt(2000) == 0 ? near * 9 : near / 8;
        case ENDS_OF_THE_RANGE ->
            row < 3000 ? Long.MIN_VALUE + near * near % 90 : Long.MAX_VALUE + near;
        case SPARSE -> random.nextInt(1 << 18) * 0x123456789L;
        case TEXT -> "x".repeat(random.nextInt(2) * 40) + random.nextInt(1 << 17);
        case CODED -> "x".repeat(random.nextInt(2) * 9) + random.nextInt(20 + row / 50);
      };
    }

    Type type() {
      return this == TEXT || this == CODED ? Type.VARCHAR : Type.BIGINT;
    }
  }

  private final Random random = new Random(1);
  private final ExecutorService workers = Executors.newFixedThreadPool(2);
  private final AtomicInteger helpAsked = new AtomicInteger();
  private final Memory memory =
      new Memory(1L << 30, 1L << 30, this::help, 3, new Disk(Path.of(""), 0));
  private final Scope scope = memory.open("test");

  private void help(Runnable work) {
    helpAsked.incrementAndGet();
    workers.execute(work);
  }

  @AfterEach
  void close() {
    workers.close();
    scope.close();
    memory.close();
  }

  @ParameterizedTest
  @EnumSource
  void keysAreNumberedInTheOrderInWhichTheyCome(Shape shape) {
    check(List.of(shape), 20_000, 700);
    for (Shape second : Shape.values()) {
      check(List.of(shape, second), 4000, 300);
    }
    check(List.of(Shape.FEW, shape, Shape.FEW), 4000, 100);
  }

  @ParameterizedTest
  @EnumSource(names = {"SPARSE", "TEXT"})
  void aLargeTableIsSearchedWithHelp(Shape shape) {
    check(List.of(shape, Shape.FEW), 150_000, 10_000);
    assertThat(helpAsked).hasPositiveValue();
  }

  @Test
  void aPairIsNewOnce() {
    PairSet set = new PairSet(scope.arena());
    Set<List<Integer>> expected = new HashSet<>();
    for (int batch = 1; batch < 40; batch++) {
      try (Arena scratch = scope.arena()) {
        int[] firsts = random.ints(10L * batch, 0, batch).toArray();
        int[] seconds = random.ints(firsts.length, 0, batch * batch / 4 + 1).toArray();
        int[] found = set.find(firsts, seconds, scratch);
        for (int i = 0; i < firsts.length; i++) {
          assertThat(found[i] == 0).isEqualTo(expected.contains(List.of(firsts[i], seconds[i])));
        }
        Buffer added = set.add(firsts, seconds, scratch);
        for (int i = 0; i < firsts.length; i++) {
          assertThat(added.getBit(i)).isEqualTo(expected.add(List.of(firsts[i], seconds[i])));
        }
        assertThat(set.find(new int[] {-1, 0, 0}, new int[] {0, -1, 1 << 20}, scratch))
            .containsOnly(-1);
      }
    }
  }

  private void check(List<Shape> shapes, int total, int mostPerBatch) {
    try (Arena state = scope.arena()) {
      KeyTable table = new KeyTable(shapes.stream().map(Shape::type).toList(), state);
      Map<List<@Nullable Object>, Integer> expected = new HashMap<>();
      for (int done = 0; done < total; ) {
        try (Arena scratch = scope.arena()) {
          int from = done;
          int rows = random.nextInt(mostPerBatch);
          List<Column> columns = shapes.stream().map(s -> column(s, from, rows, scratch)).toList();
          List<List<@Nullable Object>> keys =
              IntStream.range(0, rows)
                  .mapToObj(row -> columns.stream().<@Nullable Object>map(c -> c.get(row)).toList())
                  .toList();

          assertThat(table.find(columns, rows, scratch))
              .isEqualTo(keys.stream().mapToInt(key -> expected.getOrDefault(key, -1)).toArray());
          assertThat(table.insert(columns, rows, scratch))
              .isEqualTo(
                  keys.stream()
                      .mapToInt(key -> expected.computeIfAbsent(key, _ -> expected.size()))
                      .toArray());
          assertThat(table.size()).isEqualTo(expected.size());
          done += rows;
        }
      }
    }
  }

  /** The slot of a NULL holds a value like the others. */
  private Column column(Shape shape, int from, int rows, Arena arena) {
    ColumnBuilder values = new ColumnBuilder(shape.type(), rows, arena);
    Buffer validity = arena.allocateBits(rows);
    for (int row = 0; row < rows; row++) {
      values.append(shape.value(from + row, random));
      validity.setBit(row, random.nextInt(20) > 0);
    }
    Column built = values.build();
    Column column =
        new Column(
            shape.type(),
            rows,
            random.nextBoolean() ? validity : null,
            built.values(),
            built.data(),
            List.of());
    if (shape != Shape.CODED) {
      return column;
    }
    int[] places =
        random
            .ints(rows, -random.nextInt(2), Math.min(rows, random.nextInt(40)) + 1)
            .map(place -> Math.min(place, rows - 1))
            .toArray();
    return column.head(Math.min(rows, 41)).take(places, rows, arena);
  }
}
