package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Repeated;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the wanted columns of one row group, a batch at a time. */
final class GroupReader {
  /** Gives one column, or one member, of the rows that the leaves have just read. */
  private interface Maker {
    /** Only a constant needs to be told how many rows it has. */
    Column make(int rows, Arena arena);
  }

  /** A chunk that is read, for the column of this name. */
  private static final class Stored {
    final String column;
    final LeafReader reader;
    @Nullable Column values;

    Stored(String column, LeafReader reader) {
      this.column = column;
      this.reader = reader;
    }
  }

  private final Footer.Group group;
  private final Ranges ranges;
  private final Arena state;
  private final LeafReader.Scratch scratch;
  private final List<Stored> leaves = new ArrayList<>();
  private final List<Maker> columns = new ArrayList<>();
  private long done;

  GroupReader(
      StoredFile file, Footer.Group group, List<Wanted> wanted, LongConsumer received, Arena state)
      throws IOException {
    this.group = group;
    this.state = state;
    List<Footer.Chunk> chunks =
        wanted.stream().flatMap(GroupReader::leaves).distinct().map(this::chunk).toList();
    this.ranges = new Ranges(file, chunks, received, state);
    long entries = chunks.stream().mapToLong(Footer.Chunk::entries).max().orElse(0);
    this.scratch = new LeafReader.Scratch((int) Math.min(entries, LeafReader.PIECE));
    for (Wanted column : wanted) {
      columns.add(maker(column, column instanceof Wanted.Stored it ? it.node() : null));
    }
  }

  private Footer.Chunk chunk(Node.Leaf leaf) {
    return group.chunks().get(leaf.index());
  }

  /** A group of which nothing stored is wanted still needs a leaf, to tell its rows. */
  private static Stream<Node.Leaf> leaves(Wanted wanted) {
    if (!(wanted instanceof Wanted.Stored stored)) {
      return Stream.of();
    }
    return readsChild(stored)
        ? stored.children().stream().flatMap(GroupReader::leaves)
        : Stream.of(stored.node().leaf);
  }

  private static boolean readsChild(Wanted.Stored stored) {
    return stored.children().stream().anyMatch(Wanted.Stored.class::isInstance);
  }

  private Maker maker(Wanted wanted, @Nullable Node column) {
    return switch (wanted) {
      case Wanted.Position _ -> this::positions;
      case Wanted.Constant constant -> {
        Repeated value = new Repeated(constant.value(), constant.type(), state);
        yield (rows, _) -> value.take(rows);
      }
      case Wanted.Stored stored when stored.node().type().isNested() ->
          nested(stored, requireNonNull(column));
      case Wanted.Stored stored -> {
        Stored leaf = open(stored.node().leaf, stored.type(), requireNonNull(column));
        yield (_, _) -> requireNonNull(leaf.values);
      }
    };
  }

  private Stored open(Node.Leaf leaf, Type type, Node column) {
    Footer.Chunk chunk = chunk(leaf);
    DataPages pages =
        new DataPages(new Pages(ranges, chunk, state), leaf, chunk.entries(), type, state);
    long perRow = Math.ceilDiv(chunk.entries(), group.rows());
    boolean nested = column.type().isNested();
    leaves.add(
        new Stored(
            column.name(), new LeafReader(pages, leaf.levels(), type, nested, perRow, scratch)));
    return leaves.getLast();
  }

  private Maker nested(Wanted.Stored wanted, Node column) {
    Node node = wanted.node();
    int first = leaves.size();
    if (!readsChild(wanted)) {
      open(node.leaf, node.leaf.meaning().type(), column);
    }
    List<Maker> children = wanted.children().stream().map(child -> maker(child, column)).toList();
    LeafReader guide = leaves.get(first).reader;
    Node.Levels element =
        node.type().layout() == Type.Layout.LIST ? node.children().getFirst().levels : null;
    return (_, arena) -> {
      Column outline = guide.outline(wanted.type(), node.levels, element, arena);
      int rows = element == null ? outline.length() : outline.offset(outline.length());
      return Column.nested(
          wanted.type(),
          outline.length(),
          outline.validity(),
          outline.values(),
          make(children, rows, arena));
    };
  }

  private static List<Column> make(List<Maker> makers, int rows, Arena arena) {
    List<Column> made = new ArrayList<>(makers.size());
    for (Maker maker : makers) {
      made.add(maker.make(rows, arena));
      require(made.getLast().length() == rows, "the parts of a nested column disagree");
    }
    return made;
  }

  private Column positions(int rows, Arena arena) {
    Buffer numbers = arena.allocate(rows * 8L);
    for (int i = 0; i < rows; i++) {
      numbers.setLong(i, group.first() + done + i);
    }
    return Column.fixed(Type.BIGINT, rows, null, numbers);
  }

  @Nullable Batch next(Arena arena) throws IOException {
    if (done == group.rows()) {
      return null;
    }
    Stored current = null;
    int rows;
    try {
      double width = 1;
      for (Stored leaf : leaves) {
        current = leaf;
        width += leaf.reader.width();
      }
      long most = Math.min(LeafReader.PIECE, group.rows() - done);
      rows = (int) Math.clamp((long) (arena.scope().batchBytes() / width), 1, most);
      for (Stored leaf : leaves) {
        current = leaf;
        leaf.values = leaf.reader.read(rows, arena);
        require(
            done + rows < group.rows() || !leaf.reader.hasEntries(), "a column has too many rows");
      }
    } catch (Unreadable e) {
      throw e.in(requireNonNull(current).column);
    } catch (QueryException e) {
      throw e.code() == QueryException.Code.INVALID_VALUE
          ? new Unreadable(e.getMessage()).in(requireNonNull(current).column)
          : e;
    }
    Batch batch = new Batch(make(columns, rows, arena), rows);
    done += rows;
    return batch;
  }
}
