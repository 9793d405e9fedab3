package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceServices;
import dev.tributary.source.clickhouse.dialect.ByteShortcut;
import dev.tributary.source.clickhouse.dialect.Capabilities;
import dev.tributary.source.clickhouse.dialect.ClickHouseDialect;
import dev.tributary.source.sql.SqlWriter;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.util.List;

/** One account on one server: its connections, its profile, and the connector of its tables. */
final class Server implements Connector {
  private final Account account;
  private final Vertx vertx;
  private final Http http;
  private final Control control;
  private volatile Usage usage = new Usage(new ClickHouseDialect(Capabilities.DEFAULT), "");

  /** What follows from the profile. */
  private record Usage(ClickHouseDialect dialect, String settings) {}

  Server(Account account, SourceServices services) {
    this.account = account;
    this.vertx = services.vertx();
    this.http = new Http(account, services, services.maxConnections());
    this.control = new Control(account, services);
  }

  @Override
  public Offer offer(Plan plan) {
    Usage current = usage;
    return SqlWriter.offer(current.dialect(), plan, statement -> accept(current, plan, statement));
  }

  private Offer accept(Usage current, Plan plan, Statement statement) {
    ClickHouseDialect dialect = current.dialect();
    dialect.checkSize(statement);
    List<Field> fields = plan.width() == 0 ? List.of() : statement.fields();
    ClickHouseQuery query =
        new ClickHouseQuery(this, statement.text(), current.settings(), fields, null);
    ByteShortcut shortcut = ByteShortcut.of(plan);
    if (shortcut == null) {
      return query;
    }
    String settings = current.settings() + (shortcut.failsEarly() ? "" : "&wait_end_of_query=1");
    Offer faster =
        SqlWriter.offer(
            dialect,
            shortcut.plan(),
            first -> {
              dialect.checkSize(first);
              return new ClickHouseQuery(this, first.text(), settings, fields, query);
            });
    return faster instanceof Refusal ? query : faster;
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
                  new Usage(new ClickHouseDialect(profile.capabilities()), profile.parameters());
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
