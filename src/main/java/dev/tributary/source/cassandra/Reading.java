package dev.tributary.source.cassandra;

import com.google.common.math.LongMath;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.source.Condition;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.TableRead;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A plan as statements, whose pages are all followed.
 *
 * @param outputs the table's column for each of the result's
 * @param limit the most rows after the first {@code offset}
 */
record Reading(
    CassandraTable table,
    List<Integer> outputs,
    Lookup lookup,
    Select.Order order,
    long offset,
    long limit)
    implements SourceQuery {
  private static final int STATEMENTS_AT_ONCE = 8;

  /** Rows may be of any size, so the first page is small and tells how large the next may be. */
  private static final int FIRST_PAGE_ROWS = 1000;

  private static final long PAGE_BYTES = 2 << 20;

  /** The plan as a reading, or null if it has more than Cassandra can use. */
  static @Nullable Reading of(Plan plan) {
    List<Plan.Sort> sorts = new ArrayList<>();
    TableRead read = TableRead.of(unsorted(plan, sorts));
    if (read == null || sorts.size() > 1 || !(read.table() instanceof CassandraTable table)) {
      return null;
    }
    Lookup lookup = Lookup.of(table.layout(), read.conditions());
    if (lookup == null) {
      return null;
    }
    if (!lookup.exact()) {
      // The planner offers conditions one at a time, so a part of a key must be taken too.
      return sorts.isEmpty() && !read.isLimited()
          ? new Reading(table, scanned(plan), lookup, Select.Order.ANY, 0, TableRead.ALL)
          : null;
    }
    Select.Order order =
        sorts.isEmpty() ? Select.Order.ANY : order(sorts.getFirst(), table.layout(), lookup);
    List<Integer> outputs = read.columns().stream().map(Condition.Column::index).toList();
    return order == null
        ? null
        : new Reading(table, outputs, lookup, order, read.offset(), read.limit());
  }

  private static Plan unsorted(Plan plan, List<Plan.Sort> sorts) {
    if (plan instanceof Plan.Sort sort) {
      sorts.add(sort);
      return unsorted(sort.input(), sorts);
    }
    return plan instanceof Plan.Unary ? Plans.mapInputs(plan, it -> unsorted(it, sorts)) : plan;
  }

  private static List<Integer> scanned(Plan plan) {
    return plan instanceof Plan.Scan scan ? scan.columns() : scanned(plan.inputs().getFirst());
  }

  /** Cassandra orders only within a partition, and by its first clustering column. */
  private static Select.@Nullable Order order(Plan.Sort sort, Layout layout, Lookup lookup) {
    TableRead below = TableRead.of(sort.input());
    if (below == null || below.isLimited() || sort.keys().size() != 1) {
      return null;
    }
    SortKey key = sort.keys().getFirst();
    int column = below.columns().get(key.column()).index();
    if (column != layout.partitionSize()
        || column >= layout.keySize()
        || !layout.type(column).kind().isOrdered()
        || lookup.listed().isEmpty()
        || lookup.statements().size() > 1) {
      return null;
    }
    return key.descending() ? Select.Order.DESC : Select.Order.ASC;
  }

  @Override
  public boolean onlySkips() {
    return !lookup.exact();
  }

  @Override
  public String text() {
    List<List<Select.Test>> statements = lookup.statements();
    if (statements.isEmpty()) {
      return "nothing, since no stored key can match";
    }
    String first = table.connector().backend().text(select(statements.getFirst()));
    return statements.size() == 1
        ? first
        : "%s, and the same for %d more keys".formatted(first, statements.size() - 1);
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    Multi<Backend.Page> pages =
        Multi.createFrom()
            .iterable(lookup.statements())
            .onItem()
            .transformToMulti(tests -> pages(select(tests), scope.workers()))
            .withRequests(1)
            .merge(STATEMENTS_AT_ONCE)
            .invoke(page -> received.accept(page.bytes()));
    List<Type> types = outputs.stream().map(column -> table.layout().type(column).sql()).toList();
    List<Integer> cells = outputs.stream().map(fetched()::indexOf).toList();
    return scope.pipe(pages, _ -> new PageStage(types, cells, offset, limit));
  }

  private List<Integer> fetched() {
    return outputs.isEmpty() ? List.of(0) : outputs.stream().distinct().toList();
  }

  private Select select(List<Select.Test> tests) {
    long rows = LongMath.saturatedAdd(offset, limit);
    return new Select(
        table.layout(), fetched(), tests, order, rows < Integer.MAX_VALUE ? (int) rows : 0);
  }

  /** A page may be short or empty and still have a next one. */
  private Multi<Backend.Page> pages(Select select, Executor workers) {
    Backend backend = table.connector().backend();
    int most = table.connector().options().pageSize();
    return Multi.createBy()
        .repeating()
        .uni(
            AtomicReference<Backend.Page>::new,
            latest -> {
              Backend.Page before = latest.get();
              long rows =
                  before == null || before.rows().isEmpty()
                      ? FIRST_PAGE_ROWS
                      : PAGE_BYTES * before.rows().size() / Math.max(before.bytes(), 1);
              String state = before == null ? null : before.next();
              return backend
                  .page(select, state, Math.clamp(rows, 1, most), workers)
                  .invoke(latest::set);
            })
        .whilst(page -> page.next() != null);
  }
}
