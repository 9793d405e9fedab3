package dev.tributary.exec.spill;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.MapStage;
import dev.tributary.exec.rows.RowStore;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Batches on disk, which are written once and then read in order any number of times. Many runs
 * share a file, and last as long as it does. Writing and reading belong on a worker.
 */
public final class Run {
  private record Block(SpillFile file, long start, long bytes, int rows) {}

  private final List<Type> types;
  private final List<Block> blocks = new ArrayList<>();
  private long rows;

  public Run(List<Type> types) {
    this.types = types;
  }

  public List<Type> types() {
    return types;
  }

  public long rows() {
    return rows;
  }

  /** Appends a batch, which stays the caller's. */
  public void write(Batch batch, SpillFile file, Scope scope) {
    if (batch.rows() > 0) {
      try (Arena arena = scope.arena()) {
        Buffer block = Blocks.pack(batch.columns(), arena);
        add(new Block(file, file.append(block), block.size(), batch.rows()));
      }
    }
  }

  /** A stream that appends all of another one, and gives no rows. */
  public Multi<Batch> fill(Multi<Batch> input, SpillFile file, Scope scope) {
    return scope.pipe(
        input,
        _ ->
            new MapStage() {
              @Override
              protected @Nullable Batch map(Batch batch, Arena scratch) {
                write(batch, file, scope);
                return null;
              }

              @Override
              public boolean needsWorker() {
                return true;
              }
            });
  }

  /** The rows of some runs of the same types, one after another. */
  public static Run concat(List<Run> runs) {
    Run all = new Run(runs.getFirst().types);
    runs.forEach(run -> run.blocks.forEach(all::add));
    return all;
  }

  /** Cuts the run into pieces, of which a stage can hold any one in {@code room} bytes. */
  public List<Run> cut(long room, Footprint footprint) {
    List<Run> pieces = new ArrayList<>();
    long peak = 0;
    for (Block block : blocks) {
      long more = footprint.peak(block.bytes(), block.rows());
      if (pieces.isEmpty() || peak + more > room) {
        pieces.add(new Run(types));
        peak = 0;
      }
      peak += more;
      pieces.getLast().add(block);
    }
    return pieces;
  }

  public Multi<Batch> read(Scope scope) {
    return rows == 0
        ? Multi.createFrom().empty()
        : scope.pipe(Multi.createFrom().<Batch>empty(), _ -> reader());
  }

  public DiskSource reader() {
    return new DiskSource() {
      private int next;

      @Override
      public @Nullable Batch next(Arena scratch) {
        int from = next;
        next = batchEnd(from, scratch.scope());
        return from == next ? null : read(blocks.subList(from, next), scratch.scope());
      }
    };
  }

  private void add(Block block) {
    blocks.add(block);
    rows += block.rows();
  }

  /** Partitioning leaves small blocks, which are read back together. */
  private int batchEnd(int from, Scope scope) {
    long count = 0;
    long bytes = 0;
    for (int end = from; end < blocks.size(); end++) {
      count += blocks.get(end).rows();
      bytes += blocks.get(end).bytes();
      if (end > from && (count > Batch.TARGET_ROWS || bytes > scope.batchBytes())) {
        return end;
      }
    }
    return blocks.size();
  }

  private Batch read(List<Block> some, Scope scope) {
    try (Arena arena = scope.arena()) {
      if (some.size() == 1) {
        return new Batch(load(some.getFirst(), arena), some.getFirst().rows());
      }
      RowStore store = new RowStore(types, some.stream().mapToInt(Block::rows).sum(), arena);
      for (Block block : some) {
        try (Arena loaded = scope.arena()) {
          store.append(load(block, loaded), block.rows());
        }
      }
      return new Batch(store.columns(), store.rows());
    }
  }

  private List<Column> load(Block block, Arena arena) {
    Buffer bytes = arena.allocate(block.bytes());
    block.file().read(block.start(), bytes);
    return Blocks.unpack(types, bytes);
  }
}
