package dev.tributary.source.relational;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the schemas of one source's tables. */
final class Catalog {
  private static final System.Logger LOG = System.getLogger(Catalog.class.getName());
  private static final int TABLES_PER_REQUEST = 100;

  /** For a view, or a table without statistics: too many to be fetched ahead on a guess. */
  private static final long UNKNOWN_ROWS = 1_000_000;

  /** Each costs a second. Past so many, a group that has a locked table is left as it was. */
  private static final int LOCKS_WAITED_FOR = 5;

  private final Server server;
  private final Selection selection;
  private final Set<List<String>> reported = ConcurrentHashMap.newKeySet();

  /** The last answer by schema and name, which stands in for a table that is locked. */
  private volatile @Nullable Map<List<String>, SourceTable> known;

  /** A table of the listing. Each of its columns starts with its name. */
  private record Listed(String schema, String name, long rows, List<List<String>> columns) {}

  Catalog(Server server, Selection selection) {
    this.server = server;
    this.selection = selection;
  }

  Uni<List<SourceTable>> tables() {
    return server
        .ask(server.product().listing(selection))
        .onFailure(this::isLocked)
        .transform(
            _ -> new QueryException(Code.SOURCE_UNAVAILABLE, server + " has a lock on its catalog"))
        .chain(
            parts ->
                describeAll(
                    Lists.partition(chosen(listed(parts)), TABLES_PER_REQUEST),
                    new AtomicInteger()))
        .invoke(tables -> known = Maps.uniqueIndex(tables, Catalog::key));
  }

  private static List<String> key(SourceTable table) {
    RelationalTable own = (RelationalTable) table;
    return List.of(own.schema(), own.name());
  }

  private static List<Listed> listed(List<Rows> parts) {
    Map<List<String>, List<List<String>>> columns = new HashMap<>();
    for (List<String> row : Rows.texts(parts, 1)) {
      columns
          .computeIfAbsent(row.subList(0, 2), _ -> new ArrayList<>())
          .add(row.subList(2, row.size()));
    }
    List<Listed> tables = new ArrayList<>();
    for (List<String> row : Rows.texts(parts, 0)) {
      List<List<String>> own = columns.get(row.subList(0, 2));
      long rows = row.get(2).isEmpty() ? UNKNOWN_ROWS : (long) Double.parseDouble(row.get(2));
      if (own != null) {
        tables.add(new Listed(row.get(0), row.get(1), Math.max(1, rows), own));
      }
    }
    return tables;
  }

  private List<Listed> chosen(List<Listed> tables) {
    String name = selection.table();
    if (name == null) {
      return tables;
    }
    // MySQL's listing can ignore case.
    List<Listed> found =
        tables.size() == 1 ? tables : tables.stream().filter(t -> t.name.equals(name)).toList();
    if (found.size() != 1) {
      throw new QueryException(
          Code.SOURCE_FAILED,
          "%s has no table '%s' in '%s' that the user may read"
              .formatted(server, name, selection.schemas().getFirst()));
    }
    return found;
  }

  private Uni<List<SourceTable>> describeAll(List<List<Listed>> groups, AtomicInteger locks) {
    return Multi.createFrom()
        .iterable(groups)
        .onItem()
        .transformToUniAndConcatenate(group -> describe(group, locks))
        .collect()
        .in(ArrayList::new, List::addAll);
  }

  /** The types come from an empty result, which is also what each request checks them against. */
  private Uni<List<SourceTable>> describe(List<Listed> group, AtomicInteger locks) {
    RelationalDialect dialect = server.product().dialect(List.of());
    StringJoiner sql = new StringJoiner("; ");
    for (Listed table : group) {
      List<String> names = table.columns.stream().map(List::getFirst).toList();
      sql.add(dialect.describe(table.schema, table.name, names));
    }
    return server
        .ask(sql.toString())
        .map(parts -> parts.stream().map(p -> table(group.get(p.result()), p.shapes())).toList())
        .onFailure(failure -> isLocked(failure) || concernsOneTable(failure))
        .recoverWithUni(
            failure -> {
              if (isLocked(failure)
                  && (locks.incrementAndGet() > LOCKS_WAITED_FOR || group.size() == 1)) {
                return Uni.createFrom().item(() -> asBefore(group));
              }
              return group.size() > 1
                  ? describeAll(Lists.partition(group, Math.ceilDiv(group.size(), 10)), locks)
                  : skip(group.getFirst(), failure);
            });
  }

  private boolean isLocked(Throwable failure) {
    return ServerError.matches(failure, server.product()::isLocked);
  }

  /**
   * An old description is safe, since each request checks it. Leaving a table out of the first
   * answer would have its pipelines refused for something that passes.
   */
  private List<SourceTable> asBefore(List<Listed> group) {
    Map<List<String>, SourceTable> before = known;
    if (before == null) {
      String names = group.stream().map(t -> t.schema + "." + t.name).collect(joining(" or "));
      throw new QueryException(Code.SOURCE_UNAVAILABLE, server + " has a lock on " + names);
    }
    return group.stream()
        .map(table -> before.get(List.of(table.schema, table.name)))
        .filter(Objects::nonNull)
        .toList();
  }

  private boolean concernsOneTable(Throwable failure) {
    return selection.table() == null
        && failure instanceof QueryException query
        && query.code() != Code.SOURCE_UNAVAILABLE;
  }

  private Uni<List<SourceTable>> skip(Listed table, Throwable failure) {
    if (reported.add(List.of(table.schema, table.name))) {
      LOG.log(
          WARNING,
          () ->
              "Source '%s' leaves out %s.%s: %s"
                  .formatted(selection.source(), table.schema, table.name, failure.getMessage()));
    }
    return Uni.createFrom().item(List.of());
  }

  private SourceTable table(Listed table, List<Shape> shapes) {
    List<SourceColumn> columns =
        IntStream.range(0, shapes.size())
            .mapToObj(i -> server.product().column(table.columns.get(i), shapes.get(i), selection))
            .toList();
    List<String> path =
        selection.table() == null
            ? List.of(selection.source(), table.schema, table.name)
            : List.of(selection.source());
    return new RelationalTable(path, table.schema, table.name, columns, table.rows, server);
  }
}
