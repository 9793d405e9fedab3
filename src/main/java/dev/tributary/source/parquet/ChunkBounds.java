package dev.tributary.source.parquet;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.Values;
import dev.tributary.source.files.Bounds;
import dev.tributary.source.files.Widening;
import java.nio.ByteBuffer;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** What a row group's statistics say for certain about a wanted column. */
final class ChunkBounds {
  private ChunkBounds() {}

  static Bounds of(Wanted wanted, Footer.Group group, Footer.Writer writer) {
    return switch (wanted) {
      case Wanted.Constant constant -> Bounds.of(constant.value());
      case Wanted.Stored stored when stored.node().type().isNested() -> Bounds.UNKNOWN;
      case Wanted.Stored stored -> of(stored, group, writer);
    };
  }

  private static Bounds of(Wanted.Stored wanted, Footer.Group group, Footer.Writer writer) {
    Node.Leaf leaf = wanted.node().leaf;
    Statistics it = group.chunks().get(leaf.index()).statistics();
    if (it == null) {
      return Bounds.UNKNOWN;
    }
    Meaning meaning = leaf.meaning();
    boolean counted = it.isSetNull_count() && it.null_count >= 0;
    boolean mayBeNull = leaf.levels().value() > 0 && (!counted || it.null_count > 0);
    boolean mayHaveValue = !counted || it.null_count != group.rows();
    boolean old = !it.isSetMin_value() && !it.isSetMax_value();
    boolean trusted =
        switch (meaning.order) {
          case SIGNED -> true;
          case OWN ->
              !old
                  && !(writer == Footer.Writer.EARLY_CPP
                      && meaning.type().kind() == Type.Kind.DECIMAL);
          case NONE -> false;
        };
    Object least = trusted ? value(old ? it.min : it.min_value, wanted) : null;
    Object greatest = trusted ? value(old ? it.max : it.max_value, wanted) : null;
    if (least != null && greatest != null && Values.compare(least, greatest) > 0) {
      return Bounds.UNKNOWN;
    }
    // Writers leave NaN out of the statistics, and here it is the greatest value.
    boolean mayBeNan =
        meaning.type().isFloat()
            && writer != Footer.Writer.TRIBUTARY
            && !(it.isSetNan_count() && it.nan_count == 0);
    return new Bounds(least, mayBeNan ? null : greatest, mayBeNull, mayHaveValue);
  }

  /** A bound need not be a value: it may be a text that was cut within a character, say. */
  private static @Nullable Object value(@Nullable ByteBuffer stored, Wanted.Stored wanted) {
    if (stored == null) {
      return null;
    }
    byte[] bytes = new byte[stored.remaining()];
    stored.duplicate().get(bytes);
    Meaning meaning = wanted.node().leaf.meaning();
    try {
      Object value = meaning.apply(meaning.physical.read(bytes));
      return value instanceof Double real && real.isNaN()
          ? null
          : new Widening(meaning.type(), wanted.type()).apply(value);
    } catch (Unreadable | QueryException e) {
      return null;
    }
  }
}
