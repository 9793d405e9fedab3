package dev.tributary.source.cassandra;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns each page into a batch, and applies the offset and the limit across all of them. */
final class PageStage implements Stage<Backend.Page, Batch> {
  private static final int LIGHT_BYTES = 64 << 10;

  private final List<Type> types;
  private final List<Integer> cells;
  private List<@Nullable Object[]> rows = List.of();
  private long toSkip;
  private long wanted;

  /** {@code cells} has each output's position in a page's rows. */
  PageStage(List<Type> types, List<Integer> cells, long offset, long limit) {
    this.types = types;
    this.cells = cells;
    this.toSkip = offset;
    this.wanted = limit;
  }

  @Override
  public boolean isHeavy(Backend.Page page) {
    return page.bytes() > LIGHT_BYTES;
  }

  @Override
  public void add(Backend.Page page, Arena scratch) {
    int skipped = (int) Math.min(toSkip, page.rows().size());
    int kept = (int) Math.min(wanted, page.rows().size() - skipped);
    toSkip -= skipped;
    wanted -= kept;
    rows = page.rows().subList(skipped, skipped + kept);
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (rows.isEmpty()) {
      return null;
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      ColumnBuilder column = new ColumnBuilder(types.get(i), rows.size(), scratch);
      int cell = cells.get(i);
      rows.forEach(row -> column.append(row[cell]));
      columns.add(column.build());
    }
    Batch batch = new Batch(columns, rows.size());
    rows = List.of();
    return batch;
  }

  @Override
  public boolean satisfied() {
    return wanted == 0;
  }
}
