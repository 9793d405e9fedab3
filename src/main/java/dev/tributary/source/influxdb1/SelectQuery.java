package dev.tributary.source.influxdb1;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.util.function.LongConsumer;

/**
 * Reads a selection. It asks for the fields first, so that a point with only a new one is a row.
 */
record SelectQuery(Selection selection) implements SourceQuery {
  @Override
  public String text() {
    return new Select(selection, selection.table().storedTypes()).text();
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    Measurement measurement = selection.table().connector();
    return measurement
        .fields()
        .map(fields -> new Select(selection, fields))
        .onItem()
        .transformToMulti(
            select ->
                select.isEmpty()
                    ? Multi.createFrom().empty()
                    : scope.pipe(
                        measurement
                            .client()
                            .select(select.text())
                            .invoke(chunk -> received.accept(chunk.length())),
                        arena -> new RowDecoder(selection.outputs(), select.cells(), arena)));
  }
}
