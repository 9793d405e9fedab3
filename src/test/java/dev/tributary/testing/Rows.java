package dev.tributary.testing;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import dev.tributary.format.Encoder;
import io.netty.buffer.ByteBuf;
import io.smallrye.mutiny.Multi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts between batches and rows of values, boxed as {@link Type.Layout} says. */
public final class Rows {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private Rows() {}

  /** A row, which may hold NULLs. */
  public static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }

  /** Waits for the whole stream, closing each batch, and throws its failure if it has one. */
  public static List<List<@Nullable Object>> collect(Multi<Batch> batches, Scope scope) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    batches
        .invoke(
            batch -> {
              try (batch) {
                if (!scope.guard(() -> rows.addAll(of(batch)))) {
                  scope.check();
                }
              }
            })
        .onItem()
        .ignoreAsUni()
        .await()
        .atMost(PATIENCE);
    return rows;
  }

  public static List<List<@Nullable Object>> of(Batch batch) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int i = 0; i < batch.rows(); i++) {
      List<@Nullable Object> row = new ArrayList<>();
      for (Column column : batch.columns()) {
        row.add(column.get(i));
      }
      rows.add(row);
    }
    return rows;
  }

  /** Appends every row in one of the text formats, which need no scratch memory. */
  public static void encode(Encoder encoder, Batch batch, ByteBuf out) {
    for (int row = 0; row < batch.rows(); ) {
      row = encoder.write(batch, row, batch.rows(), out, null);
    }
  }

  /** A batch that the caller owns. */
  public static Batch batch(List<Type> types, List<List<@Nullable Object>> rows, Arena arena) {
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      ColumnBuilder builder = new ColumnBuilder(types.get(i), rows.size(), arena);
      for (List<@Nullable Object> row : rows) {
        builder.append(row.get(i));
      }
      columns.add(builder.build());
    }
    return new Batch(columns, rows.size());
  }

  /** The rows in batches of {@code batchSize}, each built on demand. */
  public static Multi<Batch> stream(
      List<Type> types, List<List<@Nullable Object>> rows, int batchSize, Scope scope) {
    return scope.pipe(
        Multi.createFrom().<Batch>empty(),
        state ->
            new Stage<Batch, Batch>() {
              private int sent;

              @Override
              public void add(Batch input, Arena scratch) {
                throw new AssertionError("there is no input");
              }

              @Override
              public @Nullable Batch next(Arena scratch) {
                int from = sent;
                sent += Math.min(batchSize, rows.size() - from);
                return from == sent ? null : batch(types, rows.subList(from, sent), scratch);
              }
            });
  }
}
