package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvOptions.quote;

import dev.tributary.source.csv.OpenFile.Content;
import dev.tributary.source.csv.Records.Row;
import java.io.IOException;
import java.util.List;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One version of a file, and the table that it holds. */
final class Snapshot {
  private static final Logger LOG = Logger.getLogger(Snapshot.class.getName());
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?|sum):?");

  private final Content content;
  private final Layout layout;
  private final List<ColumnGuess.Result> columns;
  private final long estimatedRows;

  /** Reads the file. A column without values keeps the type that it had in {@code previous}. */
  Snapshot(CsvOptions options, OpenFile file, Content content, @Nullable Snapshot previous)
      throws IOException {
    this.content = content;
    this.layout = Layout.detect(options, () -> file.stream(content));
    List<ColumnGuess> guesses =
        layout.names().stream().map(name -> new ColumnGuess(name, layout)).toList();
    Layout.Rows rows = layout.rows(file.stream(content));
    long limit = options.inferredRows() == null ? Long.MAX_VALUE : options.inferredRows();
    long count = 0;
    Row last = null;
    Row row = rows.next();
    for (; row != null && count < limit; row = rows.next(), count++) {
      for (int i = 0; i < guesses.size(); i++) {
        guesses.get(i).add(row.line(), row.cell(i));
      }
      last = row;
    }
    boolean whole = row == null;
    if (whole && last != null && count > 2 && options.hasTotalsRow() == null) {
      refuseTotals(last, options);
    }
    this.estimatedRows = row == null ? count : Math.max(count, content.size() / row.characters());
    this.columns =
        IntStream.range(0, guesses.size())
            .mapToObj(
                i -> guesses.get(i).result(reading(whole ? previous : null, layout.names().get(i))))
            .toList();
    columns.stream().filter(column -> column.doubt() != null).forEach(c -> LOG.warning(c.doubt()));
  }

  /** Read as data, a row of totals would double every sum. */
  private static void refuseTotals(Row last, CsvOptions options) {
    if (TOTAL.matcher(last.cell(0)).matches() && last.hasNumber()) {
      throw options.fault(
          last.line(),
          quote(last.cell(0))
              + " may start a row of totals; set the option has_totals_row to true or false");
    }
  }

  private static Reading reading(@Nullable Snapshot snapshot, String name) {
    int index = snapshot == null ? -1 : snapshot.layout.names().indexOf(name);
    return snapshot == null || index < 0 ? Reading.TEXT : snapshot.columns.get(index).reading();
  }

  Content content() {
    return content;
  }

  List<ColumnGuess.Result> columns() {
    return columns;
  }

  long estimatedRows() {
    return estimatedRows;
  }

  /** About the most heap that the decoded file takes. */
  long estimatedBytes() {
    return content.size() + estimatedRows * columns.size() * Long.BYTES;
  }

  /** Decodes the wanted columns, apart from those in doubt. */
  ChunkReader read(OpenFile file, List<Integer> wanted) throws IOException {
    List<Integer> sure =
        wanted.stream().distinct().filter(i -> columns.get(i).doubt() == null).toList();
    return new ChunkReader(layout.options(), layout.rows(file.stream(content)), columns, sure);
  }
}
