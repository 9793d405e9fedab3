package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Repeated;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one stored column of a row group, and puts it together from its leaves if it is nested. */
final class ColumnReader {
  /** Gives one node of the rows that the leaves have just read. */
  private interface Maker {
    /** Only a constant needs to be told how many rows it has. */
    Column make(int rows, Arena arena);
  }

  /** Starts the reading of a leaf, in this type. */
  interface Leaves {
    LeafReader open(Node.Leaf leaf, Type type, boolean nested);
  }

  final String name;
  private final Leaves opener;
  private final Arena state;
  private final List<LeafReader> leaves = new ArrayList<>();
  private final List<Column> values = new ArrayList<>();
  private final @Nullable Maker nested;

  ColumnReader(Wanted.Stored wanted, Leaves opener, Arena state) {
    this.name = wanted.node().name();
    this.opener = opener;
    this.state = state;
    this.nested = wanted.node().type().isNested() ? maker(wanted) : null;
    if (nested == null) {
      leaves.add(opener.open(wanted.node().leaf, wanted.type(), false));
    }
  }

  /** Those that are read. A group of which nothing stored is wanted needs one, to tell its rows. */
  static Stream<Node.Leaf> leaves(Wanted wanted) {
    if (!(wanted instanceof Wanted.Stored stored)) {
      return Stream.of();
    }
    return readsChild(stored)
        ? stored.children().stream().flatMap(ColumnReader::leaves)
        : Stream.of(stored.node().leaf);
  }

  private static boolean readsChild(Wanted.Stored stored) {
    return stored.children().stream().anyMatch(Wanted.Stored.class::isInstance);
  }

  private Maker maker(Wanted wanted) {
    if (wanted instanceof Wanted.Constant constant) {
      Repeated value = new Repeated(constant.value(), constant.type(), state);
      return (rows, _) -> value.take(rows);
    }
    Wanted.Stored stored = (Wanted.Stored) wanted;
    Node node = stored.node();
    int first = leaves.size();
    if (!node.type().isNested()) {
      leaves.add(opener.open(node.leaf, stored.type(), true));
      return (_, _) -> values.get(first);
    }
    if (!readsChild(stored)) {
      leaves.add(opener.open(node.leaf, node.leaf.meaning().type(), true));
    }
    List<Maker> children = stored.children().stream().map(this::maker).toList();
    Node.Levels element =
        node.type().layout() == Type.Layout.LIST ? node.children().getFirst().levels : null;
    return (_, arena) -> {
      Column outline = leaves.get(first).outline(stored.type(), node.levels, element, arena);
      int rows = element == null ? outline.length() : outline.offset(outline.length());
      return Column.nested(
          stored.type(),
          outline.length(),
          outline.validity(),
          outline.values(),
          children.stream().map(child -> make(child, rows, arena)).toList());
    };
  }

  private static Column make(Maker maker, int rows, Arena arena) {
    Column made = maker.make(rows, arena);
    require(made.length() == rows, "the parts of a nested column disagree");
    return made;
  }

  /** Moves on to a row, and gives about the bytes that each row from there takes. */
  long moveTo(long row) throws IOException {
    long width = 0;
    for (LeafReader leaf : leaves) {
      leaf.skipTo(row, state.scope());
      width = LongMath.saturatedAdd(width, leaf.width());
    }
    return width;
  }

  /** Whether the next values come from a dictionary. */
  boolean isCoded() {
    return leaves.getFirst().isCoded();
  }

  /** The next rows, which may be the last. */
  Lazy read(int rows, boolean last, Arena arena) throws IOException {
    Lazy flat = nested == null ? leaves.getFirst().read(rows, arena) : null;
    values.clear();
    for (LeafReader leaf : leaves) {
      if (flat == null) {
        values.add(leaf.read(rows, arena).all(arena));
      }
      require(!last || !leaf.hasEntries(), "a column has too many rows");
    }
    return flat != null ? flat : Lazy.of(make(requireNonNull(nested), rows, arena));
  }
}
