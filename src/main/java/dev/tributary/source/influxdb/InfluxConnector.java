package dev.tributary.source.influxdb;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.source.TryInParts;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Sql;
import dev.tributary.source.sql.SqlWriter;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One database under one identity. */
record InfluxConnector(FlightClient client) implements Connector {
  /** DataFusion's parser stops at 50 levels, and a pair of parentheses can take two. */
  private static final int MAX_DEPTH = 22;

  @Override
  public Offer offer(Plan plan) {
    if (worksOnLimited(plan) || filtersLimitedQuery(plan)) {
      return new Refusal("InfluxDB is not sent work on the rows of a LIMIT");
    }
    if (regroupsJoin(plan)) {
      return new Refusal("InfluxDB is not sent a GROUP BY of several keys over joined groups");
    }
    Plan limited = underLimit(plan, false);
    // Newer releases may move such a limit below the window, and no test here runs them.
    if (limited instanceof Plan.Window) {
      return new Refusal("InfluxDB is not sent a LIMIT straight above a window function");
    }
    if (limited instanceof Plan.Aggregate aggregate && isOneExtreme(aggregate)) {
      return new Refusal("InfluxDB is not sent a LIMIT on groups with only a min or a max");
    }
    if (hasNamesakes(plan)) {
      return new Refusal("InfluxDB is not sent aggregates or keys that differ only in parentheses");
    }
    return SqlWriter.offer(
        DataFusionDialect.PRUNING,
        Reading.mergeBounds(plan),
        statement -> {
          if (!(plan instanceof Plan.Scan) && SqlTokens.deepest(statement.text()) > MAX_DEPTH) {
            throw new NotExact("expressions nested this deeply");
          }
          return new Query(this, plan, statement);
        });
  }

  /** DataFusion 44 moves a filter below ORDER BY and LIMIT, and loses limits below a join. */
  private static boolean worksOnLimited(Plan plan) {
    return switch (plan) {
      case Plan.Project project -> worksOnLimited(project.input());
      case Plan.Limit limit -> hasLimit(limit.input());
      default -> hasLimit(plan);
    };
  }

  /** The operator whose rows a LIMIT picks, with only sorts and projections between. */
  private static @Nullable Plan underLimit(Plan plan, boolean limited) {
    return switch (plan) {
      case Plan.Limit limit -> underLimit(limit.input(), true);
      case Plan.Project project -> underLimit(project.input(), limited);
      case Plan.Sort sort -> underLimit(sort.input(), limited);
      default -> limited ? plan : null;
    };
  }

  /** DataFusion has a shortcut for the top groups of these, which fails on some types. */
  private static boolean isOneExtreme(Plan.Aggregate aggregate) {
    return !aggregate.keys().isEmpty()
        && aggregate.calls().size() == 1
        && aggregate.calls().getFirst().function().matches("min|max|bool_and|bool_or");
  }

  private static boolean filtersLimitedQuery(Plan plan) {
    return (plan instanceof Plan.Filter || plan instanceof Plan.Join)
        ? SourceTable.in(plan).stream()
            .anyMatch(table -> ((InfluxTable) table).relation().limited())
        : plan.inputs().stream().anyMatch(InfluxConnector::filtersLimitedQuery);
  }

  /** DataFusion names an expression without its parentheses, and refuses a name that repeats. */
  private static boolean hasNamesakes(Plan plan) {
    if (plan instanceof Plan.Aggregate aggregate) {
      List<Expr> parts =
          Plans.expressions(plan).stream().map(part -> inlined(part, aggregate.input())).toList();
      if (parts.stream().map(InfluxConnector::flat).distinct().count()
          < parts.stream().distinct().count()) {
        return true;
      }
    }
    return plan.inputs().stream().anyMatch(InfluxConnector::hasNamesakes);
  }

  private static Expr inlined(Expr expression, Plan input) {
    return switch (input) {
      case Plan.Project project ->
          inlined(Plans.inline(expression, project.expressions()), project.input());
      case Plan.Filter filter -> inlined(expression, filter.input());
      default -> expression;
    };
  }

  private static String flat(Expr expression) {
    return expression instanceof Expr.Call call && call.arguments().size() > 1
        ? String.join(
            call.function(), call.arguments().stream().map(InfluxConnector::flat).toList())
        : expression.toString();
  }

  /** DataFusion 44 takes a grouped side's key to be unique after a join, and drops other keys. */
  private static boolean regroupsJoin(Plan plan) {
    if (plan instanceof Plan.Aggregate aggregate) {
      // A DISTINCT call's argument is one more key to group by.
      long distinct = aggregate.calls().stream().filter(call -> call.distinct()).count();
      if (aggregate.keys().size() + distinct > 1 && joinsGroups(aggregate.input(), false)) {
        return true;
      }
    }
    return plan.inputs().stream().anyMatch(InfluxConnector::regroupsJoin);
  }

  private static boolean joinsGroups(Plan plan, boolean joined) {
    boolean grouped =
        switch (plan) {
          case Plan.Aggregate aggregate -> !aggregate.keys().isEmpty();
          case Plan.Scan scan -> ((InfluxTable) scan.table()).relation().grouped();
          default -> false;
        };
    return (joined && grouped)
        || plan.inputs().stream()
            .anyMatch(input -> joinsGroups(input, joined || plan instanceof Plan.Join));
  }

  private static boolean hasLimit(Plan plan) {
    return plan instanceof Plan.Limit || plan.inputs().stream().anyMatch(InfluxConnector::hasLimit);
  }

  private record Query(InfluxConnector connector, Plan plan, Statement statement)
      implements SourceQuery {
    @Override
    public String text() {
      return statement.text();
    }

    @Override
    public Multi<Batch> read(Scope scope, LongConsumer received) {
      List<Field> fields = fields();
      FlightClient client = connector.client;
      AtomicBoolean gaveRows = new AtomicBoolean();
      return client
          .rows(text(), fields, scope, received)
          .invoke(() -> gaveRows.set(true))
          // Bounds can still contradict those of a source's query, or of a join's other side.
          .onFailure(e -> e instanceof GrpcStatus s && Failures.isEmptyRange(s) && !gaveRows.get())
          .recoverWithMulti(
              () -> {
                String hidden = SqlWriter.write(DataFusionDialect.NOT_PRUNING, plan).text();
                return client
                    .rows(hidden, fields, scope, received)
                    .invoke(() -> gaveRows.set(true));
              })
          .onFailure(GrpcStatus.class)
          .transform(status -> explain((GrpcStatus) status, gaveRows.get()));
    }

    private RuntimeException explain(GrpcStatus status, boolean gaveRows) {
      String source = SourceTable.in(plan).getFirst().source();
      var failure = Failures.ofQuery(status, source, connector.client.grpc().endpoint());
      Plan parts =
          Failures.isFileLimit(status) && !gaveRows ? new TimeSplit(connector).of(plan) : null;
      return parts == null ? failure : new TryInParts(failure, parts);
    }

    private List<Field> fields() {
      List<Field> fields = new ArrayList<>();
      for (Sql output : statement.outputs().subList(0, plan.width())) {
        String name =
            output instanceof Sql.Stored stored
                ? stored.column().name()
                : "#" + (fields.size() + 1);
        fields.add(new Field(name, output.type()));
      }
      return fields;
    }
  }
}
