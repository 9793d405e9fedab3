package dev.tributary.source.relational;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.TryInParts;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/**
 * A plan's statement. The server first describes every column that it reads, with no round trip of
 * its own unless a cursor follows: the statement is exact only for the types for which it was
 * written.
 */
record RelationalQuery(
    Server server,
    RelationalDialect dialect,
    Statement statement,
    Plan plan,
    Map<RelationalTable, Set<SourceColumn>> scanned)
    implements SourceQuery {

  @Override
  public String text() {
    return Floats.mayFailLate(plan) ? dialect.computedFirst(statement.text()) : statement.text();
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    AtomicBoolean started = new AtomicBoolean();
    Multi<Rows> rows = rows(usesCursor(), received, started);
    Multi<Rows> recovered =
        rows.onFailure(f -> !started.get() && ServerError.matches(f, cursors()::isRefusal))
            .recoverWithMulti(_ -> rows(false, received, started))
            .onFailure(f -> !started.get() && isOutOfRange(f) && Floats.mayFail(plan))
            .transform(f -> new TryInParts((ServerError) f, Floats.keptLocal(plan, server)));
    // A plan may have no columns, and a statement may not.
    List<Field> fields = statement.fields().subList(0, plan.width());
    return scope.pipe(recovered, _ -> new Decoder(server.product(), fields));
  }

  private Cursors cursors() {
    return server.product().cursors();
  }

  private boolean usesCursor() {
    CursorUse use = server.cursorUse();
    return use.suits(plan, cursors())
        || (use != CursorUse.NEVER && cursors().materialise() && Floats.mayFailLate(plan));
  }

  private static boolean isOutOfRange(Throwable failure) {
    return failure instanceof ServerError error && error.code() == Code.INVALID_VALUE;
  }

  /** The parts that have rows. It sets {@code started} at the first. */
  private Multi<Rows> rows(boolean cursor, LongConsumer received, AtomicBoolean started) {
    List<RelationalTable> tables = List.copyOf(scanned.keySet());
    List<String> checks = new ArrayList<>();
    scanned.forEach(
        (table, columns) -> {
          List<String> names = columns.stream().map(SourceColumn::name).toList();
          checks.add(dialect.describe(table.schema(), table.name(), names));
        });
    Multi<Rows> parts =
        cursor
            ? server.fetch(checks, text())
            : server.stream(String.join("; ", Plans.concat(checks, List.of(text()))));
    return parts
        .filter(
            part -> {
              received.accept(part.wireBytes());
              if (part.result() < tables.size()) {
                check(tables.get(part.result()), part.shapes());
              }
              return part.count() > 0;
            })
        .invoke(() -> started.set(true));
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
