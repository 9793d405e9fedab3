package dev.tributary.source.postgres;

import dev.tributary.source.relational.Cursors;
import io.vertx.sqlclient.DatabaseException;

/** PostgreSQL's cursors, which compute their rows as they are fetched. */
final class Portals implements Cursors {
  @Override
  public boolean materialise() {
    return false;
  }

  /** A portal lasts as long as its transaction, which is idle while a slow reader is waited for. */
  @Override
  public String begin() {
    return "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1d'; ";
  }

  @Override
  public String end() {
    return "ROLLBACK";
  }

  @Override
  public String explain(String statement) {
    return "EXPLAIN (COSTS FALSE) " + statement;
  }

  /** A portal that is run with a row limit gets no parallel workers. */
  @Override
  public boolean needsOneFetch(String line) {
    return line.stripLeading().startsWith("Workers Planned:");
  }

  /** Behind a pooler, another client may have left a prepared statement of the same name. */
  @Override
  public boolean isRefusal(DatabaseException error) {
    return error.getSqlState().equals("42P05");
  }
}
