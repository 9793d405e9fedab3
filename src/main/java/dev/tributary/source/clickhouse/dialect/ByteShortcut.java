package dev.tributary.source.clickhouse.dialect;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.source.sql.Spellings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A faster form of a plan, which groups or sorts a String column by its bytes. Repairing each row's
 * text costs several times as much as grouping it, and hides the primary key from ORDER BY.
 *
 * <p>It checks only the groups or the first rows, and fails with {@link #FAILURE} if text that is
 * not UTF-8 could have changed them. Then the plan itself is run.
 *
 * @param failsEarly whether that happens before any row is sent; if not, the server must hold the
 *     result back until it is whole
 */
public record ByteShortcut(Plan plan, boolean failsEarly) {
  public static final String FAILURE = "The text must be repaired first";

  private static final long MAX_SORTED_ROWS = 100_000;
  private static final String BYTES = "$bytes";
  private static final String TEXT = "$text";
  private static final String CHECK_GROUP = "$check_group";
  private static final String CHECK_ROW = "$check_row";

  /** The shortcut for a plan that ends in a GROUP BY or in ORDER BY with LIMIT, if it has one. */
  public static @Nullable ByteShortcut of(Plan plan) {
    return find(plan, false, null);
  }

  static void addTo(Spellings spellings) {
    spellings
        .add(BYTES, call -> Texts.bytes(call.argument(0)))
        .add(TEXT, call -> Texts.repaired(call.text(0)))
        // With the count in it, the check is not moved below the GROUP BY and made for each row.
        .add(CHECK_GROUP, call -> check(call.text(2) + " > 0 AND ", call.text(0), call.value(1)))
        .add(CHECK_ROW, call -> check("", call.text(0), call.value(1)));
  }

  /** Fails if the bytes are not UTF-8, or if they match the pattern where there is one. */
  private static String check(String prefix, String bytes, @Nullable Object pattern) {
    String unsafe = "NOT isValidUTF8(" + bytes + ")";
    if (pattern instanceof String characters) {
      unsafe += " OR match(" + bytes + ", " + Literals.string(characters) + ")";
    }
    return "(NOT " + Numbers.failIf(prefix + "(" + unsafe + ")", FAILURE) + ")";
  }

  /**
   * Walks down from the root.
   *
   * @param sorted whether a Sort above reads all rows before it gives any
   * @param limit the Limit above, if only Projects lie between
   */
  private static @Nullable ByteShortcut find(
      Plan plan, boolean sorted, Plan.@Nullable Limit limit) {
    ByteShortcut below;
    switch (plan) {
      case Plan.Aggregate aggregate -> {
        return groups(aggregate, sorted);
      }
      case Plan.Sort sort when limit != null && !sorted && sortsText(sort) -> {
        return firstRows(sort, limit);
      }
      case Plan.Sort sort -> below = find(sort.input(), true, null);
      case Plan.Limit first -> below = find(first.input(), false, first);
      case Plan.Project project -> below = find(project.input(), sorted, limit);
      case Plan.Filter filter -> below = find(filter.input(), sorted, null);
      default -> below = null;
    }
    return below == null
        ? null
        : new ByteShortcut(Plans.withInputs(plan, List.of(below.plan)), below.failsEarly);
  }

  private static @Nullable ByteShortcut groups(Plan.Aggregate aggregate, boolean sorted) {
    List<Expr> keys = new ArrayList<>(aggregate.keys());
    List<Expr> outputs = new ArrayList<>(aggregate.refs());
    List<Expr> checks = new ArrayList<>();
    Expr count = new Expr.Ref(outputs.size(), Type.BIGINT);
    // A LIMIT can end the query before the invalid group that a valid U+FFFD belongs with.
    Expr pattern = new Expr.Constant(sorted ? null : "\uFFFD", Type.VARCHAR);
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i) instanceof Expr.Ref key
          && isStored(aggregate.input(), key.index(), StoredType::isPlainString)) {
        Expr bytes = new Expr.Ref(i, Type.BINARY);
        keys.set(i, new Expr.Call(BYTES, List.of(key), Type.BINARY));
        outputs.set(i, new Expr.Call(TEXT, List.of(bytes), Type.VARCHAR));
        checks.add(Expr.predicate(CHECK_GROUP, bytes, pattern, count));
      }
    }
    if (checks.isEmpty()) {
      return null;
    }
    List<AggregateCall> calls = new ArrayList<>(aggregate.calls());
    calls.add(AggregateCall.of("count", Type.BIGINT));
    Plan grouped = new Plan.Aggregate(aggregate.input(), keys, calls);
    return new ByteShortcut(
        new Plan.Project(new Plan.Filter(grouped, Expr.and(checks)), outputs), sorted);
  }

  /**
   * A repair moves a value up to U+FFFD, or down to it. So it takes no row ahead of one that is
   * below that in ascending order, or of one that is ASCII in descending order.
   */
  private static @Nullable ByteShortcut firstRows(Plan.Sort sort, Plan.Limit limit) {
    if (!(limit.fetch() instanceof Expr.Constant(Long fetch, Type _))
        || !(limit.offset() instanceof Expr.Constant(Long offset, Type _))
        || fetch > MAX_SORTED_ROWS - offset) {
      return null;
    }
    List<Expr> columns = new ArrayList<>(sort.refs());
    List<SortKey> keys = new ArrayList<>();
    List<Expr> checks = new ArrayList<>();
    for (SortKey key : sort.keys()) {
      if (!isStored(sort.input(), key.column(), ByteShortcut::isString)) {
        keys.add(key);
        continue;
      }
      Expr pattern = Expr.of(key.descending() ? "[^\\x00-\\x7F]" : "[\\x{F000}-\\x{10FFFF}]");
      keys.add(key.withColumn(columns.size()));
      checks.add(Expr.predicate(CHECK_ROW, new Expr.Ref(columns.size(), Type.BINARY), pattern));
      columns.add(new Expr.Call(BYTES, List.of(columns.get(key.column())), Type.BINARY));
    }
    Plan byBytes = new Plan.Sort(new Plan.Project(sort.input(), columns), keys);
    Plan first = new Plan.Limit(byBytes, Expr.of(0), Expr.of(offset + fetch));
    Plan checked = new Plan.Project(new Plan.Filter(first, Expr.and(checks)), sort.refs());
    return new ByteShortcut(new Plan.Sort(checked, sort.keys()), true);
  }

  private static boolean sortsText(Plan.Sort sort) {
    return sort.keys().stream()
        .anyMatch(key -> isStored(sort.input(), key.column(), ByteShortcut::isString));
  }

  private static boolean isString(StoredType stored) {
    return stored.name().family().equals("String");
  }

  /** Whether an operator's column is a table's own, of such a type. */
  private static boolean isStored(Plan plan, int column, Predicate<StoredType> test) {
    return switch (plan) {
      case Plan.Scan scan ->
          test.test(
              StoredType.of(
                  ((SourceTable) scan.table())
                      .columns()
                      .get(scan.columns().get(column))
                      .nativeType()));
      case Plan.Filter filter -> isStored(filter.input(), column, test);
      case Plan.Project project ->
          project.expressions().get(column) instanceof Expr.Ref ref
              && isStored(project.input(), ref.index(), test);
      case Plan.Join join when column < join.left().width() -> isStored(join.left(), column, test);
      case Plan.Join join when join.kind() == Plan.Join.Kind.INNER ->
          isStored(join.right(), column - join.left().width(), test);
      default -> false;
    };
  }
}
