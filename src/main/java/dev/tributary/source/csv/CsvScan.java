package dev.tributary.source.csv;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.source.files.Bounds;
import dev.tributary.source.files.FileScan;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.Partitions;
import dev.tributary.source.files.Repeated;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.storage.Quietly;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One file's share of a scan. */
record CsvScan(FileScan scan, List<Field> fields, CsvTable.File file, SourceFiles source) {
  /** Opens the file. */
  interface Opening {
    OpenFile open() throws IOException;
  }

  private interface Chunks {
    @Nullable Chunk next() throws IOException;
  }

  /** Whether the file's directories let any of its rows satisfy the conditions. */
  boolean isNeeded() {
    return scan.sieve().mayMatch(i -> place(i) < 0 ? Bounds.of(outside(i)) : Bounds.UNKNOWN);
  }

  void requireNoDoubt() {
    for (int place : stored()) {
      String doubt = file.decoding().columns().get(place).doubt();
      if (doubt != null) {
        throw new QueryException(QueryException.Code.SOURCE_FAILED, doubt);
      }
    }
  }

  private int place(int wanted) {
    return file.places().get(scan.plan().columns().get(wanted));
  }

  private List<Integer> stored() {
    return scan.plan().columns().stream()
        .map(file.places()::get)
        .filter(place -> place >= 0)
        .toList();
  }

  private @Nullable Object outside(int wanted) {
    int column = scan.plan().columns().get(wanted);
    return Partitions.value(file.texts().get(column), fields.get(column), file.listed(), source);
  }

  Part.Rows of(List<Chunk> decoded) {
    return state -> {
      Iterator<Chunk> chunks = decoded.iterator();
      return new Cursor(() -> chunks.hasNext() ? chunks.next() : null, List.of(), state);
    };
  }

  Part.Rows streamed(Opening opening) {
    return state -> {
      List<Closeable> held = new ArrayList<>();
      try {
        OpenFile open = opening.open();
        held.add(open);
        Text text = file.decoding().snapshot().text(open);
        held.add(text);
        return new Cursor(file.decoding().read(text, stored())::next, held, state);
      } catch (IOException | RuntimeException e) {
        held.forEach(Quietly::close);
        throw e;
      }
    };
  }

  /** Copies each chunk into the query's memory. */
  private final class Cursor implements Part.Cursor {
    private final Chunks chunks;
    private final List<Closeable> held;
    private final Map<Integer, Repeated> constants = new HashMap<>();

    Cursor(Chunks chunks, List<Closeable> held, Arena state) {
      this.chunks = chunks;
      this.held = held;
      for (int i = 0; i < scan.plan().columns().size(); i++) {
        if (place(i) < 0) {
          constants.put(i, new Repeated(outside(i), scan.columns().get(i).type(), state));
        }
      }
    }

    @Override
    public @Nullable Batch next(Arena scratch) throws IOException {
      Chunk chunk = chunks.next();
      if (chunk == null) {
        return null;
      }
      scan.received().accept(chunk.bytes());
      List<Column> columns = new ArrayList<>();
      for (int i = 0; i < scan.plan().columns().size(); i++) {
        Repeated constant = constants.get(i);
        columns.add(
            constant == null ? chunk.column(place(i), scratch) : constant.take(chunk.rows()));
      }
      return new Batch(columns, chunk.rows());
    }

    @Override
    public void close() {
      held.forEach(Quietly::close);
    }
  }
}
