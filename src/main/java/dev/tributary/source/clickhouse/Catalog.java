package dev.tributary.source.clickhouse;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.clickhouse.dialect.Literals;
import dev.tributary.source.clickhouse.dialect.NamedTable;
import dev.tributary.source.clickhouse.dialect.StoredType;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Reads the schemas of a source's tables, and checks that each table can be read. */
final class Catalog {
  private static final Logger LOG = Logger.getLogger(Catalog.class);

  /** Engines that refuse a SELECT, or would lose the messages that it read. */
  private static final String STREAMS = "Kafka|RabbitMQ|NATS|FileLog|S3Queue|AzureQueue";

  /** Views and remote tables do not know their size, and are more often large than small. */
  private static final long UNKNOWN_ROWS = 10_000_000;

  private final Server server;
  private final Selection selection;

  /** Schemas are read again and again, and each fault is logged once. */
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  /** A row of {@code system.tables}. */
  private record Listed(String database, String name, String engine, long rows) {
    static Listed of(List<String> row) {
      return new Listed(row.get(0), row.get(1), row.get(2), Long.parseLong(row.get(3)));
    }

    @Override
    public String toString() {
      return database + "." + name;
    }
  }

  Catalog(Server server, Selection selection) {
    this.server = server;
    this.selection = selection;
  }

  Uni<List<SourceTable>> tables() {
    String tables =
        "SELECT database, name, engine, ifNull(total_rows, %s) FROM system.tables WHERE %s"
            .formatted(UNKNOWN_ROWS, condition("name"));
    String columns =
        "SELECT database, table, name, type FROM system.columns WHERE "
            + condition("table")
            + " AND default_kind != 'EPHEMERAL' ORDER BY position";
    return server
        .rows(tables)
        .map(rows -> rows.stream().map(Listed::of).toList())
        .chain(listed -> server.rows(columns).chain(rows -> assemble(listed, byTable(rows))));
  }

  /** Fails if the one table of a source is gone. A catalog stands whichever tables it has. */
  Uni<Void> requireTable() {
    if (selection.table() == null) {
      return Uni.createFrom().voidItem();
    }
    return server
        .rows("SELECT name FROM system.tables WHERE " + condition("name"))
        .chain(
            rows ->
                rows.isEmpty() ? Uni.createFrom().failure(missing()) : Uni.createFrom().voidItem());
  }

  private String condition(String tableColumn) {
    String table = selection.table();
    String databases;
    if (!selection.databases().isEmpty()) {
      databases =
          selection.databases().stream().map(Literals::string).collect(joining(", ", "IN (", ")"));
    } else if (table == null) {
      databases = "NOT IN ('', 'system', 'information_schema', 'INFORMATION_SCHEMA')";
    } else {
      databases = "= currentDatabase()";
    }
    return "database "
        + databases
        + (table == null
            ? " AND NOT startsWith(" + tableColumn + ", '.inner')"
            : " AND " + tableColumn + " = " + Literals.string(table));
  }

  private static Map<List<String>, List<SourceColumn>> byTable(List<List<String>> rows) {
    return rows.stream()
        .collect(
            groupingBy(
                row -> row.subList(0, 2),
                mapping(row -> StoredType.column(row.get(2), row.get(3)), toList())));
  }

  private Uni<List<SourceTable>> assemble(
      List<Listed> listed, Map<List<String>, List<SourceColumn>> columns) {
    if (selection.table() != null) {
      return listed.isEmpty()
          ? Uni.createFrom().failure(missing())
          : readable(listed.getFirst(), columns).map(List::of);
    }
    for (String database : selection.databases()) {
      if (listed.stream().noneMatch(table -> table.database().equals(database))
          && reported.add(database)) {
        LOG.warnf("Source '%s' sees no tables in database %s", selection.source(), database);
      }
    }
    return Multi.createFrom()
        .iterable(listed)
        .filter(table -> !table.engine().matches(STREAMS))
        .onItem()
        .transformToUni(table -> ifReadable(table, columns))
        // One connection stays free for probes and kills.
        .merge(Control.CONNECTIONS - 1)
        .collect()
        .asList()
        .map(
            tables ->
                tables.stream()
                    .sorted(Comparator.comparing(table -> String.join("\0", table.path())))
                    .toList());
  }

  /** Gives null for a table that is at fault, and fails if the server is. */
  private Uni<SourceTable> ifReadable(Listed table, Map<List<String>, List<SourceColumn>> columns) {
    return readable(table, columns)
        .invoke(() -> reported.remove(table.toString()))
        .onFailure()
        .recoverWithUni(
            failure ->
                server
                    .control()
                    .probe()
                    .invoke(() -> warnSkipped(table, failure))
                    .chain(() -> Uni.createFrom().<SourceTable>nullItem()));
  }

  private void warnSkipped(Listed table, Throwable reason) {
    if (reported.add(table.toString())) {
      LOG.warnf("Source '%s' skips %s. %s", selection.source(), table, reason.getMessage());
    }
  }

  private Uni<SourceTable> readable(Listed table, Map<List<String>, List<SourceColumn>> all) {
    List<SourceColumn> columns = all.get(List.of(table.database(), table.name()));
    if (columns == null || table.engine().matches(STREAMS)) {
      String reason =
          columns == null ? "shows no columns" : "has the engine " + table.engine() + ", a stream";
      return Uni.createFrom()
          .failure(new QueryException(Code.SOURCE_FAILED, "Table " + table + " " + reason));
    }
    Uni<SourceTable> plain = probed(table, columns, false);
    return selection.merged()
        ? probed(table, columns, true)
            // An engine that keeps no old versions has no FINAL.
            .onFailure(failure -> Errors.is(failure, Errors.ILLEGAL_FINAL))
            .recoverWithUni(plain)
        : plain;
  }

  private Uni<SourceTable> probed(Listed listed, List<SourceColumn> columns, boolean merged) {
    List<String> path =
        selection.table() == null
            ? List.of(selection.source(), listed.database(), listed.name())
            : List.of(selection.source());
    NamedTable table =
        new NamedTable(
            path,
            List.copyOf(columns),
            listed.rows(),
            server,
            listed.database(),
            listed.name(),
            merged);
    // A user who may read only some columns sees only those in system.columns.
    String first = Literals.identifier(columns.getFirst().name());
    return server
        .rows("SELECT ignore(" + first + ") FROM " + table.reference("t") + " LIMIT 0")
        .replaceWith(table);
  }

  private QueryException missing() {
    String where =
        selection.databases().isEmpty()
            ? "the user's default database"
            : "database '" + selection.databases().getFirst() + "'";
    return new QueryException(
        Code.SOURCE_FAILED,
        "ClickHouse has no table '%s' in %s, or the user may not see it"
            .formatted(selection.table(), where));
  }
}
