package dev.tributary.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import dev.tributary.source.relational.Storage;
import dev.tributary.source.relational.Wire;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.PgException;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.DatabaseException;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.spi.Driver;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sources of {@code type: postgres}. */
public final class Postgres implements Product {
  /** These last for one request, so they hold behind a pooler and never reach its other clients. */
  private static final String PREAMBLE =
      "SET TRANSACTION READ ONLY; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; ";

  private static final int CANCEL_REQUEST = 80877102;

  @Override
  public String type() {
    return "postgres";
  }

  @Override
  public String title() {
    return PostgresDialect.NAME;
  }

  @Override
  public List<String> schemes() {
    return List.of("postgresql", "postgres");
  }

  @Override
  public int defaultPort() {
    return 5432;
  }

  @Override
  public String defaultSchema(String database) {
    return "public";
  }

  @Override
  public Driver driver() {
    return PgDriver.INSTANCE;
  }

  /** Poolers pass on these settings, and refuse others. */
  @Override
  public SqlConnectOptions options(SslMode mode) {
    return new PgConnectOptions()
        .setSslMode(io.vertx.pgclient.SslMode.of(mode == SslMode.DISABLED ? "disable" : "require"))
        .setProperties(
            new HashMap<>(
                Map.of(
                    "application_name", "tributary",
                    "client_encoding", "UTF8",
                    "DateStyle", "ISO",
                    "TimeZone", "UTC")));
  }

  /** 28000 is what pg_hba.conf gives where only a {@code hostnossl} line fits. */
  @Override
  public boolean declinesTls(Throwable failure) {
    return failure instanceof PgException error
        ? error.getSqlState().equals("28000")
        : String.valueOf(failure.getMessage()).contains("does not handle SSL");
  }

  @Override
  public Wire wire() {
    return new PostgresWire();
  }

  @Override
  public @Nullable String setup() {
    return null;
  }

  @Override
  public String preamble() {
    return PREAMBLE;
  }

  @Override
  public String impatient(String statements) {
    return "SET LOCAL lock_timeout = '1s'; " + statements;
  }

  @Override
  public boolean isLocked(DatabaseException error) {
    return error.getSqlState().equals("55P03");
  }

  @Override
  public Cursors cursors() {
    return new Portals();
  }

  /** The client's own cancel request hangs up at once, and PgBouncer then drops it. */
  @Override
  public Future<?> stop(Session session, Supplier<Future<Session>> another) {
    PgConnection connection = (PgConnection) session.connection();
    return session.signal(
        Buffer.buffer()
            .appendInt(4 * Integer.BYTES)
            .appendInt(CANCEL_REQUEST)
            .appendInt(connection.processId())
            .appendInt(connection.secretKey()));
  }

  @Override
  public Code code(DatabaseException error) {
    return switch (error.getSqlState()) {
      case "42P01", "42703" -> Code.SCHEMA_CHANGED;
      case "53300", "25P03" -> Code.SOURCE_UNAVAILABLE;
      case String state when state.startsWith("08") || state.startsWith("57P") ->
          Code.SOURCE_UNAVAILABLE;
      case String state when state.startsWith("22") -> Code.INVALID_VALUE;
      default -> Code.SOURCE_FAILED;
    };
  }

  @Override
  public boolean isFull(DatabaseException error) {
    return error.getSqlState().equals("53300");
  }

  @Override
  public String message(DatabaseException error) {
    return ((PgException) error).getErrorMessage() + " (" + error.getSqlState() + ")";
  }

  @Override
  public boolean refusesLogin(DatabaseException error) {
    return error.getSqlState().equals("28P01");
  }

  /** Asking a table's size waits for its lock. */
  @Override
  public String listing(Selection selection) {
    String notSystem = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";
    return """
      SELECT n.nspname, c.relname, CASE
          WHEN c.reltuples > 0 THEN c.reltuples
          WHEN c.oid IN (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock') THEN NULL
          WHEN c.relkind IN ('r', 'm') THEN pg_relation_size(c.oid) / 100 END
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE %1$s ORDER BY 1, 2;
      SELECT n.nspname, c.relname, a.attname, a.attnotnull, CASE
          WHEN t.typname IN ('text', 'varchar') AND o.collisdeterministic THEN 'EXACT_TEXT'
          WHEN NOT has_schema_privilege(t.typnamespace, 'USAGE') THEN 'CONVERTED'
          WHEN t.typname IN ('text', 'varchar', 'bpchar', 'citext') AND o.oid IS NOT NULL THEN 'LOOSE_TEXT'
          WHEN t.oid = 2950 THEN 'UUID'
          WHEN d.typtype = 'e' THEN 'ENUM'
          ELSE 'CONVERTED' END,
        t.typnamespace::regnamespace || '.' || quote_ident(t.typname),
        current_setting('server_encoding'),
        o.collnamespace::regnamespace || '.' || quote_ident(o.collname)
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        JOIN pg_type d ON d.oid = a.atttypid
        JOIN pg_type t ON t.oid = CASE d.typtype WHEN 'd' THEN d.typbasetype ELSE d.oid END
        LEFT JOIN pg_collation o
          ON o.oid = a.attcollation AND has_schema_privilege(o.collnamespace, 'USAGE')
      WHERE %1$s AND has_column_privilege(c.oid, a.attnum, 'SELECT') ORDER BY a.attnum
      """
        .formatted(
            "c.relkind IN ('r', 'p', 'v', 'm', 'f') AND has_schema_privilege(n.oid, 'USAGE') AND "
                + selection.condition("n.nspname", "c.relname", notSystem, PostgresDialect::quote));
  }

  @Override
  public SourceColumn column(List<String> listed, Shape shape, Selection selection) {
    Type type = PostgresTypes.of(shape.type(), shape.size(), selection);
    Storage.Family family =
        type.equals(Type.VARCHAR) ? Storage.Family.valueOf(listed.get(2)) : Storage.Family.PLAIN;
    return Storage.of(family, shape, listed.get(3), listed.get(4), listed.get(5))
        .column(listed.getFirst(), type, listed.get(1).equals("f"));
  }

  @Override
  public RelationalDialect dialect(List<SourceColumn> scanned) {
    return !scanned.isEmpty() && Storage.of(scanned.getFirst()).charset().equals("UTF8")
        ? PostgresDialect.UNICODE
        : PostgresDialect.OTHER_ENCODING;
  }

  @Override
  public Object value(Type type, byte[] text) {
    String string = new String(text, UTF_8);
    return type.isNested()
        ? PostgresTypes.list(type.child(0), string)
        : HexFormat.of().parseHex(string, "\\x".length(), string.length());
  }
}
