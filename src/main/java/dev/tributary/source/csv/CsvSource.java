package dev.tributary.source.csv;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;

/** One file as a source. All that touches the file runs on Vert.x's worker threads. */
record CsvSource(String name, CsvFile file, Vertx vertx) implements Source, Connector {
  private record Table(
      List<String> path, List<SourceColumn> columns, long estimatedRows, Connector connector)
      implements SourceTable {}

  @Override
  public Uni<List<SourceTable>> tables() {
    return blocking(
        () -> {
          try (CsvFile.View view = file.open()) {
            Snapshot snapshot = view.snapshot();
            return List.of(
                new Table(List.of(name), columns(snapshot), snapshot.estimatedRows(), this));
          }
        });
  }

  @Override
  public Uni<Void> probe() {
    return tables().replaceWithVoid();
  }

  @Override
  public Offer offer(Plan plan) {
    return plan instanceof Plan.Scan scan
        ? new CsvScan(this, ((SourceTable) scan.table()).columns(), scan.columns())
        : new Refusal("a CSV file computes nothing");
  }

  @Override
  public void close() {
    file.forget();
  }

  <T> Uni<T> blocking(Callable<T> work) {
    return Uni.createFrom()
        .<T>emitter(
            emitter ->
                vertx.executeBlocking(work, false).onComplete(emitter::complete, emitter::fail))
        .onFailure(IOException.class)
        .transform(file::unavailable);
  }

  static List<SourceColumn> columns(Snapshot snapshot) {
    return snapshot.columns().stream().map(c -> column(c.name(), c.reading().type())).toList();
  }

  private static SourceColumn column(String name, Type type) {
    String arrowType =
        switch (type.kind()) {
          case BOOLEAN -> "Boolean";
          case BIGINT -> "Int64";
          case DOUBLE -> "Float64";
          case DATE -> "Date32";
          case TIMESTAMP -> "Timestamp(Nanosecond, None)";
          default -> "Utf8";
        };
    return new SourceColumn(name, type, true, arrowType, type.toString());
  }
}
