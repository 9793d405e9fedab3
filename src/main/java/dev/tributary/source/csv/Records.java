package dev.tributary.source.csv;

import com.google.common.base.CharMatcher;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.FieldModifier;
import dev.tributary.batch.QueryException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file's records that are not blank, without the spaces around unquoted cells. */
final class Records {
  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final int MAX_ROW_CHARACTERS = 4 << 20;
  private static final Pattern PLACE = Pattern.compile("line (\\d+)");
  private static final FieldModifier STRIP =
      new FieldModifier() {
        @Override
        public String modify(long line, int index, boolean quoted, String cell) {
          return quoted ? cell : CharMatcher.whitespace().trimFrom(cell);
        }
      };

  private final CsvOptions options;
  private final Iterator<CsvRecord> records;
  private final int skipped;
  private long line = 1;

  Records(CsvOptions options, InputStream bytes, char delimiter, int skipped) throws IOException {
    this.options = options;
    this.skipped = skipped;
    // A decoder of its own reports invalid bytes, which a charset's default one would replace.
    var text = new BufferedReader(new InputStreamReader(bytes, options.encoding().newDecoder()));
    try {
      text.mark(1);
      if (text.read() != BYTE_ORDER_MARK) {
        text.reset();
      }
      while (line <= skipped && text.readLine() != null) {
        line++;
      }
    } catch (CharacterCodingException e) {
      throw invalidText();
    }
    this.records =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .allowUnclosedQuote(false)
            .maxBufferSize(MAX_ROW_CHARACTERS)
            .trimWhitespacesAroundQuotes(delimiter != ' ')
            .build(
                CsvRecordHandler.of(
                    handler ->
                        handler
                            .fieldModifier(STRIP)
                            .maxFieldSize(MAX_ROW_CHARACTERS)
                            .maxRecordSize(MAX_ROW_CHARACTERS)),
                text)
            .iterator();
  }

  /** The next record, or null at the end. */
  @Nullable Row next() throws IOException {
    try {
      while (records.hasNext()) {
        CsvRecord record = records.next();
        line = skipped + record.getStartingLineNumber();
        Row row = new Row(line, record);
        if (row.extent() > 0) {
          return row;
        }
      }
      return null;
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CharacterCodingException) {
        throw invalidText();
      }
      throw e.getCause();
    } catch (CsvParseException e) {
      throw e.getCause() instanceof QueryException fault ? fault : malformed(e);
    }
  }

  private RuntimeException malformed(CsvParseException error) {
    Matcher place = PLACE.matcher(String.valueOf(error.getMessage()));
    return options.fault(
        place.find() ? skipped + Long.parseLong(place.group(1)) : line,
        String.valueOf(error.getMessage()).contains("quote")
            ? "a quoted cell is not closed, or holds a quote that is not doubled; correct it, or set the option delimiter"
            : "the row is too long; is a quote not closed?");
  }

  private RuntimeException invalidText() {
    return options.fault(
        line,
        "the text from here on is not valid %s; set the option encoding, as to windows-1252 or UTF-16"
            .formatted(options.encoding()));
  }

  /** A record and the line on which it starts. */
  record Row(long line, CsvRecord record) {
    int size() {
      return record.getFieldCount();
    }

    String cell(int index) {
      return record.getField(index);
    }

    /** About the length of its line. */
    int characters() {
      int characters = size();
      for (int i = 0; i < size(); i++) {
        characters += cell(i).length();
      }
      return characters;
    }

    boolean hasNumber() {
      return record.getFields().stream().anyMatch(cell -> cell.matches("-?\\d[-\\d.,:/ ]*"));
    }

    /** The number of cells up to the last that is not empty. */
    int extent() {
      int extent = size();
      while (extent > 0 && cell(extent - 1).isEmpty()) {
        extent--;
      }
      return extent;
    }
  }
}
