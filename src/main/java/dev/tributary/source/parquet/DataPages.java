package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Widening;
import java.io.IOException;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** One chunk's current data page: its levels, and its values in the wanted type. */
final class DataPages {
  /** A batch of a dictionary's longest value is at most this many times the size aimed for. */
  private static final int SKEW = 16;

  private final Pages pages;
  private final Node.Leaf leaf;
  private final Widening widening;
  private final Arena state;
  private final Arena page;
  private long unread;
  private @Nullable Column dictionary;
  private long dictionaryWidth;
  private @Nullable Hybrid repetitions;
  private @Nullable Hybrid definitions;
  private @Nullable Hybrid indexes;
  private Decoders.@Nullable Decoder decoder;
  private long width;

  DataPages(Pages pages, Node.Leaf leaf, long entries, Type type, Arena state) {
    this.pages = pages;
    this.leaf = leaf;
    this.unread = entries;
    this.widening = new Widening(leaf.meaning().type(), type);
    this.state = state;
    this.page = state.child();
  }

  /** Moves to the next data page and gives its number of entries, or 0 after the last. */
  int next() throws IOException {
    while (unread > 0) {
      require(pages.hasNext(), "a column has too few values");
      PageHeader header = pages.header();
      page.close();
      Input body = pages.body(header, page);
      int entries = 0;
      if (header.type == PageType.DICTIONARY_PAGE) {
        readDictionary(header, body);
      } else if (header.type == PageType.DATA_PAGE) {
        entries = open(header.data_page_header, body);
      } else if (header.type == PageType.DATA_PAGE_V2) {
        entries = open(header.data_page_header_v2, body);
      }
      require(entries >= 0 && entries <= unread, "a column has too many values");
      if (entries > 0) {
        unread -= entries;
        return entries;
      }
    }
    return 0;
  }

  private void readDictionary(PageHeader header, Input body) {
    var it = header.dictionary_page_header;
    if (it == null || it.num_values < 0 || dictionary != null) {
      throw Unreadable.damaged("a dictionary is invalid");
    }
    require(
        it.encoding == Encoding.PLAIN || it.encoding == Encoding.PLAIN_DICTIONARY,
        "a dictionary is invalid");
    Column values =
        state.hold(
            convert(Decoders.plain(leaf.meaning().physical, body).read(it.num_values, page), page));
    dictionary = values;
    dictionaryWidth = values.bytes(0, values.length()) / Math.max(1, values.length());
    for (int i = 0; values.type().layout() == Type.Layout.BYTES && i < values.length(); i++) {
      dictionaryWidth = Math.max(dictionaryWidth, (values.offset(i + 1) - values.offset(i)) / SKEW);
    }
  }

  private int open(@Nullable DataPageHeader header, Input body) {
    if (header == null) {
      throw Unreadable.damaged("a page has no header");
    }
    repetitions = levels(header.repetition_level_encoding, body, leaf.levels().repetition());
    definitions = levels(header.definition_level_encoding, body, leaf.levels().value());
    return open(header.encoding, body, header.num_values);
  }

  private static @Nullable Hybrid levels(Encoding encoding, Input body, int greatest) {
    if (greatest > 0 && encoding != Encoding.RLE) {
      throw new Unreadable("levels in the encoding " + encoding + " are not supported");
    }
    return greatest == 0 ? null : Hybrid.ofLevels(body.splitPrefixed(), greatest);
  }

  private int open(@Nullable DataPageHeaderV2 header, Input body) {
    if (header == null) {
      throw Unreadable.damaged("a page has no header");
    }
    repetitions =
        Hybrid.ofLevels(
            body.split(header.repetition_levels_byte_length), leaf.levels().repetition());
    definitions =
        Hybrid.ofLevels(body.split(header.definition_levels_byte_length), leaf.levels().value());
    return open(header.encoding, body, header.num_values);
  }

  private int open(Encoding encoding, Input body, int entries) {
    indexes = null;
    decoder = null;
    width = body.remaining() / Math.max(1, entries);
    if (body.remaining() == 0) {
      // A page of only NULLs need not even have its encoding's header.
      return entries;
    }
    if (encoding != Encoding.RLE_DICTIONARY && encoding != Encoding.PLAIN_DICTIONARY) {
      decoder = Decoders.of(encoding, leaf.meaning().physical, body, page);
    } else if (dictionary != null) {
      indexes = new Hybrid(body, body.readByte(), dictionary.length() - 1);
      width = dictionaryWidth;
    }
    return entries;
  }

  /** About the bytes that one entry of this page takes in a column. */
  long width() {
    return Math.max(width, Long.BYTES);
  }

  /** Only for a leaf that is repeated. */
  Hybrid repetitions() {
    return requireNonNull(repetitions);
  }

  /** Only for a leaf that may be absent. */
  Hybrid definitions() {
    return requireNonNull(definitions);
  }

  /** The next values. They stay valid as long as the arena, even after the page has gone. */
  Column values(int count, int[] scratch, Arena arena) {
    if (indexes != null && dictionary != null) {
      indexes.read(scratch, 0, count);
      return dictionary.take(scratch, count, arena);
    }
    if (decoder == null) {
      throw Unreadable.damaged("a page has no values");
    }
    return arena.hold(convert(decoder.read(count, arena), arena));
  }

  /**
   * The next values, spread over rows.
   *
   * @param places for each row its number among the values, or -1 for NULL; it is overwritten
   */
  Column values(int count, int[] places, int rows, int[] scratch, Arena arena) {
    if (count == 0) {
      ColumnBuilder nulls = new ColumnBuilder(widening.to(), rows, arena);
      for (int i = 0; i < rows; i++) {
        nulls.appendNull();
      }
      return nulls.build();
    }
    if (indexes == null || dictionary == null) {
      return values(count, scratch, arena).take(places, rows, arena);
    }
    indexes.read(scratch, 0, count);
    for (int i = 0; i < rows; i++) {
      places[i] = scratch[Math.max(places[i], 0)] | (places[i] >> 31);
    }
    return dictionary.take(places, rows, arena);
  }

  private Column convert(Column stored, Arena arena) {
    if (widening.from().equals(Type.NULL)) {
      require(stored.length() == 0, "a column of NULLs has a value");
      return new ColumnBuilder(widening.to(), 0, arena).build();
    }
    return widening.apply(leaf.meaning().apply(stored, arena), arena);
  }
}
