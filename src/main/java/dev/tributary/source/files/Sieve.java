package dev.tributary.source.files;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.RowFunction;
import dev.tributary.function.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Tells from the bounds of some rows that none of them satisfies a condition. Where it cannot tell,
 * they may. It is safe on any thread.
 */
public final class Sieve {
  public static final Sieve ALL = new Sieve(Expr.TRUE);

  private final Expr condition;
  private final Range range;
  private final Map<Integer, ColumnTest> tests;
  private final @Nullable Contest contest;

  /** The bounds of an expression, from those of the columns. */
  private interface Range {
    Bounds of(IntFunction<Bounds> columns);
  }

  public Sieve(Expr condition) {
    this(condition, Map.of(), null);
  }

  /** One that can test single rows too. */
  Sieve(Expr condition, Map<Integer, ColumnTest> tests, @Nullable Contest contest) {
    this.condition = condition;
    this.range = compile(condition);
    this.tests = tests;
    this.contest = contest;
  }

  /** What the condition asks of this column alone, if anything. */
  public @Nullable ColumnTest test(int column) {
    return tests.get(column);
  }

  /** Whether an exact test leaves out the rows in which a column has this value. */
  public boolean drops(int column, Repeated value, Arena arena) {
    ColumnTest test = tests.get(column);
    return test != null
        && test.exact()
        && test.selector().select(_ -> value.take(1), 1, arena, new int[1]) == 0;
  }

  /** The top-N that the rows go to, if there is one. */
  public @Nullable Contest contest() {
    return contest;
  }

  /**
   * The parts that may match, in the order in which to read them: as they are, but for a top-N.
   *
   * @param bounds those of a part's column
   */
  public <T> List<T> select(List<T> parts, BiFunction<T, Integer, Bounds> bounds) {
    List<T> kept =
        parts.stream().filter(part -> mayMatch(column -> bounds.apply(part, column))).toList();
    return contest == null ? kept : contest.bestFirst(kept, bounds);
  }

  public Expr condition() {
    return condition;
  }

  /** False only if no row whose columns are within these bounds is wanted, from now on. */
  public boolean mayMatch(IntFunction<Bounds> columns) {
    return (contest == null || contest.mayMatch(columns)) && mayBe(true, range.of(columns));
  }

  private static Range compile(Expr expression) {
    return switch (expression) {
      case Expr.Ref ref -> columns -> columns.apply(ref.index());
      case Expr.Constant constant -> _ -> Bounds.of(constant.value());
      case Expr.Parameter _ -> _ -> Bounds.UNKNOWN;
      case Expr.Call call when call.isCall("in") && isListOfConstants(call) -> in(call);
      case Expr.Call call -> {
        List<Range> arguments = call.arguments().stream().map(Sieve::compile).toList();
        yield columns -> apply(call, arguments.stream().map(range -> range.of(columns)).toList());
      }
    };
  }

  private static Bounds apply(Expr.Call call, List<Bounds> arguments) {
    if (arguments.stream().allMatch(Bounds::isConstant)) {
      return compute(call, i -> arguments.get(i).mayHaveValue() ? arguments.get(i).least() : null);
    }
    Bounds first = arguments.getFirst();
    Bounds last = arguments.getLast();
    return switch (call.function()) {
      case "and" -> junction(false, arguments);
      case "or" -> junction(true, arguments);
      case "not" -> truth(mayBe(false, first), mayBe(true, first), first.mayBeNull());
      case "is_null" -> truth(first.mayBeNull(), first.mayHaveValue(), false);
      case "is_not_null" -> truth(first.mayHaveValue(), first.mayBeNull(), false);
      case "=" -> strict(mayEqual(first, last), mayDiffer(first, last), first, last);
      case "<>" -> strict(mayDiffer(first, last), mayEqual(first, last), first, last);
      case "<" -> less(first, last, false);
      case "<=" -> less(first, last, true);
      case ">" -> less(last, first, false);
      case ">=" -> less(last, first, true);
      case "not_distinct" ->
          truth(
              (first.mayBeNull() && last.mayBeNull())
                  || (first.mayHaveValue() && last.mayHaveValue() && mayEqual(first, last)),
              true,
              false);
      case "like", "starts_with" -> prefixed(call, first, last);
      case "cast" -> keepsOrder(call) ? rising(call, first) : Bounds.UNKNOWN;
      default -> Bounds.UNKNOWN;
    };
  }

  /** A value that cannot be computed is left to the rows, which may or may not need it. */
  private static Bounds compute(Expr.Call call, IntFunction<@Nullable Object> arguments) {
    try {
      return Bounds.of(new RowFunction(call).apply(arguments));
    } catch (QueryException e) {
      return Bounds.UNKNOWN;
    }
  }

  private static boolean keepsOrder(Expr.Call cast) {
    Type from = cast.argument(0).type();
    Type to = cast.type();
    return from.isNumber()
        ? to.isNumber() && (to.isFloat() || !from.isFloat())
        : Widening.isInstant(from) && Widening.isInstant(to);
  }

  /** For a call whose result never falls as its one argument rises. */
  private static Bounds rising(Expr.Call call, Bounds x) {
    return new Bounds(
        compute(call, _ -> x.least()).least(),
        compute(call, _ -> x.greatest()).greatest(),
        x.mayBeNull(),
        x.mayHaveValue());
  }

  private static boolean isListOfConstants(Expr.Call in) {
    return in.arguments().stream().skip(1).allMatch(Expr.Constant.class::isInstance);
  }

  private static Range in(Expr.Call call) {
    Range value = compile(call.argument(0));
    List<Object> members = new ArrayList<>();
    for (Expr member : call.arguments().subList(1, call.arguments().size())) {
      if (member instanceof Expr.Constant(Object constant, var _) && constant != null) {
        members.add(constant);
      }
    }
    members.sort(Values::compare);
    return columns -> {
      Bounds x = value.of(columns);
      int found =
          x.least() == null ? 0 : Collections.binarySearch(members, x.least(), Values::compare);
      int next = found < 0 ? ~found : found;
      boolean any = next < members.size() && mayEqual(x, Bounds.of(members.get(next)));
      return truth(x.mayHaveValue() && any, x.mayHaveValue() && !(any && x.isOneValue()), true);
    };
  }

  /** The texts that start with a prefix lie together, and the prefix is the least of them. */
  private static Bounds prefixed(Expr.Call call, Bounds text, Bounds pattern) {
    if (!pattern.isConstant() || !(pattern.least() instanceof String whole)) {
      return Bounds.UNKNOWN;
    }
    String prefix = call.isCall("like") ? whole.split("[%_\\\\]", 2)[0] : whole;
    boolean below = text.greatest() != null && Values.compare(text.greatest(), prefix) < 0;
    boolean above =
        text.least() instanceof String least
            && !least.startsWith(prefix)
            && Values.compare(least, prefix) > 0;
    return strict(!below && !above, true, text, pattern);
  }

  /** AND, which one false argument decides, or OR, which a true one does. */
  private static Bounds junction(boolean deciding, List<Bounds> arguments) {
    boolean decided = arguments.stream().anyMatch(argument -> mayBe(deciding, argument));
    boolean other = arguments.stream().allMatch(argument -> mayBe(!deciding, argument));
    boolean unknown = arguments.stream().anyMatch(Bounds::mayBeNull);
    return deciding ? truth(decided, other, unknown) : truth(other, decided, unknown);
  }

  private static Bounds less(Bounds left, Bounds right, boolean orEqual) {
    return strict(mayBeLess(left, right, orEqual), mayBeLess(right, left, !orEqual), left, right);
  }

  private static boolean mayBeLess(Bounds left, Bounds right, boolean orEqual) {
    return left.least() == null
        || right.greatest() == null
        || Values.compare(left.least(), right.greatest()) < (orEqual ? 1 : 0);
  }

  private static boolean mayEqual(Bounds left, Bounds right) {
    return mayBeLess(left, right, true) && mayBeLess(right, left, true);
  }

  private static boolean mayDiffer(Bounds left, Bounds right) {
    return mayBeLess(left, right, false) || mayBeLess(right, left, false);
  }

  /** The outcome of a comparison, which is NULL if either side is. */
  private static Bounds strict(boolean mayHold, boolean mayFail, Bounds left, Bounds right) {
    boolean values = left.mayHaveValue() && right.mayHaveValue();
    return truth(values && mayHold, values && mayFail, left.mayBeNull() || right.mayBeNull());
  }

  private static Bounds truth(boolean mayBeTrue, boolean mayBeFalse, boolean mayBeNull) {
    return new Bounds(!mayBeFalse, mayBeTrue, mayBeNull, mayBeTrue || mayBeFalse);
  }

  private static boolean mayBe(boolean value, Bounds truth) {
    return truth.mayHaveValue()
        && !Boolean.valueOf(!value).equals(value ? truth.greatest() : truth.least());
  }
}
