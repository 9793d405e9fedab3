package dev.tributary.source.files;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/** One value as a column of any length. The rows are made once, in the arena, and then shared. */
public final class Repeated {
  private final Column one;
  private final Arena state;
  private Column longest;

  public Repeated(@Nullable Object value, Type type, Arena state) {
    this.one = new ColumnBuilder(type, 1, state).append(value).build();
    this.state = state;
    this.longest = one;
  }

  public Column take(int rows) {
    if (rows > longest.length()) {
      int length = Math.max(rows, 2 * longest.length());
      longest = one.take(new int[length], length, state);
    }
    return longest.head(rows);
  }
}
