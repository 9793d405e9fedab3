package dev.tributary.source.parquet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.Sieve;
import dev.tributary.source.files.StoredFile;
import dev.tributary.source.files.Widening;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * One Parquet file whose footer has been read. It is safe on any thread. Whatever is wrong with the
 * file is a {@link QueryException} that names it.
 */
public final class ParquetFile {
  /** About how many times its size in the file a footer takes on the heap. */
  private static final int FOOTER_GROWTH = 8;

  private static final int FOOTERS_HEAP_SHARE = 16;

  private final StoredFile file;
  private final Footer footer;
  private final Zones zones;

  private ParquetFile(StoredFile file, Footer footer, Zones zones) {
    this.zones = zones;
    this.file = file;
    this.footer = footer;
  }

  /** Opens files, and remembers the footers and the {@link Zones} of those that were used last. */
  public static final class Opener {
    private final Zones zones = new Zones();
    private final Cache<Object, Footer> footers =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(Runtime.getRuntime().maxMemory() / FOOTERS_HEAP_SHARE / FOOTER_GROWTH)
            .<Object, Footer>weigher((_, footer) -> footer.bytes())
            .build();

    /** It blocks. */
    public ParquetFile open(StoredFile file) throws IOException {
      Footer footer = footers.getIfPresent(file.key());
      if (footer == null) {
        try {
          footer = Footer.read(file);
        } catch (Unreadable e) {
          throw fault(file, e);
        }
        if (file.isSettled()) {
          footers.put(file.key(), footer);
        }
      }
      return new ParquetFile(file, footer, zones);
    }
  }

  public List<Node> columns() {
    return footer.columns();
  }

  public long rows() {
    return footer.rows();
  }

  /**
   * A part for each row group that may pass the sieve. It leaves out the rows that fail an exact
   * test, and some of the others that do not pass.
   *
   * @param sieve its condition numbers the columns as they are wanted
   * @param received told of the bytes as they are read
   */
  public List<Part.Rows> parts(List<Wanted> wanted, Sieve sieve, LongConsumer received) {
    return parts(wanted, sieve, new RoaringBitmap(), received);
  }

  /** The same without the deleted rows, which are numbered from the file's first. */
  public List<Part.Rows> parts(
      List<Wanted> wanted, Sieve sieve, RoaringBitmap deleted, LongConsumer received) {
    wanted.forEach(this::check);
    return sieve
        .select(
            footer.groups(),
            (group, column) -> ChunkBounds.of(wanted.get(column), group, footer.writer()))
        .stream()
        .<Part.Rows>map(group -> state -> open(group, wanted, sieve, deleted, received, state))
        .toList();
  }

  private Part.Cursor open(
      Footer.Group group,
      List<Wanted> wanted,
      Sieve sieve,
      RoaringBitmap deleted,
      LongConsumer received,
      Arena state)
      throws IOException {
    GroupBounds bounds = new GroupBounds(file, group, footer.writer(), wanted, sieve, zones);
    return bounds.next(0) == group.rows()
        ? _ -> null
        : cursor(new GroupReader(file, bounds, wanted, sieve, deleted, received, state));
  }

  /** Reads every row on this thread, which blocks. A batch is valid only during its call. */
  public void forEach(
      List<Wanted> wanted, Scope scope, LongConsumer received, Consumer<Batch> action)
      throws IOException {
    for (Part.Rows part : parts(wanted, Sieve.ALL, received)) {
      try {
        scope.guarded(() -> drain(part, scope, action));
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  private static boolean drain(Part.Rows part, Scope scope, Consumer<Batch> action) {
    try (Arena state = scope.arena();
        Arena scratch = scope.arena()) {
      Part.Cursor cursor = part.open(state);
      for (Batch batch; (batch = cursor.next(scratch)) != null; scratch.close()) {
        action.accept(scratch.adopt(batch));
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Part.Cursor cursor(GroupReader reader) {
    return scratch -> {
      try {
        return reader.next(scratch);
      } catch (Unreadable e) {
        throw fault(file, e);
      }
    };
  }

  private void check(Wanted wanted) {
    if (wanted instanceof Wanted.Stored(Node node, Type type, List<Wanted> children)) {
      boolean fits =
          node.type().isNested()
              ? node.type().kind() == type.kind() && children.size() == type.children().size()
              : node.type().equals(Type.NULL) || new Widening(node.type(), type).isPossible();
      if (!fits) {
        throw file.fault("column '%s' is %s, not %s".formatted(node.name(), node.type(), type));
      }
      children.forEach(this::check);
    }
  }

  private static QueryException fault(StoredFile file, Unreadable cause) {
    return file.fault(String.valueOf(cause.getMessage()));
  }
}
