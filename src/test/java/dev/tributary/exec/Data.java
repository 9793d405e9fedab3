package dev.tributary.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables and expressions for tests. Random values repeat often, and favour each type's corners. */
final class Data {
  static final Type MONEY = Type.decimal(30, 2);
  static final Type PAIR =
      Type.struct(List.of(new Field("a", Type.BIGINT), new Field("b", Type.VARCHAR)));
  static final List<Type> SCALARS =
      List.of(Type.BOOLEAN, Type.BIGINT, Type.DOUBLE, MONEY, Type.VARCHAR, Type.BINARY);
  static final List<Type> ALL =
      Plans.concat(SCALARS, List.of(PAIR, Type.list(Type.VARCHAR), Type.list(PAIR)));

  private static final List<String> TEXTS =
      List.of(
          "",
          "\0",
          "a",
          "a\0",
          "é",
          "\uffff",
          "😀",
          "seven77",
          "seven77\0",
          "eight888",
          "eight889",
          "fourteen 14 14",
          "fourteen 14 14!",
          "a long common prefix, then x",
          "a long common prefix, then y");

  private Data() {}

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** One of a few times {@code spread} values. */
  static Object value(Random random, Type type, int spread) {
    int small = random.nextInt(spread) - spread / 2;
    boolean corner = random.nextInt(8) == 0;
    return switch (type.layout()) {
      case BIT -> random.nextBoolean();
      case LONG -> corner ? pick(random, List.of(Long.MIN_VALUE, Long.MAX_VALUE)) : (long) small;
      case DOUBLE ->
          corner
              ? pick(random, List.of(-0.0, Double.NaN, -1 / 0.0, 1 / 0.0, nanWithSign()))
              : small / 4.0;
      case INT128 ->
          new BigDecimal(BigInteger.valueOf(small).shiftLeft(corner ? 63 : 0), type.scale());
      case BYTES -> {
        String text = pick(random, TEXTS) + (spread > 8 ? small : "");
        yield type.equals(Type.BINARY) ? text.getBytes(UTF_8) : text;
      }
      case LIST -> row(random, Collections.nCopies(random.nextInt(3), type.child(0)), 2, 0.2);
      case STRUCT -> row(random, type.children().stream().map(Field::type).toList(), 2, 0.2);
    };
  }

  private static double nanWithSign() {
    return Double.longBitsToDouble(0xfff8000000000001L);
  }

  static List<@Nullable Object> row(Random random, List<Type> types, int spread, double nulls) {
    List<@Nullable Object> row = new ArrayList<>();
    types.forEach(
        type -> row.add(random.nextDouble() < nulls ? null : value(random, type, spread)));
    return row;
  }

  /** Up to {@code most} rows, in batches of an odd size. */
  static Plan random(Random random, List<Type> types, int most) {
    int count = random.nextInt(10) == 0 ? random.nextInt(3) : random.nextInt(most);
    int spread = pick(random, List.of(2, 7, 7, 1000));
    double nulls = pick(random, List.of(0.0, 0.05, 0.3));
    return table(
        types,
        Stream.generate(() -> row(random, types, spread, nulls)).limit(count).toList(),
        pick(random, List.of(1 + most / 100, 7, 65, 5000)));
  }

  static List<Type> types(Random random, List<Type> choices, int count) {
    return Stream.generate(() -> pick(random, choices)).limit(count).toList();
  }

  static List<SortKey> order(Random random, List<Integer> columns) {
    return columns.stream()
        .map(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
        .toList();
  }

  static MemoryTable memory(List<Type> types, List<List<@Nullable Object>> rows, int batchSize) {
    List<Field> fields = types.stream().map(type -> new Field("c", type)).toList();
    return new MemoryTable(List.of("memory"), fields, rows, batchSize);
  }

  static Plan table(List<Type> types, List<List<@Nullable Object>> rows, int batchSize) {
    return memory(types, rows, batchSize).fetch();
  }

  static Plan column(Type type, @Nullable Object... values) {
    return table(List.of(type), Arrays.stream(values).map(v -> Rows.row(v)).toList(), 2);
  }

  /** One BIGINT column that counts from 0. */
  static MemoryTable numbers(int count, int batchSize) {
    return memory(
        List.of(Type.BIGINT),
        LongStream.range(0, count).mapToObj(i -> Rows.row(i)).toList(),
        batchSize);
  }

  static Expr ref(Plan plan, int column) {
    return plan.refs().get(column);
  }

  static Plan limit(Plan input, long offset, long fetch) {
    return new Plan.Limit(input, Expr.of(offset), Expr.of(fetch));
  }

  static Plan aggregate(Plan input, String function, Type type, Expr... more) {
    List<Expr> arguments = Plans.concat(input.refs(), List.of(more));
    AggregateCall call = new AggregateCall(function, arguments, false, null, List.of(), type);
    return new Plan.Aggregate(input, List.of(), List.of(call));
  }

  static void assertFails(Plan plan, Code code, String message) {
    assertThatThrownBy(() -> Engine.rows(plan))
        .isInstanceOfSatisfying(QueryException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(message);
  }
}
