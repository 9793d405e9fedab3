package dev.tributary.source.mysql;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.relational.Cursors;
import dev.tributary.source.relational.Product;
import dev.tributary.source.relational.RelationalDialect;
import dev.tributary.source.relational.Selection;
import dev.tributary.source.relational.Session;
import dev.tributary.source.relational.Shape;
import dev.tributary.source.relational.SslMode;
import dev.tributary.source.relational.Wire;
import io.vertx.core.Future;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.mysqlclient.spi.MySQLDriver;
import io.vertx.sqlclient.DatabaseException;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.spi.Driver;
import java.util.List;
import java.util.function.Supplier;

/** Sources of {@code type: mysql}. */
public final class MySql implements Product {
  /**
   * Undoes each setting of the server's that could change an answer. Results come in their columns'
   * own character sets, so that their descriptions show a change of collation. A slow reader is
   * waited for, also between the fetches of a cursor, when the session is idle.
   */
  private static final String SETUP =
      """
      SET SESSION TRANSACTION READ ONLY;
      SET NAMES utf8mb4, SESSION character_set_results = NULL, sql_mode = '', time_zone = '+00:00',
        autocommit = 1, sql_auto_is_null = 0, sql_select_limit = 18446744073709551615,
        max_sort_length = %d, net_write_timeout = 86400, wait_timeout = 86400;
      SELECT CONNECTION_ID(), CONCAT(@@hostname, ':', @@port)
      """
          .formatted(MySqlDialect.SORTED_BYTES + 96);

  @Override
  public String type() {
    return "mysql";
  }

  @Override
  public String title() {
    return MySqlDialect.NAME;
  }

  @Override
  public List<String> schemes() {
    return List.of("mysql", "mariadb");
  }

  @Override
  public int defaultPort() {
    return 3306;
  }

  @Override
  public String defaultSchema(String database) {
    return database;
  }

  @Override
  public Driver driver() {
    return MySQLDriver.INSTANCE;
  }

  @Override
  public SqlConnectOptions options(SslMode mode) {
    String name = mode.compareTo(SslMode.REQUIRED) < 0 ? mode.name() : "REQUIRED";
    return new MySQLConnectOptions()
        .setSslMode(io.vertx.mysqlclient.SslMode.valueOf(name))
        .setCharacterEncoding("UTF-8")
        .addProperty("program_name", "tributary");
  }

  /** The client sees it in the server's greeting. */
  @Override
  public boolean declinesTls(Throwable failure) {
    return false;
  }

  @Override
  public Wire wire() {
    return new MySqlWire();
  }

  @Override
  public String setup() {
    return SETUP;
  }

  @Override
  public String preamble() {
    return "";
  }

  @Override
  public String impatient(String statements) {
    return "SET lock_wait_timeout = 1; " + statements + "; SET lock_wait_timeout = DEFAULT";
  }

  @Override
  public boolean isLocked(DatabaseException error) {
    return error.getErrorCode() == 1205;
  }

  @Override
  public Cursors cursors() {
    return new MySqlCursors();
  }

  /** Behind a load balancer another session may be on another server, where the id is not ours. */
  @Override
  public Future<?> stop(Session session, Supplier<Future<Session>> another) {
    String kill = "KILL QUERY " + Long.parseLong(session.identity().getFirst());
    return another
        .get()
        .compose(
            killer ->
                (killer.identity().getLast().equals(session.identity().getLast())
                        ? killer.execute(kill)
                        : Future.<Void>succeededFuture())
                    .onComplete(_ -> killer.close()));
  }

  @Override
  public Code code(DatabaseException error) {
    return switch (error.getErrorCode()) {
      // An unknown database, column or table.
      case 1049, 1054, 1146 -> Code.SCHEMA_CHANGED;
      // Too many connections, a shutdown, or a session that was killed or timed out.
      case 1040, 1203, 1226, 1053, 1927, 3169, 4031 -> Code.SOURCE_UNAVAILABLE;
      case 1690 -> Code.INVALID_VALUE;
      default ->
          error.getSqlState().startsWith("08") ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED;
    };
  }

  @Override
  public boolean isFull(DatabaseException error) {
    return List.of(1040, 1203, 1226).contains(error.getErrorCode());
  }

  @Override
  public String message(DatabaseException error) {
    return String.valueOf(error.getMessage())
        .replaceFirst("(?s)^\\{errorMessage=(.*), errorCode=(\\d+).*", "$1 ($2)");
  }

  @Override
  public boolean refusesLogin(DatabaseException error) {
    return error.getErrorCode() == 1045;
  }

  @Override
  public String listing(Selection selection) {
    String notSystem =
        "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";
    return """
      SELECT table_schema, table_name, NULLIF(table_rows, 0) FROM information_schema.tables
      WHERE %1$s ORDER BY 1, 2;
      SELECT table_schema, table_name, column_name, data_type, character_set_name, collation_name
      FROM information_schema.columns
      WHERE %1$s AND privileges LIKE '%%select%%' ORDER BY ordinal_position
      """
        .formatted(
            selection.condition("table_schema", "table_name", notSystem, MySqlDialect::quote));
  }

  @Override
  public SourceColumn column(List<String> listed, Shape shape, Selection selection) {
    return MySqlTypes.column(listed, shape, selection);
  }

  @Override
  public RelationalDialect dialect(List<SourceColumn> scanned) {
    return scanned.stream().anyMatch(MySqlDialect::isLong)
        ? MySqlDialect.WITH_LONG_STRINGS
        : MySqlDialect.WITH_SHORT_STRINGS;
  }

  @Override
  public Object value(Type type, byte[] text) {
    return text;
  }
}
