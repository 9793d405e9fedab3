package dev.tributary.source.parquet;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.source.files.InMemory;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.Sieve;
import dev.tributary.testing.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads bytes that may or may not be a Parquet file, in little memory. */
final class AnyFile {
  private static final long MEMORY_BYTES = 16 << 20;

  /** A few bytes of runs can stand for any number of rows. */
  private static final int MAX_BATCHES = 20;

  private static final int MAX_BOXED_BYTES = 1 << 16;

  private AnyFile() {}

  /**
   * Touches each value, so that Buffer's assertions see an offset that leads outside.
   *
   * @return the rows of the first batches
   * @throws QueryException if the file is refused, which is the only failure that may occur
   */
  static List<List<Object>> read(byte[] content) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (Memory memory = new Memory(MEMORY_BYTES, MEMORY_BYTES, Runnable::run);
        Scope scope = memory.open("any")) {
      ParquetFile file = new ParquetFile.Opener().open(InMemory.file(content));
      List<Wanted> wanted = Wanted.byName(file.columns(), Node.fields(file.columns()));
      for (int i = 0; i < wanted.size(); i++) {
        Expr column = new Expr.Ref(i, wanted.get(i).type());
        file.parts(wanted, new Sieve(Expr.predicate("<", column, column)), _ -> {});
      }
      int batches = 0;
      for (Part.Rows part : file.parts(wanted, Sieve.ALL, _ -> {})) {
        try (Arena state = scope.arena();
            Arena scratch = scope.arena()) {
          Part.Cursor cursor = part.open(state);
          for (Batch batch;
              batches++ < MAX_BATCHES && (batch = cursor.next(scratch)) != null;
              scratch.close()) {
            rows.addAll(
                scratch.adopt(batch).bytes() > MAX_BOXED_BYTES ? List.of() : Rows.of(batch));
          }
        }
      }
    }
    return rows;
  }
}
