package dev.tributary.format.parquet;

import dev.tributary.batch.Column;
import dev.tributary.format.parquet.Pages.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * One leaf's part of a row group, held as compressed pages. Values other than timestamps and
 * booleans go through a dictionary for as long as that pays. Otherwise 64-bit integers are stored
 * as differences, and the rest is plain.
 */
final class Chunk {
  /** About the heap of a chunk without rows. */
  private static final int EMPTY_BYTES = 600;

  /** Bit-packed noise does not shrink, and trying is most of a writer's work. */
  private static final double FUTILE_RATIO = 0.97;

  private static final int PAGES_PER_TRY = 8;

  private final ParquetSchema.Leaf leaf;
  private final Stored stored;
  private final Pages pages;
  private final int pageBytes;
  private final Extremes extremes;
  private final Dictionary dictionary;
  private final List<Page> sealed = new ArrayList<>();
  private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
  private boolean numbering;
  private long sealedBytes;
  private long entries;
  private long nulls;

  /** The encoding of the last page that was compressed, if that gained next to nothing. */
  private @Nullable Encoding futile;

  private final Bytes definitions = new Bytes();
  private final Bytes repetitions = new Bytes();
  private final Bytes plain = new Bytes();
  private int values;

  Chunk(ParquetSchema.Leaf leaf, Pages pages, int pageBytes) {
    this.leaf = leaf;
    this.stored = leaf.stored();
    this.pages = pages;
    this.pageBytes = pageBytes;
    this.extremes = new Extremes(stored);
    this.dictionary = new Dictionary(stored, 2 * pageBytes);
    this.numbering = stored != Stored.BOOLEAN && !stored.isTimestamp();
  }

  void add(Column column, Levels levels) {
    int[] rows = levels.rows();
    int count = levels.count();
    if (!levels.isDense()) {
      rows = new int[count];
      count = 0;
      for (int row : levels.rows()) {
        rows[count] = row;
        count += 1 + (row >> 31);
      }
    }
    stored.copy(leaf.path().getFirst(), column, rows, count, plain);
    values += count;
    definitions.write(levels.definitions(), 0, levels.count());
    byte[] repeated = levels.repetitions();
    if (repeated != null) {
      repetitions.write(repeated, 0, levels.count());
    }
  }

  /** Called between rows, since a row does not span pages. */
  void sealIfFull() throws IOException {
    if (plain.length >= pageBytes || definitions.length >= pageBytes / 4) {
      seal();
    }
  }

  long sealedBytes() {
    return sealedBytes;
  }

  long heapBytes() {
    return EMPTY_BYTES
        + sealedBytes
        + dictionary.heapBytes()
        + plain.array.length
        + definitions.array.length
        + repetitions.array.length;
  }

  private void seal() throws IOException {
    int count = definitions.length;
    pages.body.clear();
    encodeLevels(repetitions, leaf.repetition(), false);
    encodeLevels(definitions, leaf.definition(), values == count);
    Encoding encoding = encodeValues(pages.numbers(count), pages.body);
    PageHeader header = Pages.header(PageType.DATA_PAGE);
    header.setData_page_header(new DataPageHeader(count, encoding, Encoding.RLE, Encoding.RLE));
    boolean tries = encoding != futile || sealed.size() % PAGES_PER_TRY == 0;
    Page page = pages.seal(header, pages.body, tries);
    if (tries) {
      futile = page.bytes().length > FUTILE_RATIO * page.plainSize() ? encoding : null;
    }
    sealed.add(page);
    sealedBytes += page.bytes().length;
    encodings.add(encoding);
    entries += count;
    nulls += count - values;
    values = 0;
    plain.clear();
  }

  private void encodeLevels(Bytes levels, int highest, boolean allHighest) {
    if (highest == 0) {
      return;
    }
    Bytes out = pages.body;
    int start = out.length;
    out.reserve(Integer.BYTES);
    out.put(0, Integer.BYTES);
    if (allHighest) {
      Encodings.run(highest, values, Encodings.width(highest), out);
    } else {
      Encodings.hybrid(widen(levels), levels.length, Encodings.width(highest), out);
    }
    out.setInt(start, out.length - start - Integer.BYTES);
    levels.clear();
  }

  private long[] widen(Bytes bytes) {
    long[] numbers = pages.numbers(bytes.length);
    for (int i = 0; i < bytes.length; i++) {
      numbers[i] = bytes.array[i];
    }
    return numbers;
  }

  private Encoding encodeValues(long[] numbers, Bytes out) {
    numbering = numbering && dictionary.encode(plain, values, numbers);
    if (numbering && values > 0) {
      int width = Math.max(1, Encodings.width(dictionary.entries() - 1));
      out.write(width);
      Encodings.hybrid(numbers, values, width, out);
      return Encoding.RLE_DICTIONARY;
    }
    extremes.add(plain);
    if (stored.physical == Type.INT64 && values > 0) {
      for (int i = 0; i < values; i++) {
        numbers[i] = plain.word(i * Long.BYTES);
      }
      Encodings.delta(numbers, values, out);
      return Encoding.DELTA_BINARY_PACKED;
    }
    if (stored == Stored.BOOLEAN) {
      Encodings.pack(widen(plain), 0, values, 1, Math.ceilDiv(values, 8), out);
    } else {
      out.write(plain.array, 0, plain.length);
    }
    return Encoding.PLAIN;
  }

  /** Compresses what is left. No rows are added after it. */
  void finish() throws IOException {
    if (definitions.length > 0) {
      seal();
    }
    if (dictionary.entries() > 0) {
      extremes.add(dictionary.page);
      PageHeader header = Pages.header(PageType.DICTIONARY_PAGE);
      header.setDictionary_page_header(
          new DictionaryPageHeader(dictionary.entries(), Encoding.PLAIN));
      sealed.addFirst(pages.seal(header, dictionary.page, true));
      sealedBytes += sealed.getFirst().bytes().length;
      encodings.add(Encoding.PLAIN);
    }
  }

  /** Writes a finished chunk at this position of the file, and describes it. */
  ColumnMetaData writeTo(OutputStream out, long position) throws IOException {
    ColumnMetaData chunk = new ColumnMetaData().setData_page_offset(position);
    if (dictionary.entries() > 0) {
      chunk.setDictionary_page_offset(position);
      chunk.setData_page_offset(position + sealed.getFirst().bytes().length);
    }
    for (Page page : sealed) {
      out.write(page.bytes());
    }
    return chunk
        .setType(stored.physical)
        .setPath_in_schema(leaf.path())
        .setCodec(pages.codec().id)
        .setEncodings(List.copyOf(encodings))
        .setNum_values(entries)
        .setTotal_compressed_size(sealedBytes)
        .setTotal_uncompressed_size(sealed.stream().mapToLong(Page::plainSize).sum())
        .setStatistics(extremes.statistics(nulls));
  }
}
