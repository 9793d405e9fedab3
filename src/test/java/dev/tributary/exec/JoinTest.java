package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JoinTest {
  private static final int WIDTH = 3;
  private static final Expr FIRST = new Expr.Ref(0, Type.BIGINT);
  private static final Expr SECOND = new Expr.Ref(1, Type.BIGINT);

  @ParameterizedTest
  @EnumSource
  void agreesWithTestingEveryPair(Kind kind) {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      List<Type> types = Data.types(random, Data.SCALARS, WIDTH);
      int most = seed % 40 == 0 ? 250 : 30;
      Plan left = Data.random(random, types, most);
      Plan right = Data.random(random, types, most);
      if (random.nextInt(3) == 0) {
        right = new Plan.Aggregate(right, right.refs(), List.of());
      }
      List<Expr> conjuncts = new ArrayList<>();
      for (int column = 0; column < WIDTH; column++) {
        String test = Data.pick(random, List.of("=", "=", "not_distinct", "<", "", ""));
        if (!test.isEmpty()) {
          conjuncts.add(compare(test, types, column, random.nextBoolean()));
        }
      }
      if (random.nextInt(8) == 0) {
        Expr constant =
            new Expr.Constant(Data.value(random, types.getFirst(), 2), types.getFirst());
        Expr column = new Expr.Ref(random.nextInt(2) * WIDTH, types.getFirst());
        conjuncts.add(Expr.predicate("=", constant, column));
      }
      Plan.Join join = new Plan.Join(kind, left, right, Expr.and(conjuncts));
      Naive.assertSameRows(join, everyPair(join), seed);
    }
  }

  @Test
  void asofAgreesWithSearchingEveryRightRow() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<Type> types = Data.types(random, Data.SCALARS, WIDTH);
      Plan left = Data.random(random, types, 40);
      Plan right = Data.random(random, types, 60);
      String test = Data.pick(random, List.of("<", "<=", ">", ">="));
      Expr equal = random.nextBoolean() ? Expr.TRUE : compare("=", types, 1, false);
      Expr match = compare(test, types, 0, false);
      boolean outer = random.nextBoolean();

      List<List<@Nullable Object>> sorted = new ArrayList<>(Engine.rows(right));
      sorted.sort(Naive.order(List.of(SortKey.ascending(0))));
      List<List<@Nullable Object>> expected = new ArrayList<>();
      for (List<@Nullable Object> row : Engine.rows(left)) {
        (test.startsWith(">") ? sorted.reversed() : sorted)
            .stream()
                .map(other -> both(row, other))
                .filter(pair -> Naive.holds(equal, pair) && Naive.holds(match, pair))
                .findFirst()
                .or(() -> outer ? Optional.of(both(row, nulls())) : Optional.empty())
                .ifPresent(expected::add);
      }
      Naive.assertSameRows(new Plan.AsofJoin(outer, left, right, equal, match), expected, seed);
    }
  }

  @Test
  void nestedKeysMatchByValue() {
    Type type = Type.list(Type.VARCHAR);
    Plan left = Data.column(type, List.of("a"), List.of("a", "b"), List.of("c"), List.of(), null);
    Plan right = Data.column(type, List.of("b"), List.of("a", "b"), List.of(), null);
    Expr equal = Expr.predicate("=", new Expr.Ref(0, type), new Expr.Ref(1, type));
    assertThat(Engine.rows(new Plan.Join(Kind.SEMI, left, right, equal)))
        .containsExactly(Rows.row(List.of("a", "b")), Rows.row(List.of()));
  }

  @Test
  void oneLeftRowWithManyMatchesComesInBoundedBatches() {
    Plan join =
        new Plan.Join(
            Kind.INNER, Data.numbers(2, 2).fetch(), Data.numbers(20_000, 999).fetch(), Expr.TRUE);
    assertThat(new HashSet<>(Engine.rows(join))).hasSize(40_000);
  }

  @Test
  void bothSidesStartAtOnce() {
    TappedTable left = TappedTable.silent();
    TappedTable right = TappedTable.silent();
    try (Engine engine = new Engine()) {
      var result = engine.start(equiJoin(Kind.INNER, left, right), Observer.NONE, 0);
      assertThat(List.of(left.running.get(), right.running.get())).containsExactly(1, 1);
      result.cancel();
      assertThat(List.of(left.running.get(), right.running.get())).containsExactly(0, 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INNER", "RIGHT", "SEMI"})
  void anEmptyRightSideEndsTheJoinWithoutTheLeft(Kind kind) {
    TappedTable left = TappedTable.silent();
    assertThat(Engine.rows(equiJoin(kind, left, new TappedTable(Data.numbers(0, 1))))).isEmpty();
    assertThat(left.running).hasValue(0);
  }

  @Test
  void aFailureOfTheLeftSideDoesNotWaitForTheRight() {
    QueryException failure = new QueryException(Code.SOURCE_UNAVAILABLE, "down");
    TappedTable left =
        new TappedTable(Data.numbers(0, 1), _ -> Multi.createFrom().failure(failure));
    TappedTable right = TappedTable.silent();
    Data.assertFails(equiJoin(Kind.LEFT, left, right), Code.SOURCE_UNAVAILABLE, "down");
    assertThat(right.running).hasValue(0);
  }

  @Test
  void aNestedLoopOverFewRowsLeavesTheCallersThread() {
    Plan numbers = Data.numbers(200, 200).fetch();
    Expr never = Expr.predicate("<", SECOND, Expr.of(0));
    try (Engine engine = new Engine()) {
      var result =
          engine.start(new Plan.Join(Kind.INNER, numbers, numbers, never), Observer.NONE, 1);
      result.assertNotTerminated();
      engine.work();
      result.assertCompleted().assertHasNotReceivedAnyItem();
    }
  }

  private static Plan equiJoin(Kind kind, TappedTable left, TappedTable right) {
    return new Plan.Join(kind, left.fetch(), right.fetch(), Expr.predicate("=", FIRST, SECOND));
  }

  static Expr compare(String test, List<Type> types, int column, boolean rightFirst) {
    Expr left = new Expr.Ref(column, types.get(column));
    Expr right = new Expr.Ref(WIDTH + column, types.get(column));
    return rightFirst ? Expr.predicate(test, right, left) : Expr.predicate(test, left, right);
  }

  private static List<@Nullable Object> nulls() {
    return Rows.row(new Object[WIDTH]);
  }

  private static List<@Nullable Object> both(
      List<@Nullable Object> left, List<@Nullable Object> right) {
    List<@Nullable Object> row = new ArrayList<>(left);
    row.addAll(right);
    return row;
  }

  private static List<List<@Nullable Object>> everyPair(Plan.Join join) {
    Kind kind = join.kind();
    List<List<@Nullable Object>> rights = Engine.rows(join.right());
    List<List<@Nullable Object>> result = new ArrayList<>();
    BitSet used = new BitSet();
    for (List<@Nullable Object> left : Engine.rows(join.left())) {
      boolean matched = false;
      boolean unknown = false;
      for (int i = 0; i < rights.size(); i++) {
        List<@Nullable Object> pair = both(left, rights.get(i));
        unknown |= Naive.evaluate(join.condition(), pair) == null;
        if (Naive.holds(join.condition(), pair)) {
          matched = true;
          used.set(i);
          if (join.width() == 2 * WIDTH) {
            result.add(pair);
          }
        }
      }
      if (kind == Kind.MARK) {
        result.add(both(left, Rows.row(!matched && unknown ? null : (Object) matched)));
      } else if (kind == (matched ? Kind.SEMI : Kind.ANTI)) {
        result.add(left);
      } else if (!matched && (kind == Kind.LEFT || kind == Kind.FULL)) {
        result.add(both(left, nulls()));
      }
    }
    for (int i = 0; i < rights.size(); i++) {
      if (!used.get(i) && (kind == Kind.RIGHT || kind == Kind.FULL)) {
        result.add(both(nulls(), rights.get(i)));
      }
    }
    return result;
  }
}
