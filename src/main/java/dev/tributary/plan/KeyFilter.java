package dev.tributary.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.source.HeldTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The values on the small side of one link, as the best condition that each source takes. */
final class KeyFilter {
  /** Up to this many keys go into the statement. More are shipped as a table, where that works. */
  private static final int SHORT_LIST = 500;

  /** Text is listed further on a table with this many rows a key, as a list is faster to test. */
  private static final int ROWS_PER_LISTED_TEXT = 2000;

  /** A longer list may leave its statement no room for the join or the aggregate above it. */
  private static final int LIST_BYTES = 60_000;

  private static final int TINY_LIST = 20;
  private static final int LONG_LIST = 10_000;

  /** Keys that fill this much of their range go as the range, which is far cheaper to test. */
  private static final double DENSE = 0.8;

  private final Narrowing.Link link;
  private final HeldTable table;
  private final Placement placement;
  private final Set<Object> values = new LinkedHashSet<>();
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;
  private boolean hasNull;
  private final boolean dense;

  /** Reads the table, so it runs under the scope's guard. */
  KeyFilter(Narrowing.Link link, HeldTable table, Placement placement, Scope scope) {
    this.link = link;
    this.table = table;
    this.placement = placement;
    forEachColumn(scope, this::add);
    this.dense = values.size() > TINY_LIST && fillsRange(scope);
  }

  private void forEachColumn(Scope scope, Consumer<Column> reader) {
    Evaluator evaluator = new Evaluator(link.small());
    for (Batch batch : table.batches()) {
      try (Arena arena = scope.arena()) {
        reader.accept(evaluator.evaluate(batch, arena));
      }
    }
  }

  private boolean fillsRange(Scope scope) {
    long span = greatest - least;
    if (least > greatest || span < 0 || DENSE * span > table.estimatedRows()) {
      return false;
    }
    BitSet seen = new BitSet();
    forEachColumn(
        scope,
        column -> {
          for (int row = 0; row < column.length(); row++) {
            if (!column.isNull(row)) {
              seen.set((int) (column.values().getLong(row) - least));
            }
          }
        });
    return seen.cardinality() > DENSE * span;
  }

  private void add(Column column) {
    boolean ordered = column.type().layout() == Type.Layout.LONG;
    for (int row = 0; row < column.length(); row++) {
      Object value = values.size() <= (link.isEquality() ? LONG_LIST : 1) ? column.get(row) : null;
      if (value != null) {
        values.add(value);
      }
      if (column.isNull(row)) {
        hasNull = true;
      } else if (ordered) {
        least = Math.min(least, column.values().getLong(row));
        greatest = Math.max(greatest, column.values().getLong(row));
      }
    }
  }

  /** The scan, less rows whose {@code key} cannot match, if its source can drop them. */
  Plan apply(Plan.Scan scan, Expr key) {
    boolean nullMatches = hasNull && link.comparison().equals("not_distinct");
    if (values.isEmpty() && !nullMatches) {
      return new Plan.Values(scan.types(), List.of());
    }
    List<Plan> choices = new ArrayList<>();
    for (Expr condition : conditions(key)) {
      Expr orNull = Expr.predicate("or", condition, Expr.predicate("is_null", key));
      choices.add(Plans.filter(scan, List.of(nullMatches ? orNull : condition)));
    }
    boolean bulky = listBytes() > LIST_BYTES;
    if (link.isEquality() && (values.size() > SHORT_LIST || bulky) && !nullMatches && !dense) {
      Expr same = Expr.predicate("=", key, link.small().shift(scan.width()));
      Plan shipped = new Plan.Join(Plan.Join.Kind.SEMI, scan, table.scan(), same);
      choices.add(!bulky && listsFirst(scan, key) ? 1 : 0, shipped);
    }
    return choices.stream().filter(placement::takesWithRows).findFirst().orElse(scan);
  }

  /** Of the text among the keys, with quotes and commas. */
  private long listBytes() {
    return values.stream()
        .mapToLong(value -> value instanceof String text ? text.getBytes(UTF_8).length + 4 : 0)
        .sum();
  }

  private boolean listsFirst(Plan.Scan scan, Expr key) {
    return key.type().equals(Type.VARCHAR)
        && values.size() <= Math.min(LONG_LIST, Estimates.rows(scan) / ROWS_PER_LISTED_TEXT);
  }

  /** The best first. */
  private List<Expr> conditions(Expr key) {
    List<Expr> listed =
        values.stream().<Expr>map(value -> new Expr.Constant(value, key.type())).toList();
    if (listed.size() == 1) {
      return List.of(
          Expr.predicate(link.isEquality() ? "=" : link.comparison(), key, listed.getFirst()));
    }
    List<Expr> conditions = new ArrayList<>();
    if (link.isEquality() && !listed.isEmpty() && listed.size() <= LONG_LIST) {
      conditions.add(new Expr.Call("in", Plans.concat(List.of(key), listed), Type.BOOLEAN));
    }
    if (least <= greatest) {
      Expr from = Expr.predicate(">=", key, new Expr.Constant(least, key.type()));
      Expr to = Expr.predicate("<=", key, new Expr.Constant(greatest, key.type()));
      conditions.add(
          link.isEquality()
              ? Expr.and(List.of(from, to))
              : link.comparison().startsWith(">") ? from : to);
    }
    return dense ? conditions.reversed() : conditions;
  }
}
