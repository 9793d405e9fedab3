package dev.tributary.source.clickhouse.dialect;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Dialect;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Ordering;
import dev.tributary.source.sql.Over;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import dev.tributary.source.sql.Statement;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ClickHouse's SQL, from version 24.8 on. */
public final class ClickHouseDialect implements Dialect {
  private static final int MAX_GUARD = 2000;

  private final Capabilities capabilities;
  private final Spellings functions;
  private final Spellings aggregates;
  private final ClickHouseDialect hopeful;

  public ClickHouseDialect(Capabilities capabilities) {
    this(capabilities, functions(capabilities), false);
  }

  private ClickHouseDialect(Capabilities capabilities, Spellings functions, boolean isHopeful) {
    this.capabilities = capabilities;
    this.functions = functions;
    this.aggregates = AggregateSpellings.create(capabilities, isHopeful);
    this.hopeful = isHopeful ? this : new ClickHouseDialect(capabilities, functions, true);
  }

  private static Spellings functions(Capabilities capabilities) {
    Spellings functions = new Spellings();
    ComparisonSpellings.addTo(functions, capabilities.standardIn());
    NumberSpellings.addTo(functions);
    TimeSpellings.addTo(functions);
    TextSpellings.addTo(functions, capabilities.fullCaseMapping());
    NestedSpellings.addTo(functions);
    StoredBytes.addTo(functions);
    return functions.addLogic();
  }

  /** The dialect of a {@link Shortcut}, whose aggregates may fail on rare values. */
  public ClickHouseDialect hopeful() {
    return hopeful;
  }

  /** Throws {@link NotExact} if the statement is more than the server takes. */
  public void checkSize(Statement statement) {
    StatementSize.check(statement.text(), capabilities);
  }

  @Override
  public String name() {
    return "ClickHouse";
  }

  @Override
  public Spellings functions() {
    return functions;
  }

  @Override
  public Spellings aggregates() {
    if (!capabilities.standardAggregates()) {
      throw new NotExact("aggregates, whose result for no rows this user's profile changes");
    }
    return aggregates;
  }

  @Override
  public @Nullable String window(Over over) {
    return capabilities.standardAggregates() ? WindowSpellings.of(over) : null;
  }

  @Override
  public Set<String> windowFunctions() {
    return WindowSpellings.NAMES;
  }

  @Override
  public @Nullable String literal(@Nullable Object value, Type type) {
    return Literals.of(value, type);
  }

  @Override
  public String identifier(String name) {
    return Literals.identifier(name);
  }

  @Override
  public String table(SourceTable table, String alias) {
    return ((NamedTable) table).reference(alias);
  }

  @Override
  public String column(SourceColumn column, String raw) {
    return StoredType.of(column.nativeType()).read(raw);
  }

  /** The decoder widens numbers and times, and repairs text as the server would. */
  @Override
  public String output(Sql value) {
    return value.type().equals(Type.REAL) && !(value instanceof Sql.Stored)
        ? "toFloat32(" + value.text() + ")"
        : Texts.bytes(value);
  }

  /** Where branches have no common type, newer versions make a Variant of them. */
  @Override
  public String unionColumn(Sql value) {
    return value.type().equals(Type.HUGEINT)
        ? "toInt128(" + value.text() + ")"
        : scalar(value, "a union of");
  }

  // ClickHouse fills unmatched cells with defaults, and a readonly user cannot set join_use_nulls.
  @Override
  public String outerJoinColumn(Sql value) {
    return "toNullable(" + scalar(value, "an outer join that gives") + ")";
  }

  /** PREWHERE tests the conditions on the smallest columns first. */
  @Override
  public Sql guarded(Sql conjunct, List<String> earlier) {
    if (!dividesByColumn(conjunct)) {
      return conjunct;
    }
    // A long list of keys is no guard, and would be sent twice.
    List<String> guards = earlier.stream().filter(text -> text.length() < MAX_GUARD).toList();
    String text = "if(" + String.join(" AND ", guards) + ", " + conjunct.text() + ", false)";
    return guards.isEmpty() ? conjunct : new Sql.Opaque(text, Type.BOOLEAN, true);
  }

  private static boolean dividesByColumn(Sql value) {
    if (!(value instanceof Sql.Applied applied)) {
      return false;
    }
    Call call = applied.call();
    boolean divides = call.function().equals("/") || call.function().equals("%");
    return (divides && !call.type(0).isFloat() && call.value(1) == null)
        || call.arguments().stream().anyMatch(ClickHouseDialect::dividesByColumn);
  }

  @Override
  public Sql groupKey(Sql value) {
    scalar(value, "a GROUP BY of");
    return value.type().isFloat()
        ? new Sql.Opaque(Numbers.canonical(value), value.type(), value.nullable())
        : value;
  }

  @Override
  public boolean groupsAsStored(SourceColumn column) {
    return StoredType.of(column.nativeType()).isEncodedText();
  }

  /** Some other types that are read as text, such as Variant, are refused in an ORDER BY. */
  @Override
  public boolean sortsAsStored(SourceColumn column) {
    return groupsAsStored(column)
        || StoredType.of(column.nativeType()).name().family().matches("(Fixed)?String");
  }

  /**
   * NaN sorts beside NULL, so NULLs go to the greatest end, and a first key moves them if needed.
   */
  @Override
  public String sortKey(Ordering key) {
    Sql value = key.value();
    String text = scalar(value, "an ORDER BY of");
    if (!Numbers.mayBeNaN(value)) {
      return text + (value.nullable() ? key.direction() : key.descending() ? " DESC" : " ASC");
    }
    // With a LIMIT, a bare column is filtered by the best value so far, which goes wrong for NaN.
    String greatestLast =
        "identity("
            + text
            + ")"
            + new Ordering(value, key.descending(), key.descending()).direction();
    return value.nullable() && key.nullsFirst() != key.descending()
        ? "isNull(" + text + (key.nullsFirst() ? ") DESC, " : ") ASC, ") + greatestLast
        : greatestLast;
  }

  @Override
  public String limit(long offset, long fetch) {
    return Dialect.super.limit(offset, fetch < 0 ? Long.MAX_VALUE : fetch);
  }

  @Override
  public String limitEach(long rows, List<String> keys) {
    return " LIMIT " + rows + " BY " + String.join(", ", keys);
  }

  /** ALL is spelled out, because a profile can change what a bare JOIN means. */
  @Override
  public String join(Plan.Join.Kind kind, boolean keyed, boolean mixed) {
    if (!keyed || mixed) {
      throw new NotExact("a join of kind " + kind + " whose sides are not matched by equalities");
    }
    return switch (kind) {
      case INNER, LEFT, RIGHT, FULL -> "ALL " + kind + " JOIN";
      case SEMI, ANTI -> "LEFT " + kind + " JOIN";
      case MARK -> throw new NotExact("an IN or EXISTS whose result is a value");
    };
  }

  @Override
  public String joinKey(Plan.Join.Kind kind, Call equality) {
    if (kind != Plan.Join.Kind.INNER
        && equality.arguments().stream().anyMatch(side -> side.level() == Sql.Level.CONSTANT)) {
      throw new NotExact("a join of kind " + kind + " on a constant");
    }
    String left = groupKey(equality.argument(0)).text();
    String right = groupKey(equality.argument(1)).text();
    if (equality.type(0).isFloat()) {
      throw new NotExact("a join on floats");
    }
    return equality.function().equals("=") || !equality.hasNullableArgument()
        ? left + " = " + right
        : "isNotDistinctFrom(toNullable(" + left + "), toNullable(" + right + "))";
  }

  /** A semi-join takes a condition that ClickHouse folds to NULL for true. */
  @Override
  public String joinCondition(Sql value) {
    return value.nullable() ? "ifNull(" + value.text() + ", false)" : value.text();
  }

  /** Without GLOBAL, each shard of a Distributed table would run the subquery on its own rows. */
  @Override
  public @Nullable String semiJoinOperator(Sql left, Sql right) {
    boolean exact = left.type().isInteger() || left.type().equals(Type.VARCHAR);
    return exact && capabilities.standardIn() ? "GLOBAL IN" : null;
  }

  /** Subqueries are joined by the server that was asked, so Distributed tables join as wholes. */
  @Override
  public boolean joinsTablesDirectly() {
    return false;
  }

  @Override
  public int maxLength() {
    return capabilities.maxBytes();
  }

  private static String scalar(Sql value, String use) {
    if (value.type().isNested()) {
      throw new NotExact(use + " " + value.type());
    }
    return value.text();
  }
}
