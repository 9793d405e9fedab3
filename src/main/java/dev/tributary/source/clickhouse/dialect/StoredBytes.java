package dev.tributary.source.clickhouse.dialect;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.source.sql.Spellings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Groups or sorts a String column by its bytes. Repairing each row's text costs several times as
 * much as grouping it, and hides the primary key from ORDER BY.
 *
 * <p>Only the groups or the first rows are checked. The statement fails with {@link
 * Shortcut#FAILURE} if text that is not UTF-8 could have changed them.
 */
final class StoredBytes {
  private static final long MAX_SORTED_ROWS = 100_000;
  private static final String BYTES = "$bytes";
  private static final String TEXT = "$text";
  private static final String CHECK_GROUP = "$check_group";
  private static final String CHECK_ROW = "$check_row";

  private StoredBytes() {}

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
    return "(NOT " + Numbers.failIf(prefix + "(" + unsafe + ")", Shortcut.FAILURE) + ")";
  }

  /**
   * The aggregate itself, if it has no such key.
   *
   * @param sorted whether all groups are read before any row is given
   */
  static Plan groups(Plan.Aggregate aggregate, boolean sorted) {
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
      return aggregate;
    }
    List<AggregateCall> calls = new ArrayList<>(aggregate.calls());
    calls.add(AggregateCall.of("count", Type.BIGINT));
    Plan grouped = new Plan.Aggregate(aggregate.input(), keys, calls);
    return new Plan.Project(new Plan.Filter(grouped, Expr.and(checks)), outputs);
  }

  /**
   * A repair moves a value up to U+FFFD, or down to it. So it takes no row ahead of one that is
   * below that in ascending order, or of one that is ASCII in descending order.
   */
  static @Nullable Plan firstRows(Plan.Sort sort, Plan.Limit limit) {
    if (!(limit.fetch() instanceof Expr.Constant(Long fetch, Type _))
        || !(limit.offset() instanceof Expr.Constant(Long offset, Type _))
        || fetch > MAX_SORTED_ROWS - offset) {
      return null;
    }
    List<Expr> columns = new ArrayList<>(sort.refs());
    List<SortKey> keys = new ArrayList<>();
    List<Expr> checks = new ArrayList<>();
    for (SortKey key : sort.keys()) {
      if (!isStored(sort.input(), key.column(), StoredBytes::isString)) {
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
    return new Plan.Sort(checked, sort.keys());
  }

  static boolean sortsText(Plan.Sort sort) {
    return sort.keys().stream()
        .anyMatch(key -> isStored(sort.input(), key.column(), StoredBytes::isString));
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
