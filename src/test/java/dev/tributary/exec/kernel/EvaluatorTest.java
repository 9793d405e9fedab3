package dev.tributary.exec.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.function.Expressions;
import dev.tributary.function.Functions;
import dev.tributary.function.Functions.Role;
import dev.tributary.function.RowFunction;
import dev.tributary.function.TimeUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The kernels against the row-wise bodies, which define the functions. */
class EvaluatorTest {
  private static final List<Type> NUMBERS =
      List.of(
          Type.BIGINT,
          Type.HUGEINT,
          Type.decimal(10, 2),
          Type.decimal(38, 4),
          Type.REAL,
          Type.DOUBLE);
  private static final List<Type> TIMES =
      List.of(Type.DATE, Type.TIMESTAMP, Type.TIMESTAMPTZ, Type.INTERVAL, Type.MONTHS);
  private static final List<Type> ALL =
      Stream.of(NUMBERS, TIMES, List.of(Type.BOOLEAN, Type.VARCHAR, Type.list(Type.BIGINT)))
          .flatMap(List::stream)
          .toList();

  private final Random random = new Random(3);
  private final AwkwardValues values = new AwkwardValues(random);
  private final Memory memory = new Memory(1 << 28, 1 << 28, Runnable::run);
  private final Scope scope = memory.open("test");

  @AfterEach
  void allMemoryIsReleased() {
    assertThat(memory.allocatedBytes()).isZero();
    scope.close();
    memory.close();
  }

  @Test
  void comparisonsAgree() {
    for (String operator :
        List.of("=", "<>", "<", "<=", ">", ">=", "not_distinct", "nullif", "coalesce")) {
      ALL.forEach(type -> check("$0 " + operator + " $1", type, type));
    }
  }

  @Test
  void comparisonsWithEveryKindOfConstantAgreeOnAllRowsAndOnFew() {
    for (Type type : List.of(Type.BIGINT, Type.DOUBLE)) {
      List<Expr> columns = List.of(new Expr.Ref(0, type), new Expr.Ref(1, Type.BIGINT));
      Expr few = Expressions.read("$1 = 1", columns);
      for (String operator : List.of("=", "<>", "<", "<=", ">", ">=")) {
        for (int i = 0; i < 60; i++) {
          Expr constant = new Expr.Constant(values.value(type), type);
          Expr comparison = Expr.predicate(operator, columns.getFirst(), constant);
          agree(comparison, columns);
          agree(Expr.predicate("and", few, comparison), columns);
        }
      }
    }
  }

  @Test
  void arithmeticOnNumbersAgrees() {
    for (String operator : List.of("+", "-", "*", "/", "%")) {
      NUMBERS.forEach(
          left -> NUMBERS.forEach(right -> check("$0 " + operator + " $1", left, right)));
    }
    for (String function : List.of("negate", "abs", "floor", "ceil", "sqrt")) {
      NUMBERS.forEach(type -> check(function + "($0)", type));
    }
  }

  @Test
  void arithmeticOnTimesAgrees() {
    for (Type time : List.of(Type.DATE, Type.TIMESTAMP)) {
      List.of(time, Type.INTERVAL, Type.MONTHS).forEach(other -> check("$0 - $1", time, other));
      check("$0 + INTERVAL '2 days'", time);
    }
    check("$0 + $1", Type.DATE, Type.BIGINT);
    check("$0 + $1", Type.MONTHS, Type.MONTHS);
    for (Type factor : List.of(Type.BIGINT, Type.DOUBLE)) {
      check("$0 * $1", factor, Type.INTERVAL);
      check("$0 / $1", Type.INTERVAL, factor);
    }
  }

  @Test
  void castsAgree() {
    for (String target :
        List.of(
            "BIGINT",
            "HUGEINT",
            "DECIMAL(5,2)",
            "DECIMAL(20,2)",
            "DECIMAL(38,20)",
            "REAL",
            "DOUBLE",
            "TIMESTAMP",
            "VARCHAR")) {
      NUMBERS.forEach(type -> check("$0::" + target, type));
      check("TRY_CAST($0 AS " + target + ")", Type.VARCHAR);
    }
    for (String target : List.of("DATE", "TIMESTAMPTZ", "BIGINT")) {
      List.of(Type.DATE, Type.TIMESTAMP).forEach(type -> check("$0::" + target, type));
    }
  }

  @Test
  void logicAndBranchesAgree() {
    for (String sql :
        List.of(
            "and($0, $1, $2)",
            "or($0, $1, $2)",
            "not($0 AND ($1 OR not($2)))",
            "is_null($0 OR $1) = is_not_null($2)")) {
      check(sql, Type.BOOLEAN, Type.BOOLEAN, Type.BOOLEAN);
    }
    for (Type type : ALL) {
      check("case($0, $2, $1, $3, coalesce($2, $3))", Type.BOOLEAN, Type.BOOLEAN, type, type);
      check("case($0, case($1, $2))", Type.BOOLEAN, Type.BOOLEAN, type);
    }
  }

  @Test
  void aGuardedRowRaisesNoError() {
    for (String sql :
        List.of(
            "case($0 = 0, $1, $1 / $0)",
            "($0 <> 0) AND (($1 / $0) > 0)",
            "($0 = 0) OR (($1 % $0) > 0)",
            "coalesce($0, 1 / 0, $1)",
            "case($0 > 0, case($1 < 99, chr($0)), $1::VARCHAR)")) {
      check(sql, Type.BIGINT, Type.BIGINT);
    }
  }

  @Test
  void aFilterSkipsTheRowsThatAnEarlierConjunctLeavesUnknown() {
    List<Expr> columns = List.of(new Expr.Ref(0, Type.BOOLEAN), new Expr.Ref(1, Type.BIGINT));
    try (Arena arena = scope.arena();
        Batch batch = batch(columns, List.of(Arrays.asList(null, 0L), List.of(true, 1L)), arena)) {
      int[] rows = new int[2];
      assertThat(
              new Evaluator(Expressions.read("$0 AND ((1 / $1) = 1)", columns))
                  .select(batch, arena, rows))
          .isOne();
      assertThat(rows[0]).isOne();
    }
  }

  @Test
  void inAgrees() {
    for (Type type : ALL) {
      check("in($0, $1, $2)", type, type, type);
      for (boolean withNull : List.of(false, true)) {
        List<Expr> arguments = new ArrayList<>(List.of(new Expr.Ref(0, type)));
        IntStream.range(0, 40)
            .forEach(
                i ->
                    arguments.add(
                        new Expr.Constant(withNull && i == 7 ? null : values.value(type), type)));
        agree(Functions.resolve("in", Role.SCALAR, arguments), List.of(arguments.getFirst()));
      }
    }
  }

  @Test
  void textFunctionsAgree() {
    for (String function : List.of("like", "ilike", "starts_with", "ends_with", "contains")) {
      check(function + "($0, $1)", Type.VARCHAR, Type.VARCHAR);
      for (String pattern :
          List.of(
              "", "%", "a%", "%é", "%k%", "_", "%_a_%", "\\%%", "%\\", "a%b%", "ab_d%", "é_%")) {
        check(function + "($0, '" + pattern + "')", Type.VARCHAR);
      }
    }
    for (String sql :
        List.of(
            "length($0)",
            "ilike('\u017F' || $0, 's%') AND ilike($0 || 'é\u212A', '%_k')",
            "substr($0, 2)",
            "substr($0, 1, 9)",
            "substr($0, 3, 0)",
            "substr($0, -1, 3)",
            "repeat($0, 100) LIKE '%ba%'")) {
      check(sql, Type.VARCHAR);
    }
  }

  @Test
  void textsThatDifferOnlyInTheirMiddleAreUnequal() {
    for (String end : List.of("", "1234", "12345678", "12345678901234567")) {
      check(
          "concat('%1$s', $0, '%1$s') = concat('%1$s', $1, '%1$s')".formatted(end),
          Type.VARCHAR,
          Type.VARCHAR);
    }
  }

  @Test
  void concatenationsAgree() {
    for (String sql : List.of("$0 || $1", "concat($0, $1, $0)", "case($0 > $1, $0 || $1, $1)")) {
      check(sql, Type.VARCHAR, Type.VARCHAR);
    }
  }

  @Test
  void clockTimesAgreeNearChangesOfOffsetAndFarFromThem() {
    for (String zone :
        List.of("America/St_Johns", "Australia/Lord_Howe", "Pacific/Apia", "+18:00")) {
      // Within ten days of a change in each of the zones in turn, and at any time.
      for (String time :
          Stream.concat(
                  Stream.of("2006-10-29", "2024-10-05", "2011-12-30")
                      .map("('%s'::TIMESTAMP + (INTERVAL '7 minutes' * ($1 %% 2000)))"::formatted),
                  Stream.of("$0"))
              .toList()) {
        for (String sql :
            List.of(
                "timezone('%2$s', %s)",
                "timezone('%2$s', %s::TIMESTAMPTZ)",
                "date_trunc('hour', %s, '%s')",
                "date_trunc('day', %s, '%s')",
                "date_trunc('year', %s, '%s')",
                "date_bin_wallclock('5 days', tz(%s, '%s'))")) {
          check(sql.formatted(time, zone), Type.TIMESTAMP, Type.BIGINT);
        }
      }
    }
  }

  @Test
  void timeFunctionsAgree() {
    for (TimeUnit unit : TimeUnit.values()) {
      check("date_trunc('" + unit + "', $0)", Type.TIMESTAMP);
      check("date_part('" + unit + "', $0)", Type.TIMESTAMP);
      check("date_part('" + unit + "', $0)", Type.DATE);
    }
    for (String stride : List.of("1 ns", "7 minutes", "106751 days", "5 months")) {
      check("date_bin('" + stride + "', $0)", Type.TIMESTAMP);
      check("date_bin('" + stride + "', $0, $1)", Type.TIMESTAMP, Type.TIMESTAMP);
    }
  }

  /** Checks with every operand a column, and then with each in turn a constant. */
  private void check(String sql, Type... types) {
    List<Expr> columns =
        IntStream.range(0, types.length).<Expr>mapToObj(i -> new Expr.Ref(i, types[i])).toList();
    Expr expression = Expressions.read(sql, columns);
    agree(expression, columns);
    for (int i = 0; types.length > 1 && i < 2 * types.length; i++) {
      Expr replaced = columns.get(i / 2);
      Expr constant = new Expr.Constant(values.valueOrNull(replaced.type()), replaced.type());
      agree(expression.replaceColumns(ref -> ref.equals(replaced) ? constant : ref), columns);
    }
  }

  /** The rows that the bodies compute run as one batch, and each that they refuse fails alone. */
  private void agree(Expr expression, List<Expr> columns) {
    Evaluator evaluator = new Evaluator(expression);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    List<@Nullable Object> expected = new ArrayList<>();
    boolean nulls = random.nextInt(4) > 0;
    for (int count = List.of(0, 1, 64, 70, 128, 150).get(random.nextInt(6)); count > 0; count--) {
      List<@Nullable Object> row = new ArrayList<>();
      columns.forEach(
          column ->
              row.add(nulls ? values.valueOrNull(column.type()) : values.value(column.type())));
      try {
        expected.add(RowFunction.evaluate(expression, row::get));
        rows.add(row);
      } catch (QueryException e) {
        assertThatThrownBy(
                () -> evaluate(evaluator, columns, List.of(row)), "%s of %s", expression, row)
            .hasMessage(e.getMessage());
      }
    }
    assertThat(evaluate(evaluator, columns, rows))
        .as(() -> expression + " of " + rows)
        .isEqualTo(expected);
    if (expression.type().equals(Type.BOOLEAN)) {
      try (Arena arena = scope.arena();
          Batch batch = batch(columns, rows, arena)) {
        int[] selected = new int[rows.size()];
        assertThat(Arrays.copyOf(selected, evaluator.select(batch, arena, selected)))
            .isEqualTo(
                IntStream.range(0, rows.size())
                    .filter(row -> Objects.equals(expected.get(row), true))
                    .toArray());
      }
    }
  }

  private List<@Nullable Object> evaluate(
      Evaluator evaluator, List<Expr> columns, List<List<@Nullable Object>> rows) {
    try (Arena arena = scope.arena();
        Batch batch = batch(columns, rows, arena)) {
      Column result = evaluator.evaluate(batch, arena);
      List<@Nullable Object> boxed = new ArrayList<>();
      IntStream.range(0, result.length()).forEach(row -> boxed.add(result.get(row)));
      return boxed;
    }
  }

  private Batch batch(List<Expr> columns, List<List<@Nullable Object>> rows, Arena arena) {
    List<Column> built = new ArrayList<>();
    for (Expr column : columns) {
      List<@Nullable Object> cells = new ArrayList<>();
      rows.forEach(row -> cells.add(row.get(built.size())));
      built.add(values.column(column.type(), cells, arena));
    }
    return new Batch(built, rows.size());
  }
}
