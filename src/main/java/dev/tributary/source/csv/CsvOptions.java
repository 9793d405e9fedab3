package dev.tributary.source.csv;

import dev.tributary.batch.QueryException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.csv.Reading.Spelling;
import dev.tributary.source.files.Schemas;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's checked settings. What is null is found out from the file.
 *
 * @param file the name of the file that is being read, for messages
 */
record CsvOptions(
    String source,
    String file,
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable Integer skipRows,
    boolean hasHeader,
    @Nullable Boolean hasTotalsRow,
    @Nullable Integer inferredRows,
    @Nullable Spelling numbers,
    @Nullable Spelling dates,
    @Nullable Integer earliestYear,
    Set<String> nullValues,
    Set<String> textColumns) {

  static final List<String> NAMES =
      List.of(
          "has_header",
          "delimiter",
          "schema_infer_max_records",
          "encoding",
          "skip_rows",
          "has_totals_row",
          "decimal_separator",
          "date_order",
          "earliest_year",
          "null_values",
          "text_columns");

  static CsvOptions of(SourceDefinition source) {
    return new CsvOptions(
        source.name(),
        "",
        encoding(source),
        delimiter(source),
        count(source, "skip_rows"),
        !Boolean.FALSE.equals(choice(source, "has_header", "true", "false")),
        choice(source, "has_totals_row", "true", "false"),
        count(source, "schema_infer_max_records"),
        spelling(choice(source, "decimal_separator", ".", ",")),
        spelling(choice(source, "date_order", "mdy", "dmy")),
        year(source, "earliest_year"),
        list(source, "null_values"),
        list(source, "text_columns"));
  }

  CsvOptions in(String other) {
    return new CsvOptions(
        source,
        other,
        encoding,
        delimiter,
        skipRows,
        hasHeader,
        hasTotalsRow,
        inferredRows,
        numbers,
        dates,
        earliestYear,
        nullValues,
        textColumns);
  }

  boolean isText(String column) {
    return textColumns.stream().map(Schemas::fold).anyMatch(Schemas.fold(column)::equals);
  }

  boolean isNull(String cell) {
    return cell.isEmpty() || (!nullValues.isEmpty() && nullValues.contains(cell));
  }

  /** Says where in the file something is wrong. */
  String at(long line, String reason) {
    return "Source '%s': %s line %d: %s".formatted(source, file, line, reason);
  }

  QueryException fault(long line, String reason) {
    return new QueryException(QueryException.Code.SOURCE_FAILED, at(line, reason));
  }

  /** A cell as a message shows it: short, and on one line. */
  static String quote(String cell) {
    return "'" + cell.replaceFirst("(?s)^(.{40}).+", "$1...").replaceAll("\\p{Cntrl}", " ") + "'";
  }

  private static Charset encoding(SourceDefinition source) {
    Charset charset = Charset.forName(source.options().getOrDefault("encoding", "UTF-8"), null);
    if (charset == null) {
      throw source.refuse("options.encoding", "is not an encoding such as UTF-16 or windows-1252");
    }
    return charset;
  }

  private static @Nullable Character delimiter(SourceDefinition source) {
    String text = source.options().get("delimiter");
    if (text == null) {
      return null;
    }
    if (text.isEmpty() || "\"\r\n".indexOf(text.charAt(0)) >= 0) {
      throw source.refuse(
          "options.delimiter", "must be a character in quotes, other than \" or a line break");
    }
    return text.equals("\\t") || text.equalsIgnoreCase("tab") ? '\t' : text.charAt(0);
  }

  private static @Nullable Integer count(SourceDefinition source, String name) {
    String text = source.options().get(name);
    if (text != null && !text.matches("\\d{1,9}")) {
      throw source.refuse("options." + name, "must be a whole number from 0 to 999999999");
    }
    return text == null ? null : Integer.valueOf(text);
  }

  private static @Nullable Integer year(SourceDefinition source, String name) {
    String text = source.options().get(name);
    if (text != null && !text.matches("[12]\\d{3}")) {
      throw source.refuse("options." + name, "must be a year such as 1950");
    }
    return text == null ? null : Integer.valueOf(text);
  }

  /** Whether the first of two words was chosen, or null if the option is absent. */
  private static @Nullable Boolean choice(
      SourceDefinition source, String name, String first, String second) {
    String text = source.options().get(name);
    if (text != null && !List.of(first, second).contains(text.toLowerCase(Locale.ROOT))) {
      throw source.refuse("options." + name, "must be '%s' or '%s'".formatted(first, second));
    }
    return text == null ? null : text.equalsIgnoreCase(first);
  }

  private static @Nullable Spelling spelling(@Nullable Boolean american) {
    return american == null ? null : american ? Spelling.AMERICAN : Spelling.EUROPEAN;
  }

  private static Set<String> list(SourceDefinition source, String name) {
    return Stream.of(source.options().getOrDefault(name, "").split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .collect(Collectors.toUnmodifiableSet());
  }
}
