package dev.tributary.source.cassandra;

import dev.tributary.batch.QueryException;
import dev.tributary.source.Output;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row whose values fit their columns.
 *
 * @param given the columns to write
 * @param key equal for rows that may be the same stored row
 */
@SuppressWarnings("ArrayRecordComponent")
record Insert(Layout layout, @Nullable Object[] values, BitSet given, List<Object> key, long bytes)
    implements Output.Row {
  /** Cassandra's own default limit on a mutation. */
  private static final int MAX_BYTES = 16 << 20;

  static Output.Row of(Layout layout, @Nullable Object[] values, BitSet given) {
    List<Object> key = new ArrayList<>(layout.keySize());
    long bytes = 0;
    for (int i = 0; i < values.length; i++) {
      Member column = layout.columns().get(i);
      Object value = values[i];
      if (value == null) {
        if (i < layout.keySize()) {
          return refusal(column, "is a key, and has no value");
        }
        continue;
      }
      try {
        value = column.type().fit(value);
      } catch (QueryException misfit) {
        return refusal(column, misfit.getMessage());
      }
      values[i] = value;
      bytes += column.field().length() + CqlType.bytes(value);
      // A set is one key in any order. Leaving it out only makes more rows wait for each other.
      if (i < layout.keySize() && !column.type().sql().isNested()) {
        key.add(value instanceof byte[] blob ? ByteBuffer.wrap(blob) : value);
      }
    }
    return bytes > MAX_BYTES
        ? new Output.Failure(Output.Blame.ROW, "The row is larger than 16 MiB")
        : new Insert(layout, values, given, key, bytes);
  }

  private static Output.Failure refusal(Member column, String what) {
    return new Output.Failure(Output.Blame.ROW, "'" + column.name() + "' " + what);
  }
}
