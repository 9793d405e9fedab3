package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.Table;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.tools.RelBuilder;

/** One parsed and validated query. Every refusal is a {@link SqlException}. */
public final class Statement {
  /** What {@code now()} stands for: the request's start. No placeholder can have this name. */
  public static final Expr.Parameter NOW = new Expr.Parameter("now()", Type.TIMESTAMPTZ);

  /** Calcite's builder with none of its rewrites, which need to see types and values. */
  public static final RelBuilder.Config BUILDER =
      RelBuilder.Config.DEFAULT
          .withSimplify(false)
          .withSimplifyValues(false)
          .withSimplifyLimit(false)
          .withAggregateUnique(true)
          .withRemoveRedundantDistinct(false);

  /** How deep expressions, subqueries and chains of operators or joins may nest. */
  static final int MAX_DEPTH = 200;

  static final int MAX_TABLE_USES = 2000;

  private static final Set<String> OPERATIONS =
      Set.of(
          "insert",
          "update",
          "delete",
          "merge",
          "upsert",
          "replace",
          "create",
          "drop",
          "alter",
          "truncate",
          "copy",
          "grant",
          "revoke",
          "set",
          "show",
          "describe",
          "call",
          "begin",
          "commit",
          "rollback",
          "use");
  private static final Pattern NOT_FOUND =
      Pattern.compile("(Object|Column) '(.*?)' not found.*", Pattern.DOTALL);

  /** Whether the text asks for rows or for the plan. */
  public enum Mode {
    RUN,
    EXPLAIN,
    EXPLAIN_ANALYZE
  }

  record Parsed(SqlNode query, Mode mode) {}

  private final Types types = new Types();
  private final Slots slots;
  private final Set<String> lists;
  private final List<RowsTable> rows;
  private final Catalog catalog;
  private final Validator validator;
  private final Mode mode;
  private final SqlNode query;

  /**
   * A parameter that is not in {@code parameters} is taken to be NULL. The type of one of the
   * {@link #lists} is an element's, and that of one of the {@link #rows} is a row's.
   */
  public Statement(String sql, List<? extends Table> tables, Map<String, Type> parameters) {
    this.slots = new Slots(parameters);
    Parsed parsed = refusing(() -> Grammar.parse(sql, slots));
    this.lists = slots.lists().lists();
    this.rows = slots.lists().tables(parameters);
    this.catalog = new Catalog(Plans.<Table>concat(tables, rows), types);
    this.validator = new Validator(catalog, types, slots);
    this.mode = parsed.mode();
    this.query = refusing(() -> validator.validate(parsed.query()));
  }

  public Mode mode() {
    return mode;
  }

  public List<Field> fields() {
    return Types.fields(validator.getValidatedNodeType(query));
  }

  /** The type that the query's uses give each NULL parameter, in order of appearance. */
  public Map<String, Type> inferredParameters() {
    return slots.inferredTypes();
  }

  /** The parameters that stand only in {@code IN ({name})} and before IS NULL. */
  public Set<String> lists() {
    return lists;
  }

  /** What the plan scans for each {@code VALUES {name}}. */
  public List<RowsTable> rows() {
    return rows;
  }

  /**
   * The type for two uses of a parameter. Text converts to all, so it serves those that disagree.
   */
  public static Type unite(Type known, Type use) {
    if (known.equals(Type.NULL) || known.equals(use)) {
      return use;
    }
    if (known.isNumber() && use.isNumber()) {
      return known.isFloat() ? use : known;
    }
    return known.isTimestamp() && use.isTimestamp() ? known : Type.VARCHAR;
  }

  /** Converts the query to a plan, after {@code rules} have rewritten it and each subquery. */
  public Plan toPlan(UnaryOperator<RelNode> rules) {
    RelOptCluster cluster =
        RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), new RexBuilder(types));
    cluster.setMetadataQuerySupplier(Metadata::new);
    return refusing(
        () -> {
          Converter converter = new Converter(validator, catalog, cluster, types, slots);
          return new Lowering(slots, rules)
              .query(converter.convertQuery(query, false, true).project());
        });
  }

  /** Whether an expression of the converted query is {@code date_bin_gapfill}. */
  public static boolean fillsGaps(RexNode expression) {
    return expression instanceof RexCall call
        && call.getOperator() instanceof ScalarOperator operator
        && operator.function().equals(ScalarOperator.GAP_FILL);
  }

  private static <T> T refusing(Supplier<T> work) {
    try {
      return SqlException.locate(SqlParserPos.ZERO, work);
    } catch (CalciteContextException e) {
      String reason = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      Matcher missing = NOT_FOUND.matcher(reason);
      Map<String, Object> details =
          missing.matches()
              ? Map.of(reason.startsWith("Column") ? "column" : "table", missing.group(2))
              : Map.of();
      throw new SqlException(
          reason.replaceFirst("^Object", "Table"), e.getPosLine(), e.getPosColumn(), details);
    } catch (RuntimeException | StackOverflowError e) {
      // Calcite wraps what is thrown while it converts.
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SqlException refusal) {
          throw refusal;
        }
        if (cause instanceof StackOverflowError) {
          throw SqlException.at(SqlParserPos.ZERO, "The query is nested too deeply");
        }
      }
      throw e;
    }
  }

  static void refuseOperation(String word, SqlParserPos position) {
    if (OPERATIONS.contains(word.toLowerCase(Locale.ROOT))) {
      String operation = word.toUpperCase(Locale.ROOT);
      throw SqlException.at(
          position,
          operation + " is not allowed: only queries are",
          Map.of("operation", operation));
    }
  }

  static SqlException several(int count, SqlParserPos second) {
    return SqlException.at(
        second, "Only one statement is allowed, not " + count, Map.of("statement_count", count));
  }

  static SqlException tooLarge(SqlParserPos position) {
    return SqlException.at(
        position, "The query is too large once its WITH queries and subqueries are expanded");
  }

  static SqlException tooDeep(SqlParserPos position) {
    return SqlException.at(
        position, "The query nests or chains more than " + MAX_DEPTH + " levels");
  }
}
