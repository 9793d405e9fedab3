package dev.tributary.source.sql;

import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.sql.Sql.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * One SELECT while it is built. An operator joins it if SQL's order of clauses allows that, and
 * otherwise starts a new one around it. Each method returns the SELECT that now gives the rows.
 */
final class Select {
  private final Context context;
  private final String from;
  private final boolean fromJoin;
  private final List<String> where = new ArrayList<>();
  private final Set<String> groupBy = new LinkedHashSet<>();
  private final List<String> having = new ArrayList<>();
  private List<Sql> columns;
  private List<Ordering> order = List.of();
  private boolean aggregated;
  private long offset;
  private long fetch = -1;
  private String limitEach = "";

  /** What the SELECTs of one statement share. */
  record Context(Dialect dialect, Expressions expressions, Aliases aliases) {}

  /** A SELECT's text, and the names of its columns. */
  record Text(String sql, List<String> names) {}

  Select(Context context, String from, boolean fromJoin, List<Sql> columns) {
    this.context = context;
    this.from = from;
    this.fromJoin = fromJoin;
    this.columns = columns;
  }

  String from() {
    return from;
  }

  List<Sql> columns() {
    return columns;
  }

  /** The columns, or a placeholder if there are none. */
  List<Sql> outputs() {
    return columns.isEmpty() ? List.of(context.expressions.literal(true, Type.BOOLEAN)) : columns;
  }

  /** Whether this is no more than expressions over one table or subquery. */
  boolean isPlain() {
    return !fromJoin && where.isEmpty() && !aggregated && !isLimited();
  }

  Select project(List<Sql> projected) {
    columns = projected;
    return this;
  }

  /** A SELECT that can take this sort. */
  Select sortable(List<SortKey> keys) {
    boolean computed =
        aggregated
            || keys.stream().anyMatch(key -> columns.get(key.column()) instanceof Sql.Applied);
    return computed && !context.dialect.sortsByExpressions() ? nest() : unlimited();
  }

  /** A SELECT with no LIMIT of its own. */
  Select unlimited() {
    return isLimited() ? nest() : this;
  }

  /** A SELECT that can take a filter. */
  Select filterable() {
    return context.dialect.filtersGroups() ? unlimited() : ungrouped();
  }

  /** A SELECT that can take an aggregation. */
  Select ungrouped() {
    return aggregated || isLimited() ? nest() : this;
  }

  Select filter(Sql condition) {
    Sql guarded = aggregated ? condition : context.dialect.guarded(condition, where);
    (aggregated ? having : where)
        .add(context.expressions.withinLimit(context.dialect.condition(guarded)));
    return this;
  }

  Select sort(List<Ordering> keys) {
    order = keys;
    return this;
  }

  Select unordered() {
    return isLimited() ? this : sort(List.of());
  }

  Select limit(long skip, long take) {
    long left = fetch < 0 ? -1 : Math.max(0, fetch - skip);
    fetch = left < 0 || (take >= 0 && take < left) ? take : left;
    offset = offset + skip < 0 ? Long.MAX_VALUE : offset + skip;
    return this;
  }

  /** Takes {@link Dialect#limitEach}. Nothing more may join this SELECT. */
  Select limitEach(String clause) {
    limitEach = clause;
    return this;
  }

  Select aggregate(List<Sql> keys, List<Sql> calls) {
    aggregated = true;
    order = List.of();
    columns = new ArrayList<>();
    // SQL would read a constant key as a position.
    keys.forEach(key -> columns.add(key.level() == Level.CONSTANT ? key : group(key)));
    columns.addAll(calls);
    boolean mayVanish =
        context.dialect.dropsConstantKeys() && keys.stream().noneMatch(Sql::isColumn);
    if ((groupBy.isEmpty() || mayVanish) && !keys.isEmpty()) {
      having.add("(" + context.expressions.rowCount().text() + " > 0)");
    }
    return this;
  }

  private Sql group(Sql key) {
    if (key instanceof Sql.Stored stored && context.dialect.groupsAsStored(stored.column())) {
      groupBy.add(stored.raw());
      return key;
    }
    Sql grouped = context.dialect.groupKey(key);
    groupBy.add(grouped.text());
    // From here on the key can be named only as a whole, so the dialect must not look into it.
    return grouped instanceof Sql.Stored stored && stored.raw().equals(stored.text())
        ? grouped
        : new Sql.Opaque(grouped.text(), key.type(), key.nullable());
  }

  /** A new SELECT of the same rows in the same order, which reads this one as a subquery. */
  Select nest() {
    List<Ordering> kept = order;
    List<Sql> values = new ArrayList<>(columns);
    kept.forEach(key -> values.add(key.value()));
    Map<String, Integer> positions = new LinkedHashMap<>();
    for (Sql value : values) {
      if (!(value instanceof Sql.Literal)) {
        positions.putIfAbsent(passed(value), positions.size());
      }
    }
    Text inner = unordered().write(List.copyOf(positions.keySet()));
    String alias = context.aliases.table();
    Function<Sql, Sql> outside =
        value -> {
          if (value instanceof Sql.Literal) {
            return value;
          }
          String name = alias + "." + inner.names.get(positions.getOrDefault(passed(value), -1));
          return value instanceof Sql.Stored stored
              ? context.expressions.stored(stored.column(), name)
              : new Sql.Opaque(name, value.type(), value.nullable());
        };
    return subquery(context, inner.sql, alias, columns.stream().map(outside).toList())
        .sort(kept.stream().map(key -> key.withValue(outside.apply(key.value()))).toList());
  }

  /** As {@link #nest}, for a join's side whose every column may become NULL. */
  Select nestAsOptional() {
    boolean keep = context.dialect.outerJoinsStoredColumns();
    Text inner =
        unordered().write(columns, keep ? Select::passed : context.dialect::outerJoinColumn);
    String alias = context.aliases.table();
    List<Sql> outside = new ArrayList<>();
    for (Sql value : columns) {
      String name = alias + "." + inner.names.get(outside.size());
      outside.add(
          keep && value instanceof Sql.Stored stored
              ? context.expressions.stored(nullable(stored.column()), name)
              : new Sql.Opaque(name, value.type(), true));
    }
    return subquery(context, inner.sql, alias, outside);
  }

  private static SourceColumn nullable(SourceColumn column) {
    return new SourceColumn(
        column.name(), column.type(), true, column.arrowType(), column.nativeType());
  }

  static Select subquery(Context context, String sql, String alias, List<Sql> columns) {
    return new Select(context, "(" + sql + ") AS " + alias, false, columns);
  }

  /** The text of a SELECT of exactly these values. */
  Text write(List<Sql> values, Function<Sql, String> conversion) {
    if (isSingleGroup() && values.stream().noneMatch(value -> value.level() == Level.GROUP)) {
      Select outer = project(values).nest();
      return outer.write(outer.columns, conversion);
    }
    return write(values.stream().map(conversion).toList(), false);
  }

  /** The text of a subquery, which may have a column more than was asked for. */
  private Text write(List<String> items) {
    // Without an aggregate in its list, a SELECT with no GROUP BY would not aggregate.
    return write(
        items, isSingleGroup() && columns.stream().noneMatch(c -> c.level() == Level.GROUP));
  }

  private Text write(List<String> items, boolean withCount) {
    List<String> all = new ArrayList<>(items);
    if (withCount) {
      all.add(context.expressions.rowCount().text());
    } else if (all.isEmpty()) {
      all.add(context.expressions.literal(true, Type.BOOLEAN).text());
    }
    List<String> names = new ArrayList<>();
    StringJoiner list = new StringJoiner(", ", "SELECT ", " FROM ");
    for (String item : all) {
      names.add(context.aliases.column());
      list.add(item + " AS " + names.getLast());
    }
    String sql =
        list
            + from
            + clause(" WHERE ", " AND ", where)
            + clause(" GROUP BY ", ", ", groupBy)
            + clause(" HAVING ", " AND ", having)
            + clause(" ORDER BY ", ", ", order.stream().map(context.dialect::sortKey).toList())
            + (isLimited() && limitEach.isEmpty()
                ? context.dialect.limit(offset, fetch)
                : limitEach);
    return new Text(context.expressions.withinLimit(sql), names);
  }

  private boolean isLimited() {
    return offset > 0 || fetch >= 0 || !limitEach.isEmpty();
  }

  private boolean isSingleGroup() {
    return aggregated && groupBy.isEmpty();
  }

  /**
   * A stored column leaves a subquery as it is stored, so that its conversion is paid for as late
   * as possible.
   */
  private static String passed(Sql value) {
    return value instanceof Sql.Stored stored ? stored.raw() : value.text();
  }

  private static String clause(String keyword, String separator, Iterable<String> items) {
    return items.iterator().hasNext() ? keyword + String.join(separator, items) : "";
  }
}
