package dev.tributary.exec.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Codes;
import dev.tributary.batch.Column;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.function.Expressions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text with codes against the same text without them. */
class OncePerCodeTest {
  private static final List<Expr> COLUMNS =
      List.of(new Expr.Ref(0, Type.BIGINT), new Expr.Ref(1, Type.VARCHAR));

  private final Random random = new Random(5);
  private final AwkwardValues values = new AwkwardValues(random);
  private final Memory memory = new Memory(1 << 26, 1 << 26, Runnable::run);
  private final Scope scope = memory.open("test");

  @AfterEach
  void allMemoryIsReleased() {
    assertThat(memory.allocatedBytes()).isZero();
    scope.close();
    memory.close();
  }

  /** {@code $0} is the place from which {@code $1} was taken. Only place 0 may hold no number. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "$1 = '3'",
        "($1 < '3') OR is_null($1)",
        "in($1, '1', '12', '7')",
        "not_distinct($1, '2')",
        "($0 > 2) AND ($1 LIKE '1%')",
        "($0 > 2) OR not($1 LIKE '1%')",
        "length($1) + $0",
        "coalesce($1, 'none')",
        "upper($1) || $1",
        "nullif($1, '1')",
        "case($0 > 3, repeat($1, 3), $0 > 1, $1, substr($1, 2))",
        "length(case($0 > 3, upper($1)))",
        "TRY_CAST($1 AS DECIMAL(20,2))",
        "$1::BIGINT",
        "case($0 > 0, $1::BIGINT)",
        "($0 > 0) AND ($1::BIGINT > 4)"
      })
  void codesChangeNoResultAndNoError(String sql) {
    Expr expression = Expressions.read(sql, COLUMNS);
    for (int round = 0; round < 60; round++) {
      try (Arena arena = scope.arena()) {
        List<@Nullable Object> texts = new ArrayList<>(List.of(values.value(Type.VARCHAR)));
        for (int i = random.nextInt(20); i > 0; i--) {
          texts.add(round % 3 == 0 && random.nextInt(5) == 0 ? null : "" + random.nextInt(15));
        }
        int[] places = random.ints(random.nextInt(200, 400), -(round & 1), texts.size()).toArray();
        int[] kept = random.ints(random.nextInt(100, 300), -(round >> 1 & 1), 200).toArray();
        Column numbers =
            Positions.toColumn(places, places.length, arena).take(kept, kept.length, arena);
        Column coded =
            values
                .column(Type.VARCHAR, texts, arena)
                .take(places, places.length, arena)
                .take(kept, kept.length, arena);

        assertThat(coded.codes()).isNotNull();
        assertThat(outcome(expression, List.of(numbers, coded), arena))
            .isEqualTo(outcome(expression, List.of(numbers, coded.withCodes(null)), arena));
      }
    }
  }

  private static Object outcome(Expr expression, List<Column> columns, Arena arena) {
    try (Batch batch = new Batch(columns, columns.getFirst().length())) {
      Evaluator evaluator = new Evaluator(expression);
      Column result = evaluator.evaluate(batch, arena);
      assertCodesHold(result);
      int[] rows = new int[batch.rows()];
      int count = expression.type().equals(Type.BOOLEAN) ? evaluator.select(batch, arena, rows) : 0;
      return List.of(
          IntStream.range(0, batch.rows()).mapToObj(result::get).toList(),
          Arrays.stream(rows, 0, count).boxed().toList());
    } catch (QueryException e) {
      return e.toString();
    }
  }

  private static void assertCodesHold(Column column) {
    Codes codes = column.codes();
    Map<Integer, @Nullable Object> byCode = new HashMap<>();
    byCode.put(0, null);
    for (int row = 0; codes != null && row < column.length(); row++) {
      if (byCode.containsKey(codes.get(row))) {
        assertThat(column.get(row)).isEqualTo(byCode.get(codes.get(row)));
      }
      byCode.put(codes.get(row), column.get(row));
    }
  }
}
