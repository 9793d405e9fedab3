package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.source.Connector;
import dev.tributary.source.Lessons;
import dev.tributary.source.RowsRefused;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceServices;
import dev.tributary.source.clickhouse.dialect.Capabilities;
import dev.tributary.source.clickhouse.dialect.ClickHouseDialect;
import dev.tributary.source.clickhouse.dialect.Shortcut;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.SqlWriter;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One account on one server: its connections, its profile, and the connector of its tables. */
final class Server implements Connector {
  private static final Duration NO_ROWS_FOR = Duration.ofMinutes(10);

  private final Account account;
  private final Vertx vertx;
  private final Http http;
  private final Control control;
  private final Lessons<Threshold> thresholds = new Lessons<>();
  private volatile long noRowsUntil = System.nanoTime();
  private volatile Usage usage = new Usage(new ClickHouseDialect(Capabilities.DEFAULT), "", "");

  /** What follows from the profile. */
  private record Usage(ClickHouseDialect dialect, String settings, String forRows) {}

  Server(Account account, SourceServices services) {
    this.account = account;
    this.vertx = services.vertx();
    this.http = new Http(account, services, services.maxConnections());
    this.control = new Control(account, services);
  }

  @Override
  public Offer offer(Plan plan) {
    Offer offer = write(plan);
    TopRows top = TopRows.of(plan);
    return top != null && offer instanceof SourceQuery whole
        ? new TopQuery(top, whole, thresholds, this::write)
        : offer;
  }

  private Offer write(Plan plan) {
    Usage current = usage;
    List<ExternalTable> external = new ArrayList<>();
    try {
      Plan own = ExternalTable.substitute(plan, this, external);
      return SqlWriter.offer(
          current.dialect(), own, statement -> accept(current, own, statement, external));
    } catch (NotExact e) {
      return new Refusal("ClickHouse is not sent " + e.getMessage());
    }
  }

  @Override
  public Intake intake() {
    if (!account.receivesRows()) {
      return Intake.NOTHING;
    }
    return System.nanoTime() - noRowsUntil < 0 ? Intake.KEYS : Intake.ROWS;
  }

  /**
   * A profile or a proxy may refuse external data in many ways. So after any refusal of a statement
   * that had some, the query is planned again without, and so are others for a while.
   */
  QueryException failedWithRows(QueryException failure) {
    if (failure.code() != QueryException.Code.SOURCE_FAILED
        && failure.code() != QueryException.Code.SCHEMA_CHANGED) {
      return failure;
    }
    noRowsUntil = System.nanoTime() + NO_ROWS_FOR.toNanos();
    return new RowsRefused(failure);
  }

  private Offer accept(
      Usage current, Plan plan, Statement statement, List<ExternalTable> external) {
    ClickHouseDialect dialect = current.dialect();
    checkSize(dialect, statement, external);
    List<Field> fields = plan.width() == 0 ? List.of() : statement.fields();
    String usual = current.settings() + (external.isEmpty() ? "" : current.forRows());
    ClickHouseQuery query =
        new ClickHouseQuery(this, statement.text(), usual, fields, external, null);
    Shortcut shortcut = Shortcut.of(plan);
    if (shortcut == null) {
      return query;
    }
    String settings = usual + (shortcut.failsEarly() ? "" : "&wait_end_of_query=1");
    Offer faster =
        SqlWriter.offer(
            dialect.hopeful(),
            shortcut.plan(),
            first -> {
              checkSize(dialect, first, external);
              return first.text().equals(query.text())
                  ? query
                  : new ClickHouseQuery(this, first.text(), settings, fields, external, query);
            });
    return faster instanceof Refusal ? query : faster;
  }

  private static void checkSize(
      ClickHouseDialect dialect, Statement statement, List<ExternalTable> external) {
    dialect.checkSize(statement);
    if (!external.isEmpty() && !Body.hasRoomForTables(statement.text())) {
      throw new NotExact("rows with a statement this long");
    }
  }

  /** Reads the user's settings afresh. Every table is read after this, and so is every plan. */
  Uni<Void> readProfile() {
    boolean nearby = account.endpoint().host().matches("localhost|127\\.[0-9.]+|::1");
    return control
        .rowsPromptly(Profile.QUERY, Profile.NO_CUTS)
        .onFailure(failure -> Errors.is(failure, Errors.READ_ONLY, Errors.SETTING_CONSTRAINED))
        .transform(_ -> Profile.cutsResults("limit or offset"))
        .invoke(
            rows -> {
              if (rows.isEmpty() || rows.getFirst().size() != 2) {
                throw new QueryException(
                    QueryException.Code.SOURCE_FAILED,
                    "ClickHouse at " + account.endpoint() + " did not report its settings");
              }
              Profile profile = new Profile(rows.getFirst(), nearby);
              usage =
                  new Usage(
                      new ClickHouseDialect(profile.capabilities()),
                      profile.parameters(),
                      profile.parametersForRows());
            })
        .replaceWithVoid();
  }

  /** The rows of a statement about the server, as text. */
  Uni<List<List<String>>> rows(String sql) {
    return control.rows(sql, usage.settings());
  }

  Account account() {
    return account;
  }

  Vertx vertx() {
    return vertx;
  }

  Http http() {
    return http;
  }

  Control control() {
    return control;
  }

  void close() {
    http.close();
    control.release();
  }
}
