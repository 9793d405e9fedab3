package dev.tributary.source.sql;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a source computes exactly, and how it is spelled. The defaults are standard SQL. Any method
 * may throw {@link NotExact} to refuse the plan, except where a bare Scan needs it.
 */
public interface Dialect {
  /** The source's name, for refusals. */
  String name();

  /** Operators and scalar functions. */
  Spellings functions();

  Spellings aggregates();

  /** A window function, if the source computes it exactly. */
  default @Nullable String window(Over over) {
    return null;
  }

  /** The ranking and navigation functions that {@link #window} spells, for some arguments. */
  default Set<String> windowFunctions() {
    return Set.of();
  }

  /**
   * The only way in which a value reaches a statement.
   *
   * @param value boxed as {@link Type.Layout} says
   * @return text that is safe as an operand, or null if the source has no such literal
   */
  @Nullable String literal(@Nullable Object value, Type type);

  default String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** What follows FROM: a table's name or a subquery, with this alias. */
  String table(SourceTable table, String alias);

  /** Turns a stored column into a value of its planned type. */
  default String column(SourceColumn column, String raw) {
    return raw;
  }

  /** Turns a value into a column of the statement's result. */
  default String output(Sql value) {
    return value.text();
  }

  /** Turns a value into a column of a UNION ALL, whose branches must agree on its type. */
  default String unionColumn(Sql value) {
    return value.text();
  }

  /** Turns a value into a column of a join's side for which the join may make up NULL rows. */
  default String outerJoinColumn(Sql value) {
    return value.text();
  }

  /**
   * Whether a stored column stays one on such a side, so that the join's keys can use its index.
   * {@link #column} must then give NULL for NULL, and {@link #outerJoinColumn} is not asked.
   */
  default boolean outerJoinsStoredColumns() {
    return false;
  }

  /** Whether a HAVING may name whatever is grouped by. Otherwise a SELECT around it filters. */
  default boolean filtersGroups() {
    return true;
  }

  /** One conjunct of a WHERE or a HAVING. */
  default String condition(Sql value) {
    return value.text();
  }

  /** One conjunct of an ON, other than a key. */
  default String joinCondition(Sql value) {
    return condition(value);
  }

  /**
   * Keeps a conjunct of a WHERE from failing on rows that the earlier ones exclude, where the
   * source might test it first.
   */
  default Sql guarded(Sql conjunct, List<String> earlier) {
    return conjunct;
  }

  /** The value by which rows are grouped, and which then stands for the key in the result. */
  default Sql groupKey(Sql value) {
    return value;
  }

  /** Whether a column's stored values are equal exactly where the values read from them are. */
  default boolean groupsAsStored(SourceColumn column) {
    return false;
  }

  /** Whether a column can be sorted as it is stored, in whatever order that gives. */
  default boolean sortsAsStored(SourceColumn column) {
    return false;
  }

  /** Whether keys that the source simplifies to constants make a group even of no rows. */
  default boolean dropsConstantKeys() {
    return false;
  }

  /** One or more items of an ORDER BY. */
  default String sortKey(Ordering key) {
    return key.value().text() + key.direction();
  }

  /** Whether a SELECT may sort by what it computes. Otherwise one around it does. */
  default boolean sortsByExpressions() {
    return true;
  }

  /** What ends a statement that skips or limits rows. A negative {@code fetch} means all rows. */
  default String limit(long offset, long fetch) {
    return (fetch < 0 ? "" : " LIMIT " + fetch) + (offset == 0 ? "" : " OFFSET " + offset);
  }

  /** What follows ORDER BY to keep the first rows for each value of the keys, if anything can. */
  default @Nullable String limitEach(long rows, List<String> keys) {
    return null;
  }

  /**
   * The keywords of a join. An inner join is asked for only with keys, and its other conditions go
   * into WHERE. For a semi-join or an anti-join they may be EXISTS or NOT EXISTS.
   *
   * @param keyed whether ON has an equality between the sides
   * @param mixed whether ON has another condition that reads both sides
   */
  default String join(Plan.Join.Kind kind, boolean keyed, boolean mixed) {
    return switch (kind) {
      case INNER, LEFT, RIGHT, FULL -> kind + " JOIN";
      case SEMI, ANTI, MARK -> throw new NotExact("a join of kind " + kind);
    };
  }

  /**
   * A join's equality, if it is not spelled as elsewhere.
   *
   * @param equality {@code =} or {@code not_distinct}, with the left side's value first
   */
  default @Nullable String joinKey(Plan.Join.Kind kind, Call equality) {
    return null;
  }

  /** The operator, such as IN, that is better than a semi-join on this one key, if there is one. */
  default @Nullable String semiJoinOperator(Sql left, Sql right) {
    return null;
  }

  /** The keywords of an inner join without keys. */
  default String crossJoin() {
    return "CROSS JOIN";
  }

  /** Whether a join may name a table. Otherwise each side is a subquery. */
  default boolean joinsTablesDirectly() {
    return true;
  }

  /** The most characters in a statement. A longer one is refused. */
  default int maxLength() {
    return 1 << 20;
  }
}
