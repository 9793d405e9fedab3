package dev.tributary.source.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** Turns a bound plan into one statement that gives exactly its rows, or refuses it. */
public final class SqlWriter {
  private final Dialect dialect;
  private final Expressions expressions;
  private final Select.Context context;

  private SqlWriter(Dialect dialect, Plan plan) {
    this.dialect = dialect;
    this.expressions = new Expressions(dialect);
    this.context = new Select.Context(dialect, expressions, new Aliases(SourceTable.in(plan)));
  }

  /**
   * Answers {@link Connector#offer}.
   *
   * @param accept makes the query that runs a statement; it too may throw {@link NotExact}
   */
  public static Connector.Offer offer(
      Dialect dialect, Plan plan, Function<Statement, ? extends Connector.Offer> accept) {
    try {
      return accept.apply(write(dialect, plan));
    } catch (NotExact e) {
      return new Connector.Refusal(dialect.name() + " is not sent " + e.getMessage());
    }
  }

  /**
   * The statement for a plan.
   *
   * @throws NotExact if the source would not compute the plan exactly
   */
  public static Statement write(Dialect dialect, Plan plan) {
    Select select = new SqlWriter(dialect, plan).select(plan);
    List<Sql> outputs = select.outputs();
    return new Statement(select.write(outputs, dialect::output).sql(), outputs);
  }

  private Select select(Plan plan) {
    return select(plan, List.of());
  }

  /** Rows that fail one of the {@code wanted} conditions may be left out. */
  private Select select(Plan plan, List<Expr> wanted) {
    return switch (plan) {
      case Plan.Scan scan -> scan(scan);
      case Plan.Fetch fetch -> select(fetch.input());
      case Plan.Filter filter -> {
        List<Expr> conjuncts = filter.condition().conjuncts();
        Select input = select(filter.input(), conjuncts).filterable();
        expressions.write(conjuncts, input.columns()).forEach(input::filter);
        yield input;
      }
      case Plan.Project project -> {
        Select input = select(project.input(), below(project, wanted));
        yield input.project(expressions.write(project.expressions(), input.columns()));
      }
      case Plan.Aggregate aggregate -> aggregate(aggregate);
      case Plan.Sort sort -> {
        Select input = select(sort.input()).sortable(sort.keys());
        yield input.sort(Expressions.order(sort.keys(), input.columns()));
      }
      case Plan.Limit limit ->
          select(limit.input()).limit(count(limit.offset(), 0), count(limit.fetch(), -1));
      case Plan.Union union -> union(union);
      case Plan.Join join ->
          new Joins(context, join).write(select(join.left()), select(join.right()));
      case Plan.Values _ -> throw new NotExact("VALUES");
      case Plan.Window window ->
          Over.write(
              context, window, FirstRows.of(context, window, wanted, select(window.input())));
      case Plan.GapFill _ -> throw new NotExact("gap filling");
      case Plan.AsofJoin _ -> throw new NotExact("an ASOF join");
    };
  }

  /**
   * Conditions on computed columns stay behind, or nested projections would multiply them. A column
   * that is the whole condition multiplies nothing.
   */
  private static List<Expr> below(Plan.Project project, List<Expr> conditions) {
    List<Expr> columns = project.expressions();
    return conditions.stream()
        .filter(
            c ->
                c instanceof Expr.Ref
                    || c.columns().stream().noneMatch(i -> columns.get(i) instanceof Expr.Call))
        .map(c -> Plans.inline(c, columns))
        .toList();
  }

  private Select scan(Plan.Scan scan) {
    SourceTable table = (SourceTable) scan.table();
    String alias = context.aliases().table();
    List<Sql> columns = new ArrayList<>();
    for (int index : scan.columns()) {
      SourceColumn column = table.columns().get(index);
      columns.add(expressions.stored(column, alias + "." + dialect.identifier(column.name())));
    }
    return new Select(context, dialect.table(table, alias), false, columns);
  }

  private Select aggregate(Plan.Aggregate aggregate) {
    Select input = select(aggregate.input()).ungrouped();
    List<Sql> keys = expressions.write(aggregate.keys(), input.columns());
    List<Sql> calls =
        aggregate.calls().stream()
            .map(call -> expressions.aggregate(call, input.columns(), isGrouped(keys)))
            .toList();
    return input.aggregate(keys, calls);
  }

  private static boolean isGrouped(List<Sql> keys) {
    return keys.stream().anyMatch(key -> key.level() != Sql.Level.CONSTANT);
  }

  private Select union(Plan.Union union) {
    StringJoiner branches = new StringJoiner(" UNION ALL ");
    List<String> names = List.of();
    boolean[] nullable = new boolean[union.width()];
    for (Plan input : union.inputs()) {
      // A branch's own LIMIT would be read as the union's.
      Select branch = select(input).unlimited().unordered();
      for (int i = 0; i < nullable.length; i++) {
        nullable[i] |= branch.columns().get(i).nullable();
      }
      Select.Text text = branch.write(branch.outputs(), dialect::unionColumn);
      names = names.isEmpty() ? text.names() : names;
      branches.add(text.sql());
    }
    String alias = context.aliases().table();
    List<Sql> columns = new ArrayList<>();
    for (Expr column : union.refs()) {
      int i = columns.size();
      columns.add(new Sql.Opaque(alias + "." + names.get(i), column.type(), nullable[i]));
    }
    return Select.subquery(context, branches.toString(), alias, columns);
  }

  private static long count(Expr bound, long ifNull) {
    if (bound instanceof Expr.Constant constant) {
      return constant.value() instanceof Long count ? count : ifNull;
    }
    throw new NotExact("a LIMIT or OFFSET that is not a constant");
  }
}
