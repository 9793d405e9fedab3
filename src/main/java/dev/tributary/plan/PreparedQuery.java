package dev.tributary.plan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceTable;
import dev.tributary.sql.RowsTable;
import dev.tributary.sql.SqlException;
import dev.tributary.sql.Statement;
import io.smallrye.mutiny.Uni;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A validated query over a snapshot of tables, with a plan for each combination of value types that
 * it has met. Safe on any thread.
 */
public final class PreparedQuery {
  private static final int MAX_VARIANTS = 64;

  private record Variant(List<Field> fields, Plan plan) {}

  private final String sql;
  private final List<SourceTable> catalog;
  private final Placement placement;
  private final Arrivals arrivals = new Arrivals();
  private final Statement.Mode mode;
  private final Map<String, Type> parameters;
  private final Map<String, Type> usualTypes = new LinkedHashMap<>();
  private final Set<String> lists;
  private final Set<String> rows;
  private final Variant usual;
  private final List<Field> widestFields;
  private final Set<String> rowCounts = new HashSet<>();
  private final Cache<Map<String, Type>, Variant> variants =
      Caffeine.newBuilder().maximumSize(MAX_VARIANTS).executor(Runnable::run).build();

  private PreparedQuery(
      String sql, List<SourceTable> catalog, boolean pushdown, Map<String, Type> declared) {
    this.sql = sql;
    this.catalog = catalog;
    this.placement = new Placement(pushdown);
    Statement untyped = new Statement(sql, catalog, declared);
    this.mode = untyped.mode();
    this.lists = untyped.lists();
    this.rows = untyped.rows().stream().map(RowsTable::parameter).collect(Collectors.toSet());
    this.parameters = Collections.unmodifiableMap(infer(untyped, declared));
    parameters.forEach((name, type) -> usualTypes.put(name, Parameters.usual(type)));
    this.usual = optimise(parameters.isEmpty() ? untyped : statement(usualTypes));
    this.widestFields = widest();
    findRowCounts(usual.plan());
  }

  private static Map<String, Type> infer(Statement untyped, Map<String, Type> declared) {
    Map<String, Type> types = new LinkedHashMap<>(untyped.inferredParameters());
    types.replaceAll(declared::getOrDefault);
    untyped.lists().forEach(name -> types.computeIfPresent(name, (_, type) -> Type.list(type)));
    if (!untyped.rows().isEmpty()) {
      RowTypes rowTypes = new RowTypes(untyped.toPlan(UnaryOperator.identity()));
      untyped.rows().forEach(rows -> types.put(rows.parameter(), Type.list(rowTypes.of(rows))));
    }
    return types;
  }

  /** The statement takes the type of a list's element, and of one row. */
  private Statement statement(Map<String, Type> types) {
    Map<String, Type> single = new HashMap<>(types);
    single.replaceAll(
        (name, type) -> lists.contains(name) || rows.contains(name) ? type.child(0) : type);
    return new Statement(sql, catalog, single);
  }

  private List<Field> widest() {
    Map<String, Type> types = new HashMap<>(parameters);
    types.replaceAll((_, type) -> Parameters.widest(type));
    try {
      return types.equals(usualTypes) ? usual.fields() : statement(types).fields();
    } catch (SqlException takesNoFraction) {
      return usual.fields();
    }
  }

  /**
   * Parses, validates and optimises. It takes milliseconds, so not on an event loop.
   *
   * @param pushdown false leaves sources only their scans
   * @throws SqlException if the SQL is refused
   */
  public static PreparedQuery prepare(String sql, List<SourceTable> tables, boolean pushdown) {
    return prepare(sql, tables, pushdown, Map.of());
  }

  /**
   * The same, where some parameters' types are not left to inference. For a list, that is its
   * elements' type; for rows, a STRUCT.
   */
  public static PreparedQuery prepare(
      String sql, List<SourceTable> tables, boolean pushdown, Map<String, Type> declared) {
    return new PreparedQuery(sql, tables, pushdown, declared);
  }

  /** Whether the text starts with EXPLAIN or EXPLAIN ANALYZE. The rest is prepared either way. */
  public Statement.Mode explainMode() {
    return mode;
  }

  /**
   * Each parameter's type, in order of appearance: NULL where the SQL accepts any scalar, a LIST
   * for {@code IN ({name})}, and a LIST of STRUCT for {@code VALUES {name}}.
   */
  public Map<String, Type> parameters() {
    return parameters;
  }

  /** The result's columns. Those computed from a numeric parameter may differ once it is bound. */
  public List<Field> fields() {
    return usual.fields();
  }

  /** The columns where each parameter that is not for whole numbers has a fraction. */
  public List<Field> widestFields() {
    return widestFields;
  }

  /** The tables that the query reads. */
  public List<SourceTable> tables() {
    return SourceTable.in(usual.plan()).stream()
        .filter(table -> !(table instanceof HeldTable))
        .distinct()
        .toList();
  }

  /**
   * Binds a request's values, each as {@link Parameters#constant} takes it. It completes at once
   * unless these kinds of values are new, when the query is planned for them on {@code workers}.
   * Fails with a {@link ParameterException} if one is missing or does not fit.
   */
  public Uni<BoundQuery> bind(Map<String, @Nullable Object> values, Executor workers) {
    return Uni.createFrom()
        .deferred(
            () -> {
              Map<String, Expr.Constant> constants = constants(values);
              Map<String, Type> types = new HashMap<>();
              constants.forEach((name, constant) -> types.put(name, constant.type()));
              Variant known = types.equals(usualTypes) ? usual : variants.getIfPresent(types);
              return known != null
                  ? Uni.createFrom().item(bind(known, constants))
                  : Uni.createFrom()
                      .item(() -> bind(variants.get(types, this::specialise), constants))
                      .runSubscriptionOn(workers);
            });
  }

  private Map<String, Expr.Constant> constants(Map<String, @Nullable Object> values) {
    Map<String, Expr.Constant> constants = new HashMap<>();
    parameters.forEach(
        (name, type) -> {
          if (!values.containsKey(name)) {
            throw new ParameterException(name, "no value was given");
          }
          Expr.Constant constant = Parameters.constant(name, type, values.get(name));
          if (rowCounts.contains(name)) {
            Parameters.checkRowCount(name, constant);
          }
          constants.put(name, constant);
        });
    return constants;
  }

  private BoundQuery bind(Variant variant, Map<String, Expr.Constant> constants) {
    constants.put(
        Statement.NOW.name(),
        new Expr.Constant(Timestamps.toNanos(Instant.now()), Statement.NOW.type()));
    return new BoundQuery(
        variant.fields(), new Binding(constants, lists).bind(variant.plan()), placement, arrivals);
  }

  private Variant specialise(Map<String, Type> types) {
    try {
      return optimise(statement(types));
    } catch (SqlException refusal) {
      throw blame(types, refusal);
    }
  }

  /** Finds the first value whose type, with those before it, the query cannot take. */
  private RuntimeException blame(Map<String, Type> types, SqlException refusal) {
    Map<String, Type> trial = new HashMap<>(usualTypes);
    for (String name : parameters.keySet()) {
      Type type = types.getOrDefault(name, Type.NULL);
      if (!type.equals(trial.put(name, type))) {
        try {
          optimise(statement(trial));
        } catch (SqlException e) {
          return new ParameterException(name, "a " + type + " does not fit: " + e.getMessage());
        }
      }
    }
    return refusal;
  }

  private static Variant optimise(Statement statement) {
    Plan plan = Pruning.apply(JoinOrder.apply(withHeldRows(statement.toPlan(Rules::apply))));
    return new Variant(statement.fields(), plan);
  }

  /** To the optimiser, a parameter's rows are a small table that is already here. */
  private static Plan withHeldRows(Plan plan) {
    if (plan instanceof Plan.Scan(RowsTable table, List<Integer> columns)) {
      List<Type> types = table.fields().stream().map(Field::type).toList();
      return new Plan.Scan(new HeldTable(table.parameter(), types, List.of()), columns);
    }
    return Plans.mapInputs(plan, PreparedQuery::withHeldRows);
  }

  private void addRowCount(@Nullable Expr count) {
    if (count instanceof Expr.Parameter parameter) {
      rowCounts.add(parameter.name());
    }
  }

  private void findRowCounts(Plan plan) {
    if (plan instanceof Plan.Limit) {
      Plans.expressions(plan).forEach(this::addRowCount);
    } else if (plan instanceof Plan.Window window) {
      for (WindowCall call : window.calls()) {
        if (call.rows()) {
          addRowCount(call.start().offset());
          addRowCount(call.end().offset());
        }
      }
    }
    plan.inputs().forEach(this::findRowCounts);
  }
}
