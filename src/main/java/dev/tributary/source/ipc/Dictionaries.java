package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.IpcDecoder.corrupt;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One stream's dictionaries. Columns that use them are expanded to their values. */
final class Dictionaries implements AutoCloseable {
  private final Scope scope;
  private final Map<Long, Dictionary> byId = new HashMap<>();

  private static final class Dictionary {
    final ColumnReader reader;
    final Arena memory;
    @Nullable Column values;

    Dictionary(ColumnReader reader, Arena memory) {
      this.reader = reader;
      this.memory = memory;
    }
  }

  Dictionaries(Scope scope) {
    this.scope = scope;
  }

  /** A reader that looks the BIGINT {@code indexes} up in the dictionary {@code id}. */
  ColumnReader declare(long id, ColumnReader indexes, ColumnReader values, Type type) {
    Dictionary dictionary = new Dictionary(values, scope.arena());
    if (byId.putIfAbsent(id, dictionary) != null) {
      throw corrupt("columns that share a dictionary are not supported");
    }
    return body -> {
      Column entries = dictionary.values;
      return expand(
          indexes.read(body),
          entries == null ? new ColumnBuilder(type, 0, body.arena()).build() : entries,
          body.arena());
    };
  }

  void update(long id, boolean delta, Body body) {
    Dictionary dictionary = byId.get(id);
    if (dictionary == null) {
      throw corrupt("a dictionary that no column uses");
    }
    Column values = dictionary.reader.read(body);
    Column before = dictionary.values;
    if (delta && before != null) {
      values =
          new ColumnBuilder(values.type(), before.length() + values.length(), body.arena())
              .appendRange(before, 0, before.length())
              .appendRange(values, 0, values.length())
              .build();
    }
    dictionary.memory.close();
    dictionary.values = dictionary.memory.hold(values);
  }

  private static Column expand(Column indexes, Column values, Arena arena) {
    int[] rows = new int[indexes.length()];
    for (int i = 0; i < rows.length; i++) {
      long index = indexes.values().getLong(i);
      if (indexes.isNull(i)) {
        rows[i] = -1;
      } else if (index >= 0 && index < values.length()) {
        rows[i] = (int) index;
      } else {
        throw corrupt("an index outside its dictionary");
      }
    }
    return values.take(rows, rows.length, arena);
  }

  @Override
  public void close() {
    byId.values().forEach(dictionary -> dictionary.memory.close());
  }
}
