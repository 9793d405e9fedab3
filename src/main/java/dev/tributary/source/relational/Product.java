package dev.tributary.source.relational;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import io.vertx.core.Future;
import io.vertx.sqlclient.DatabaseException;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.spi.Driver;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is particular to one kind of database server. It holds no state. */
public interface Product {
  /** The {@code type} in a context file. */
  String type();

  /** The name for messages. */
  String title();

  List<String> schemes();

  int defaultPort();

  /** The schema of a table whose options name none, given the URL's database. Empty if none. */
  String defaultSchema(String database);

  Driver driver();

  /** New options that say whether to use TLS. The caller adds whom to trust. */
  SqlConnectOptions options(SslMode mode);

  /**
   * Whether a connection that failed in this way is to be tried without TLS, where that is allowed.
   */
  boolean declinesTls(Throwable failure);

  /** A reader for one connection. */
  Wire wire();

  /** What a new session runs first, if anything. Its one row becomes {@link Session#identity}. */
  @Nullable String setup();

  /** What comes before the statements of each request. */
  String preamble();

  /** The same statements, which wait at most a second for a lock. */
  String impatient(String statements);

  /** Whether the error says that a statement gave up waiting for a lock. */
  boolean isLocked(DatabaseException error);

  Cursors cursors();

  /** Has the server stop what a session is running. It may open {@code another} one for that. */
  Future<?> stop(Session session, Supplier<Future<Session>> another);

  /** What kind of failure an error from the server is. */
  Code code(DatabaseException error);

  /** Whether the error says that the server, or the user, has too many connections. */
  boolean isFull(DatabaseException error);

  /** The server's own words. */
  String message(DatabaseException error);

  /** Whether the error is a refusal of the user or the password. */
  boolean refusesLogin(DatabaseException error);

  /**
   * Two statements, on what the user may read. The first gives each table's schema, name and
   * estimated rows. The second gives each column in order: its schema, table and name, then
   * whatever {@link #column} wants.
   */
  String listing(Selection selection);

  /**
   * Plans a column.
   *
   * @param listed its row of the listing, from its name on
   */
  SourceColumn column(List<String> listed, Shape shape, Selection selection);

  /** The dialect for a statement that reads these columns. */
  RelationalDialect dialect(List<SourceColumn> scanned);

  /**
   * A BINARY or LIST value, whose text differs between products.
   *
   * @throws IllegalArgumentException if it is not of the type
   */
  Object value(Type type, byte[] text);
}
