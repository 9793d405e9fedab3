package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.DataFusionValues.cast;
import static dev.tributary.source.influxdb.DataFusionValues.comparable;
import static dev.tributary.source.influxdb.DataFusionValues.isPlain;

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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** InfluxDB 3's SQL, as far as DataFusion 42 to 51 all compute it exactly. */
public final class DataFusionDialect implements Dialect {
  public static final DataFusionDialect PRUNING = new DataFusionDialect(true);

  /** Hides every bound on time from the server's choice of files. */
  static final DataFusionDialect NOT_PRUNING = new DataFusionDialect(false);

  private static final Set<String> BOUNDS = Set.of("=", "<", "<=", ">", ">=");

  /** DataFusion adds a LIMIT to its OFFSET, and sizes memory by the sum. */
  private static final long MAX_ROWS = 1L << 40;

  private final boolean pruning;

  private DataFusionDialect(boolean pruning) {
    this.pruning = pruning;
  }

  @Override
  public String name() {
    return "InfluxDB";
  }

  @Override
  public Spellings functions() {
    return DataFusionFunctions.ALL;
  }

  @Override
  public Spellings aggregates() {
    return DataFusionAggregates.ALL;
  }

  /** Aggregates stay local: DataFusion slides a frame by subtracting, which drifts. */
  @Override
  public @Nullable String window(Over over) {
    Call call = over.call();
    if (!windowFunctions().contains(call.function())) {
      return null;
    }
    if (call.arity() == 0) {
      return "CAST(" + over.unframed(call.function() + "()") + " AS BIGINT)";
    }
    Long rows = over.distance();
    return rows != null && call.argument(0) instanceof Sql.Stored && isPlain(call.type())
        ? over.unframed(call.function() + "(" + call.text(0) + ", " + rows + ")")
        : null;
  }

  @Override
  public Set<String> windowFunctions() {
    return Set.of("row_number", "rank", "dense_rank", "lag", "lead");
  }

  @Override
  public @Nullable String literal(@Nullable Object value, Type type) {
    return DataFusionValues.literal(value, type);
  }

  @Override
  public String table(SourceTable table, String alias) {
    return ((InfluxTable) table).relation().from() + " AS " + alias;
  }

  @Override
  public String column(SourceColumn column, String raw) {
    boolean ready =
        switch (column.arrowType()) {
          case "Boolean", "Int64", "Float64", "Date32", "Timestamp(Nanosecond, None)" -> true;
          // A schema shows a dictionary as its values.
          case "Utf8" -> Origin.of(column) == Origin.FIELD;
          default -> !isPlain(column.type());
        };
    return ready ? raw : cast(raw, column.type());
  }

  @Override
  public String output(Sql value) {
    return value instanceof Sql.Stored stored && !Origin.FOREIGN.holds(value)
        ? stored.raw()
        : value.text();
  }

  @Override
  public String unionColumn(Sql value) {
    throw new NotExact("a UNION, whose branches it runs as fast one by one");
  }

  /**
   * IS TRUE hides a condition from analyses that go wrong. Before 3.5, Core fails on any condition
   * on time that is not a plain bound. DataFusion moves a NULL in HAVING below a total, and fails
   * to estimate the range of a decimal.
   */
  @Override
  public String condition(Sql value) {
    boolean bound = pruning && value instanceof Sql.Applied applied && isBound(applied.call());
    boolean bare =
        bound
            || (!mayReadTime(value)
                && value.level() == Sql.Level.ROW
                && !value.text().contains("'Decimal"));
    return bare ? value.text() : "(" + value.text() + " IS TRUE)";
  }

  private static boolean isBound(Call call) {
    return BOUNDS.contains(call.function())
        && Origin.TIME.holds(call.argument(0))
        && call.value(1) != null;
  }

  private static boolean mayReadTime(Sql value) {
    return switch (value) {
      case Sql.Literal _ -> false;
      case Sql.Opaque _ -> true;
      case Sql.Stored stored ->
          switch (Origin.of(stored.column())) {
            case TAG, FIELD, PASSED_ON -> false;
            case TIME, COMPUTED, FOREIGN -> true;
          };
      case Sql.Applied applied ->
          applied.call().arguments().stream().anyMatch(DataFusionDialect::mayReadTime);
    };
  }

  /** A tag is grouped by its dictionary, which is cheaper than making text of each row first. */
  @Override
  public boolean groupsAsStored(SourceColumn column) {
    return Origin.of(column) == Origin.TAG;
  }

  @Override
  public boolean dropsConstantKeys() {
    return true;
  }

  @Override
  public Sql groupKey(Sql value) {
    if (DataFusionValues.mayBeNaN(value)) {
      throw new NotExact("a GROUP BY on what may be NaN, which it puts in groups of one");
    }
    String key = key(value);
    return key.equals(value.text()) ? value : new Sql.Opaque(key, value.type(), value.nullable());
  }

  @Override
  public String sortKey(Ordering key) {
    return (Origin.TAG.holds(key.value()) ? output(key.value()) : key(key.value()))
        + key.direction();
  }

  private static String key(Sql value) {
    if (!isPlain(value.type())) {
      throw new NotExact("a key of type " + value.type());
    }
    return comparable(value);
  }

  /**
   * DataFusion 44 fails to plan some sorts by expressions, and any by a group that is not selected.
   */
  @Override
  public boolean sortsByExpressions() {
    return false;
  }

  @Override
  public String limit(long offset, long fetch) {
    if (offset > MAX_ROWS || fetch > MAX_ROWS) {
      throw new NotExact("a LIMIT or an OFFSET this large");
    }
    return Dialect.super.limit(offset, fetch);
  }

  @Override
  public String join(Plan.Join.Kind kind, boolean keyed, boolean mixed) {
    if (!keyed) {
      throw new NotExact("a join of kind " + kind + " with no equality");
    }
    return switch (kind) {
      case SEMI, ANTI -> "LEFT " + kind + " JOIN";
      case INNER, LEFT, RIGHT, FULL, MARK -> Dialect.super.join(kind, keyed, mixed);
    };
  }

  @Override
  public @Nullable String joinKey(Plan.Join.Kind kind, Call equality) {
    if (!equality.function().equals("=")) {
      throw new NotExact("a join in which NULLs match, which it runs as a nested loop");
    }
    return null;
  }
}
