package dev.tributary.source.csv;

import dev.tributary.source.csv.OpenFile.Content;
import dev.tributary.source.csv.Records.Row;
import java.io.IOException;
import java.util.List;

/** One version of a file: its layout, and what its cells say about its columns' types. */
final class Snapshot {
  /** About how many times its size a gzip file's text is. */
  private static final int GZIP_RATIO = 10;

  final Content content;
  final Layout layout;
  final List<ColumnGuess> guesses;
  final long estimatedRows;

  /** Whether the guesses have seen every row. */
  final boolean whole;

  private final long characters;

  /** Reads the file. */
  Snapshot(CsvOptions options, OpenFile file, Content content) throws IOException {
    this.content = content;
    this.layout = Layout.detect(options, () -> new Text(options, file, content));
    this.guesses = layout.names().stream().map(name -> new ColumnGuess(name, layout)).toList();
    long limit = options.inferredRows() == null ? Long.MAX_VALUE : options.inferredRows();
    long count = 0;
    long seen = 0;
    Row last = null;
    Row row;
    try (Text text = text(file)) {
      Layout.Rows rows = layout.rows(text);
      for (row = rows.next(); row != null && count < limit; row = rows.next(), count++) {
        // Read as data, it would make every column text.
        if (last != null && layout.isHeader(row) && last.hasNumber() && !row.hasNumber()) {
          throw options.fault(
              row.line(),
              "the header is repeated; remove it, or keep the files apart in a directory");
        }
        for (int i = 0; i < guesses.size(); i++) {
          guesses.get(i).add(row.line(), row.cell(i));
        }
        seen += row.characters();
        last = row;
      }
    }
    this.whole = row == null;
    this.characters =
        Text.isPacked(options) ? whole ? seen : content.size() * GZIP_RATIO : content.size();
    this.estimatedRows = row == null ? count : Math.max(count, characters / row.characters());
  }

  /** About the most heap that the decoded file takes. */
  long estimatedBytes() {
    return characters + estimatedRows * guesses.size() * Long.BYTES;
  }

  /** Exactly this version's text: a block that differs fails before any of it is given. */
  Text text(OpenFile file) throws IOException {
    return new Text(layout.options(), file, content);
  }
}
