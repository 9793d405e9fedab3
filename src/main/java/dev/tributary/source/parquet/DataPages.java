package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Widening;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** One chunk's current data page: its levels, and its values in the wanted type. */
final class DataPages {
  private final Pages pages;
  private final Node.Leaf leaf;
  private final Widening widening;
  private final Arena state;
  private final Arena page;
  private long unread;
  private @Nullable Supplier<Dictionary> undecoded;
  private @Nullable Dictionary dictionary;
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

  /** The entries after this page. */
  long unread() {
    return unread;
  }

  /**
   * Moves to the next data page and gives its number of entries, or 0 after the last.
   *
   * @param unwanted the pages that lie within this many entries are passed over
   */
  int next(long unwanted) throws IOException {
    long wanted = unread - unwanted;
    while (unread > 0) {
      require(pages.hasNext(), "a column has too few values");
      PageHeader header = pages.header();
      int claimed =
          header.data_page_header != null
              ? header.data_page_header.num_values
              : header.data_page_header_v2 != null ? header.data_page_header_v2.num_values : 0;
      if (claimed > 0 && unread - claimed >= Math.max(wanted, 0)) {
        pages.skip(header);
        unread -= claimed;
        continue;
      }
      page.close();
      if (header.type == PageType.DICTIONARY_PAGE) {
        keepDictionary(header);
        continue;
      }
      Input body = pages.body(header, page);
      int entries = 0;
      if (header.type == PageType.DATA_PAGE) {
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

  /** Writers give up on a dictionary that grows large, so the wanted pages may not use it. */
  private void keepDictionary(PageHeader header) throws IOException {
    var it = header.dictionary_page_header;
    if (it == null || it.num_values < 0 || undecoded != null) {
      throw Unreadable.damaged("a dictionary is invalid");
    }
    require(
        it.encoding == Encoding.PLAIN || it.encoding == Encoding.PLAIN_DICTIONARY,
        "a dictionary is invalid");
    Arena kept = state.child();
    Function<Arena, Input> body = pages.bodyLater(header, kept);
    undecoded =
        () -> {
          try (kept) {
            Column values =
                Decoders.plain(leaf.meaning().physical, body.apply(kept)).read(it.num_values, kept);
            return new Dictionary(convert(values, kept), state);
          }
        };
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
    } else if (undecoded != null) {
      dictionary = dictionary == null ? undecoded.get() : dictionary;
      indexes = new Hybrid(body, body.readByte(), dictionary.values.length() - 1);
      width = dictionary.width;
    }
    return entries;
  }

  /** About the bytes that one entry of this page takes in a column. */
  long width() {
    return Math.max(width, Long.BYTES);
  }

  boolean isCoded() {
    return indexes != null;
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
  Lazy values(int count, int[] scratch, Arena arena) {
    if (indexes != null && dictionary != null) {
      indexes.read(scratch, 0, count);
      return new Lazy(dictionary.values, dictionary, scratch, false, count);
    }
    return Lazy.of(arena.hold(convert(decoder().read(count, arena), arena)));
  }

  /** Passes over values without giving them their type. */
  void skipValues(int count, int[] scratch, Arena arena) {
    if (indexes != null) {
      indexes.read(scratch, 0, count);
    } else if (count > 0) {
      decoder().skip(count, arena);
    }
  }

  private Decoders.Decoder decoder() {
    if (decoder == null) {
      throw Unreadable.damaged("a page has no values");
    }
    return decoder;
  }

  /**
   * The next values, spread over rows.
   *
   * @param places for each row its number among the values, or -1 for NULL; it is overwritten
   */
  Lazy values(int count, int[] places, int rows, int[] scratch, Arena arena) {
    if (count == 0) {
      ColumnBuilder nulls = new ColumnBuilder(widening.to(), rows, arena);
      for (int i = 0; i < rows; i++) {
        nulls.appendNull();
      }
      return Lazy.of(nulls.build());
    }
    Lazy dense = values(count, scratch, arena);
    for (int i = 0; dense.dictionary() != null && i < rows; i++) {
      places[i] = scratch[Math.max(places[i], 0)] | (places[i] >> 31);
    }
    return new Lazy(dense.values(), dense.dictionary(), places, true, rows);
  }

  private Column convert(Column stored, Arena arena) {
    if (widening.from().equals(Type.NULL)) {
      require(stored.length() == 0, "a column of NULLs has a value");
      return new ColumnBuilder(widening.to(), 0, arena).build();
    }
    if (widening.to().equals(Type.BINARY) && leaf.meaning().isText()) {
      return stored;
    }
    return widening.apply(leaf.meaning().apply(stored, arena), arena);
  }
}
