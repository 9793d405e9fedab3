package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvOptions.quote;
import static java.util.Objects.requireNonNullElse;

import dev.tributary.batch.QueryException;
import dev.tributary.source.csv.Records.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the table stands in a file, as its first rows show.
 *
 * @param skipped the number of lines above the table
 */
record Layout(CsvOptions options, char delimiter, int skipped, List<String> names) {
  private static final int SAMPLE_ROWS = 30;
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)sep=(.?)");

  /** The first rows under one delimiter, from the header on. */
  private record Sample(char delimiter, List<Row> rows) {
    boolean isEven() {
      return rows.stream().allMatch(row -> row.size() == rows.getFirst().size());
    }
  }

  /** Gives the file's bytes from their start. */
  interface Start {
    InputStream get() throws IOException;
  }

  static Layout detect(CsvOptions options, Start bytes) throws IOException {
    int skipped = requireNonNullElse(options.skipRows(), 0);
    String delimiters = ",;\t|";
    List<Row> lines = head(options, bytes.get(), '\0', skipped, false);
    var declared = SEPARATOR_LINE.matcher(lines.isEmpty() ? "" : lines.getFirst().cell(0));
    if (declared.matches()) {
      delimiters = declared.group(1).isEmpty() ? "\t" : declared.group(1);
      skipped = (int) lines.getFirst().line();
    }
    if (options.delimiter() != null) {
      delimiters = options.delimiter().toString();
    }
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < delimiters.length(); i++) {
      Sample sample = sample(options, bytes.get(), delimiters.charAt(i), skipped, false);
      if (!sample.rows().isEmpty() && sample.rows().getFirst().size() > 1) {
        samples.add(sample);
      }
    }
    Sample chosen =
        samples.isEmpty()
            ? sample(options, bytes.get(), delimiters.charAt(0), skipped, true)
            : choose(options, samples);
    if (chosen.rows().isEmpty()) {
      throw options.fault(skipped + 1L, "the file is empty, so its columns are unknown");
    }
    Row first = chosen.rows().getFirst();
    return new Layout(options, chosen.delimiter(), (int) first.line() - 1, names(options, first));
  }

  private static Sample choose(CsvOptions options, List<Sample> samples) {
    List<Sample> even = samples.stream().filter(Sample::isEven).toList();
    if (even.size() > 1) {
      throw options.fault(
          even.getFirst().rows().getFirst().line(),
          "both '%s' and '%s' could separate the columns; set the option delimiter"
              .formatted(even.get(0).delimiter(), even.get(1).delimiter())
              .replace("\t", "\\t"));
    }
    return (even.isEmpty() ? samples : even).getFirst();
  }

  private static Sample sample(
      CsvOptions options, InputStream bytes, char delimiter, int skipped, boolean strict)
      throws IOException {
    List<Row> rows = head(options, bytes, delimiter, skipped, strict);
    int titles = options.hasHeader() && options.skipRows() == null ? titles(rows) : 0;
    return new Sample(delimiter, rows.subList(titles, rows.size()));
  }

  /** A wrong delimiter makes quotes look misplaced, so unless strict a fault only ends the rows. */
  private static List<Row> head(
      CsvOptions options, InputStream bytes, char delimiter, int skipped, boolean strict)
      throws IOException {
    Records records = new Records(options, bytes, delimiter, skipped);
    List<Row> rows = new ArrayList<>();
    try (bytes) {
      Row row;
      while (rows.size() < SAMPLE_ROWS && (row = records.next()) != null) {
        rows.add(row);
      }
    } catch (QueryException e) {
      if (strict) {
        throw e;
      }
    }
    return rows;
  }

  /**
   * How many rows of one cell stand above a wider table. They could be a table of one column, so
   * the header must be set off from them, or be words above numbers.
   */
  private static int titles(List<Row> rows) {
    int count = (int) rows.stream().takeWhile(row -> row.extent() == 1).count();
    if (count == 0 || count == rows.size()) {
      return 0;
    }
    Row title = rows.get(count - 1);
    Row header = rows.get(count);
    List<Row> below = rows.subList(count + 1, rows.size());
    boolean wide = below.stream().allMatch(row -> row.size() > 1);
    boolean setOff = header.line() > title.line() + 1 || title.size() > 1;
    boolean aboveNumbers = below.stream().anyMatch(Row::hasNumber);
    return wide && !header.hasNumber() && (setOff || aboveNumbers) ? count : 0;
  }

  private static List<String> names(CsvOptions options, Row first) {
    List<String> names = new ArrayList<>();
    int width = options.hasHeader() ? first.extent() : first.size();
    for (int i = 0; i < width; i++) {
      String name = options.hasHeader() ? first.cell(i).strip() : "";
      // Data frames are saved with an unnamed first column.
      boolean gap = name.isEmpty() && i > 0 && options.hasHeader() && options.skipRows() == null;
      if (gap || names.contains(name)) {
        throw options.fault(
            first.line(),
            (gap ? "column " + (i + 1) + " has no name" : "two columns are named " + quote(name))
                + "; if this line is not the header, set the option skip_rows or has_header");
      }
      names.add(name.isEmpty() ? "column_" + (i + 1) : name);
    }
    return List.copyOf(names);
  }

  /** In files that were joined, a later header may still have its byte-order mark. */
  boolean isHeader(Row row) {
    for (int i = 1; i < names.size(); i++) {
      if (!row.cell(i).equals(names.get(i))) {
        return false;
      }
    }
    return names.size() > 1 && row.cell(0).contains(names.getFirst());
  }

  Rows rows(InputStream bytes) throws IOException {
    return new Rows(this, new Records(options, bytes, delimiter, skipped));
  }

  /** The rows between the header and any row of totals. Each has a cell for every column. */
  static final class Rows {
    private static final Pattern TOTAL =
        Pattern.compile("(?i)((grand )?total[es]?|totaal|sum|summe|somme|gesamt(summe)?):?");

    private final Layout layout;
    private final Records records;
    private @Nullable Row ahead;
    private long count;

    private Rows(Layout layout, Records records) throws IOException {
      this.layout = layout;
      this.records = records;
      if (layout.options.hasHeader()) {
        records.next();
      }
      ahead = records.next();
    }

    @Nullable Row next() throws IOException {
      Row row = ahead;
      if (row == null) {
        return null;
      }
      ahead = records.next();
      if (ahead == null && Boolean.TRUE.equals(layout.options.hasTotalsRow())) {
        return null;
      }
      int width = layout.names.size();
      if (row.size() < width || row.extent() > width) {
        throw layout.options.fault(
            row.line(),
            ("the row that starts %s ends at column %d, but line %d at column %d; correct it, or set the option"
                    + " delimiter, skip_rows or has_totals_row")
                .formatted(quote(row.cell(0)), row.size(), layout.skipped + 1, width));
      }
      if (++count > 2 && ahead == null && layout.options.hasTotalsRow() == null) {
        refuseTotals(row);
      }
      return row;
    }

    /** Read as data, a row of totals would double every sum. */
    private void refuseTotals(Row last) {
      String label =
          last.record().getFields().stream().filter(cell -> !cell.isEmpty()).findFirst().orElse("");
      if (TOTAL.matcher(label).matches() && last.hasNumber()) {
        throw layout.options.fault(
            last.line(),
            quote(label)
                + " may start a row of totals; set the option has_totals_row to true or false");
      }
    }
  }
}
