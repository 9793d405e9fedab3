package dev.tributary.source.csv;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A read of some of a file's columns.
 *
 * @param planned all of the table's columns, as they were when the query was planned
 */
record CsvScan(CsvSource source, List<SourceColumn> planned, List<Integer> wanted)
    implements SourceQuery {
  @Override
  public String text() {
    return wanted.stream()
        .map(column -> planned.get(column).name())
        .collect(Collectors.joining(", ", "read " + source.name() + " (", ")"));
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    Multi<Chunk> chunks = Multi.createFrom().deferred(() -> new Cursor().chunks());
    return scope.pipe(chunks, _ -> new Copy(received));
  }

  private void check(Snapshot snapshot) {
    if (!CsvSource.columns(snapshot).equals(planned)) {
      throw new QueryException(
          Code.SCHEMA_CHANGED,
          "Source '" + source.name() + "': the file's columns or their types have changed");
    }
    for (int column : wanted) {
      String doubt = snapshot.columns().get(column).doubt();
      if (doubt != null) {
        throw new QueryException(Code.SOURCE_FAILED, doubt);
      }
    }
  }

  /** One subscription's hold on the file. No thread waits while nothing is demanded. */
  private final class Cursor {
    private volatile CsvFile.@Nullable Streamed held;
    private volatile boolean ended;

    Multi<Chunk> chunks() {
      return source
          .blocking(this::open)
          .onItem()
          .transformToMulti(chunks -> chunks)
          .onTermination()
          .invoke(this::end);
    }

    private Multi<Chunk> open() throws IOException {
      return switch (source.file().open()) {
        case CsvFile.Decoded decoded -> {
          check(decoded.snapshot());
          yield Multi.createFrom().iterable(decoded.chunks());
        }
        case CsvFile.Streamed streamed -> {
          held = streamed;
          if (ended) {
            streamed.close();
          }
          check(streamed.snapshot());
          ChunkReader reader = streamed.snapshot().read(streamed.file(), wanted);
          yield Multi.createBy()
              .repeating()
              .uni(() -> source.blocking(() -> Optional.ofNullable(reader.next())))
              .until(Optional::isEmpty)
              .map(Optional::orElseThrow);
        }
      };
    }

    private void end() {
      ended = true;
      CsvFile.Streamed streamed = held;
      if (streamed != null) {
        source
            .vertx()
            .executeBlocking(
                () -> {
                  streamed.close();
                  return null;
                },
                false);
      }
    }
  }

  /** Copies each chunk into the query's memory. */
  private final class Copy implements Stage<Chunk, Batch> {
    private final LongConsumer received;
    private @Nullable Chunk pending;

    Copy(LongConsumer received) {
      this.received = received;
    }

    @Override
    public void add(Chunk chunk, Arena scratch) {
      received.accept(chunk.bytes());
      pending = chunk;
    }

    @Override
    public @Nullable Batch next(Arena scratch) {
      Chunk chunk = pending;
      pending = null;
      return chunk == null ? null : chunk.toBatch(wanted, scratch);
    }
  }
}
