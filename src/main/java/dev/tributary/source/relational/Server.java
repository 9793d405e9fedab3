package dev.tributary.source.relational;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.Transport;
import dev.tributary.source.sql.SqlWriter;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.sqlclient.DatabaseException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** One database, as one account sees it. */
final class Server implements Connector {
  /** MySQL joins at most 61 tables, and nests at most 63 subqueries. */
  private static final int MAX_SCANS = 30;

  private final Product product;
  private final Account account;
  private final SourceServices services;
  private final Pool pool;

  Server(Product product, Account account, SourceServices services) {
    this.product = product;
    this.account = account;
    this.services = services;
    this.pool = new Pool(() -> Session.open(product, account, services), services);
  }

  Product product() {
    return product;
  }

  @Override
  public Offer offer(Plan plan) {
    if (SourceTable.in(plan).size() > MAX_SCANS) {
      return new Refusal(product.title() + " is not sent more than " + MAX_SCANS + " tables");
    }
    if (Floats.onlyMaps(plan)) {
      return new Refusal(product.title() + " is not sent arithmetic on floats that drops no rows");
    }
    Map<RelationalTable, Set<SourceColumn>> scanned = new LinkedHashMap<>();
    collect(plan, scanned);
    RelationalDialect dialect =
        product.dialect(scanned.values().stream().flatMap(Set::stream).toList());
    return SqlWriter.offer(
        dialect, plan, statement -> new RelationalQuery(this, dialect, statement, plan, scanned));
  }

  private static void collect(Plan plan, Map<RelationalTable, Set<SourceColumn>> scanned) {
    if (plan instanceof Plan.Scan scan && scan.table() instanceof RelationalTable table) {
      for (int index : scan.columns()) {
        scanned.computeIfAbsent(table, _ -> new LinkedHashSet<>()).add(table.columns().get(index));
      }
    }
    plan.inputs().forEach(input -> collect(input, scanned));
  }

  @Override
  public Intake intake() {
    return account.receivesRows() ? Intake.KEYS : Intake.NOTHING;
  }

  /** The results of some statements, in one round trip. */
  Multi<Rows> stream(String sql) {
    return exchange(Request.of(product.preamble() + sql), false);
  }

  /** The results of {@code checks}, and then that of {@code statement} through a cursor. */
  Multi<Rows> fetch(List<String> checks, String statement) {
    return Multi.createFrom()
        .deferred(() -> exchange(new CursorRead(product, checks, statement), false));
  }

  CursorUse cursorUse() {
    return account.cursors();
  }

  /**
   * For the catalog and probes, whose answers are small and must wait neither behind queries nor
   * long for a lock.
   */
  Uni<List<Rows>> ask(String sql) {
    return exchange(Request.of(product.preamble() + product.impatient(sql)), true)
        .collect()
        .asList();
  }

  private Multi<Rows> exchange(Request request, boolean urgent) {
    return Multi.createFrom()
        .emitter(
            emitter ->
                new Exchange(this, pool, services.vertx(), request, urgent, emitter).start());
  }

  Future<?> stop(Session session) {
    return product
        .stop(session, pool::open)
        .timeout(services.connectTimeout().toMillis(), TimeUnit.MILLISECONDS);
  }

  boolean isFull(Throwable cause) {
    return cause instanceof DatabaseException error && product.isFull(error);
  }

  /** Puts a failure into words that hold neither the user nor the password. */
  QueryException failure(Throwable cause, boolean connecting) {
    Code code = Code.SOURCE_UNAVAILABLE;
    String words;
    if (cause instanceof DatabaseException error) {
      // A schema or a value cannot be at fault before there is a session.
      code = product.code(error);
      code = connecting && code != Code.SOURCE_UNAVAILABLE ? Code.SOURCE_FAILED : code;
      words =
          product.refusesLogin(error)
              ? "refused the user or the password"
              : "answered: " + product.message(error);
    } else if (cause instanceof QueryException own) {
      code = own.code();
      words = "cannot be read: " + own.getMessage();
    } else if (cause instanceof TimeoutException) {
      words = "did not accept a connection in " + services.connectTimeout().toMillis() + " ms";
    } else {
      words = (connecting ? "cannot be reached: " : "broke off: ") + Transport.reason(cause);
      // The PostgreSQL client drops the reason.
      if (words.endsWith("SSL handshake failed")) {
        words +=
            "; the server's certificate must be trusted and name this host, and ours be accepted";
      }
    }
    String user = "(?<=['\"])" + Pattern.quote(account.user().current()) + "(?=['\"])";
    String message = this + " " + words.replaceAll(user, "…");
    return cause instanceof DatabaseException error
        ? new ServerError(code, message, error)
        : new QueryException(code, message);
  }

  void close() {
    pool.close();
  }

  @Override
  public String toString() {
    return product.title() + " at " + account.address();
  }
}
