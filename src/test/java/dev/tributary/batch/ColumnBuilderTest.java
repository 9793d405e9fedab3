package dev.tributary.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnBuilderTest {
  private static final Type ENTRY =
      Type.struct(List.of(new Field("flag", Type.BOOLEAN), new Field("text", Type.VARCHAR)));

  private final Memory memory = new Memory(1 << 26, 1 << 26, Runnable::run);
  private final Scope scope = memory.open("test");
  private final Arena arena = scope.arena();

  @AfterEach
  void closingTheArenaFreesEverything() {
    arena.close();
    assertThat(memory.allocatedBytes()).isZero();
    memory.close();
  }

  static List<Type> types() {
    return List.of(
        Type.BOOLEAN,
        Type.BIGINT,
        Type.DOUBLE,
        Type.decimal(38, 3),
        Type.VARCHAR,
        ENTRY,
        Type.list(ENTRY));
  }

  @ParameterizedTest
  @MethodSource("types")
  void anyMixOfAppendsReadsBackAsItWasWritten(Type type) {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      List<@Nullable Object> given =
          values(random, Collections.nCopies(random.nextInt(150), type), seed % 2 == 0);
      ColumnBuilder first = new ColumnBuilder(type, 0, arena);
      given.forEach(first::append);
      Column source = first.build();

      ColumnBuilder builder = new ColumnBuilder(type, random.nextInt(70), arena);
      List<@Nullable Object> expected = new ArrayList<>();
      for (int step = 0; step < 6; step++) {
        int to = random.nextInt(given.size() + 1);
        int from = random.nextInt(to + 1);
        builder.appendRange(source, from, to);
        expected.addAll(given.subList(from, to));
        int[] rows = random.ints(random.nextInt(40), to == 0 || step > 3 ? -1 : 0, to).toArray();
        builder.append(source, rows, rows.length);
        Arrays.stream(rows).forEach(row -> expected.add(row < 0 ? null : given.get(row)));
      }
      assertThat(read(source)).isEqualTo(given);
      assertThat(read(builder.build())).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void takingNearlyAllRowsGivesEachOfThem() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<@Nullable Object> given =
          values(
              random, Collections.nCopies(1 + random.nextInt(300), Type.VARCHAR), round % 2 == 0);
      ColumnBuilder source = new ColumnBuilder(Type.VARCHAR, 0, arena);
      given.forEach(source::append);
      int[] rows =
          IntStream.range(-random.nextInt(2), given.size())
              .filter(_ -> random.nextInt(30) > 0)
              .map(row -> random.nextInt(50) == 0 ? random.nextInt(-1, given.size()) : row)
              .toArray();
      List<@Nullable Object> expected = new ArrayList<>(List.of("before"));
      Arrays.stream(rows).forEach(row -> expected.add(row < 0 ? null : given.get(row)));

      ColumnBuilder taken = new ColumnBuilder(Type.VARCHAR, 0, arena).append("before");
      assertThat(read(taken.append(source.build(), rows, rows.length).build())).isEqualTo(expected);
    }
  }

  @Test
  void aBuiltColumnIsUnchangedByLaterAppends() {
    ColumnBuilder builder = new ColumnBuilder(Type.VARCHAR, 0, arena).append("a").append(null);
    Column early = builder.build();
    for (int i = 0; i < 1000; i++) {
      builder.append("more");
    }
    assertThat(read(early)).containsExactly("a", null);
  }

  @Test
  void aChildArenaIsFreedWithItsParentOrBefore() {
    Arena child = arena.child();
    child.allocate(100);
    child.close();
    assertThat(memory.allocatedBytes()).isZero();
    child.allocate(100);
    assertThat(memory.allocatedBytes()).isPositive();
  }

  private static List<@Nullable Object> read(Column column) {
    List<@Nullable Object> values = new ArrayList<>();
    IntStream.range(0, column.length()).forEach(row -> values.add(column.get(row)));
    return values;
  }

  private static List<@Nullable Object> values(Random random, List<Type> types, boolean nulls) {
    List<@Nullable Object> values = new ArrayList<>();
    types.forEach(
        type -> values.add(nulls && random.nextInt(4) == 0 ? null : value(random, type, nulls)));
    return values;
  }

  private static Object value(Random random, Type type, boolean nulls) {
    return switch (type.layout()) {
      case BIT -> random.nextBoolean();
      case LONG -> random.nextLong();
      case DOUBLE -> random.nextDouble();
      case INT128 -> new BigDecimal(new BigInteger(120, random).negate(), type.scale());
      case BYTES ->
          Long.toString(random.nextLong()).substring(random.nextInt(10)).repeat(random.nextInt(3));
      case LIST -> values(random, Collections.nCopies(random.nextInt(3), type.child(0)), nulls);
      case STRUCT -> values(random, type.children().stream().map(Field::type).toList(), nulls);
    };
  }
}
