package dev.tributary.source.parquet;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose values have not been copied into their places yet, so that those of rows which a
 * condition drops never are.
 *
 * @param values a dictionary, or the rows' values in their order
 * @param places for each row its place among the values, or -1 for NULL; absent if that is its own.
 *     The array may be used again for the next read of any column.
 * @param hasNulls whether any place is -1
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Lazy(
    Column values,
    @Nullable Dictionary dictionary,
    int @Nullable [] places,
    boolean hasNulls,
    int rows) {
  static Lazy of(Column values) {
    return new Lazy(values, null, null, false, values.length());
  }

  /** The rows of several pages. They stay coded if all are, since a chunk has one dictionary. */
  static Lazy concat(List<Lazy> pieces, Type type, Arena arena) {
    int rows = pieces.stream().mapToInt(Lazy::rows).sum();
    if (pieces.isEmpty() || pieces.stream().anyMatch(piece -> piece.dictionary == null)) {
      ColumnBuilder all = new ColumnBuilder(type, rows, arena);
      pieces.forEach(piece -> all.appendRange(piece.all(arena), 0, piece.rows));
      return of(all.build());
    }
    int[] places = new int[rows];
    int at = 0;
    for (Lazy piece : pieces) {
      System.arraycopy(requireNonNull(piece.places), 0, places, at, piece.rows);
      at += piece.rows;
    }
    Lazy first = pieces.getFirst();
    return new Lazy(
        first.values, first.dictionary, places, pieces.stream().anyMatch(Lazy::hasNulls), rows);
  }

  /** The same rows, valid as long as the arena. */
  Lazy kept() {
    return places == null
        ? this
        : new Lazy(values, dictionary, Arrays.copyOf(places, rows), hasNulls, rows);
  }

  Column all(Arena arena) {
    if (places == null) {
      return values;
    }
    return dictionary == null && values.type().layout() == Type.Layout.BYTES
        ? spreadBytes(places, arena)
        : gather(places, rows, arena);
  }

  /** The rows at the first {@code count} picks, which rise. */
  Column take(int[] picks, int count, int[] scratch, Arena arena) {
    if (count == rows) {
      return all(arena);
    }
    if (places == null) {
      return Dictionary.gather(values, picks, count, false, arena);
    }
    for (int i = 0; i < count; i++) {
      scratch[i] = places[picks[i]];
    }
    return gather(scratch, count, arena);
  }

  private Column gather(int[] from, int count, Arena arena) {
    return dictionary == null
        ? Dictionary.gather(values, from, count, hasNulls, arena)
        : dictionary.gather(from, count, hasNulls, arena);
  }

  /** A NULL has no bytes, so those of the values stay where they are. */
  private Column spreadBytes(int[] from, Arena arena) {
    Buffer offsets = arena.allocate((rows + 1L) * 4);
    int seen = 0;
    offsets.setInt(0, values.offset(0));
    for (int i = 0; i < rows; i++) {
      seen += ~from[i] >>> 31;
      offsets.setInt(i + 1, values.offset(seen));
    }
    return Column.bytes(
        values.type(), rows, Dictionary.validity(from, rows, arena), offsets, values.data());
  }
}
