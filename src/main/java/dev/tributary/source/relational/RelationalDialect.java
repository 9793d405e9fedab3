package dev.tributary.source.relational;

import static dev.tributary.source.relational.Terms.is;
import static dev.tributary.source.relational.Terms.isFlat;
import static dev.tributary.source.relational.Terms.microseconds;
import static dev.tributary.source.relational.Terms.signed;
import static java.util.stream.Collectors.joining;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.SourceTable;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Dialect;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What both servers compute exactly: statements and constants here, and functions in {@link
 * Comparisons}, {@link Arithmetic} and {@link Aggregates}. A subclass supplies the spellings that
 * differ.
 */
public abstract class RelationalDialect implements Dialect {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  /** MySQL's limit. */
  static final int MAX_SCALE = 30;

  private final Spellings functions;
  private final Spellings aggregates = new Spellings();

  /** Adds what is shared to {@code functions}, whose own spellings come first. */
  protected RelationalDialect(Spellings functions) {
    this.functions = functions;
    functions
        .addLogic()
        .add("cast", c -> c.type(0).isTimestamp() && c.type().isTimestamp(), "{0}")
        .add("cast", c -> c.type(0).isTimestamp() && is(c.type(), Kind.DATE), "CAST({0} AS DATE)");
    new Comparisons(this).addTo(functions);
    new Arithmetic(this).addTo(functions);
    new Aggregates(this).addTo(aggregates);
  }

  /** Text or bytes as a constant, if the server has one. */
  protected abstract @Nullable String string(Object value);

  protected abstract @Nullable String floatLiteral(double value, Type type);

  /** A number as a BIGINT, a DECIMAL or a DOUBLE that holds it, or NULL as any type. */
  protected abstract String cast(String value, Type type);

  /** A value that compares as ours do. */
  protected abstract String ordered(Sql value);

  /** A value by which rows can be grouped. */
  protected abstract String distinct(Sql value);

  /** Whether the first value has the same code points as one of the others. */
  protected abstract String sameText(Sql value, List<Sql> members);

  /**
   * A condition on the stored column that its index serves, and that holds at least where the
   * column is one of the members. Null if there is none.
   */
  protected abstract @Nullable String lookup(String raw, Storage storage, List<Sql> members);

  /** A sum of floats, in a form that fails if it has overflowed. */
  protected String checkedSum(String sum) {
    return sum;
  }

  /**
   * The statement in a form that computes all its rows before it gives the first, where there is
   * one. Elsewhere that takes a cursor.
   */
  protected String computedFirst(String statement) {
    return statement;
  }

  @Override
  public final Spellings functions() {
    return functions;
  }

  @Override
  public final Spellings aggregates() {
    return aggregates;
  }

  @Override
  public final @Nullable String literal(@Nullable Object value, Type type) {
    if (value == null) {
      return isFlat(type) ? cast("NULL", type) : null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> (Boolean) value ? "TRUE" : "FALSE";
      case BIGINT -> signed(value.toString());
      case HUGEINT, DECIMAL ->
          type.scale() <= MAX_SCALE ? signed(((BigDecimal) value).toPlainString()) : null;
      case REAL, DOUBLE -> floatLiteral((Double) value, type);
      case VARCHAR, BINARY -> string(value);
      case DATE ->
          (Long) value >= FIRST_DAY && (Long) value <= LAST_DAY
              ? "DATE '" + LocalDate.ofEpochDay((Long) value) + "'"
              : null;
      case TIMESTAMP, TIMESTAMPTZ ->
          (Long) value % 1000 == 0 ? microseconds((Long) value / 1000) : null;
      default -> null;
    };
  }

  @Override
  public final String table(SourceTable table, String alias) {
    RelationalTable own = (RelationalTable) table;
    return identifier(own.schema()) + "." + identifier(own.name()) + " AS " + alias;
  }

  /** A statement that gives these columns as they are stored, and no rows. */
  final String describe(String schema, String table, List<String> columns) {
    return columns.stream().map(this::identifier).collect(joining(", ", "SELECT ", " FROM "))
        + (identifier(schema) + "." + identifier(table) + " WHERE FALSE");
  }

  @Override
  public final Sql groupKey(Sql value) {
    String key = distinct(value);
    return key.equals(value.text()) ? value : new Sql.Opaque(key, value.type(), value.nullable());
  }

  @Override
  public final boolean outerJoinsStoredColumns() {
    return true;
  }

  /** Without a key, a server compares every pair of rows. */
  @Override
  public final String join(Plan.Join.Kind kind, boolean keyed, boolean mixed) {
    if (!keyed) {
      throw new NotExact("a join without an equality");
    }
    return switch (kind) {
      case INNER, LEFT, RIGHT -> kind + " JOIN";
      case SEMI -> "EXISTS";
      case ANTI -> "NOT EXISTS";
      case FULL, MARK -> throw new NotExact("a join of kind " + kind);
    };
  }

  @Override
  public final String crossJoin() {
    throw new NotExact("a join without an equality");
  }

  @Override
  public final @Nullable String joinKey(Plan.Join.Kind kind, Call equality) {
    // MySQL hashes the two zeros apart, and PostgreSQL cannot hash a key whose NULLs match.
    if (equality.type(0).isFloat() || !equality.function().equals("=")) {
      throw new NotExact("a join on floats, or one in which NULLs match");
    }
    return null;
  }

  /** Room for 10,000 join keys, written twice. */
  @Override
  public final int maxLength() {
    return 4 << 20;
  }

  /** Columns may be narrower than 64 bits, or unsigned. */
  protected final String onIntegers(Call call, String operator) {
    return "(%s %s %s)"
        .formatted(cast(call.text(0), Type.BIGINT), operator, cast(call.text(1), Type.BIGINT));
  }
}
