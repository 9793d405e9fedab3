package dev.tributary.source.relational;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Multi;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * A statement. In the same round trip, the server first describes every column that it reads: the
 * statement is exact only for the types for which it was written.
 *
 * @param width the plan's columns, which may be none
 */
record RelationalQuery(
    Server server,
    RelationalDialect dialect,
    Statement statement,
    int width,
    Map<RelationalTable, Set<SourceColumn>> scanned)
    implements SourceQuery {

  @Override
  public String text() {
    return statement.text();
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    List<RelationalTable> tables = List.copyOf(scanned.keySet());
    StringBuilder sql = new StringBuilder();
    scanned.forEach(
        (table, columns) -> {
          List<String> names = columns.stream().map(SourceColumn::name).toList();
          sql.append(dialect.describe(table.schema(), table.name(), names)).append("; ");
        });
    Multi<Rows> rows =
        server.stream(sql.append(text()).toString())
            .filter(
                part -> {
                  received.accept(part.wireBytes());
                  if (part.result() < tables.size()) {
                    check(tables.get(part.result()), part.shapes());
                  }
                  return part.count() > 0;
                });
    List<Field> fields = statement.fields().subList(0, width);
    return scope.pipe(rows, _ -> new Decoder(server.product(), fields));
  }

  private void check(RelationalTable table, List<Shape> shapes) {
    Iterator<Shape> now = shapes.iterator();
    for (SourceColumn column : scanned.getOrDefault(table, Set.of())) {
      if (!Storage.of(column).signature().equals(now.next().signature())) {
        throw new QueryException(
            Code.SCHEMA_CHANGED,
            "The column '%s' of '%s' has changed its type"
                .formatted(column.name(), String.join(".", table.path())));
      }
    }
  }
}
