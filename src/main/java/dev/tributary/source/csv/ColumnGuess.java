package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvOptions.quote;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.csv.Reading.Misfit;
import dev.tributary.source.csv.Reading.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a column's reading by striking out those that some cell does not fit. */
final class ColumnGuess {
  private static final Logger LOG = Logger.getLogger(ColumnGuess.class.getName());

  /** Dates this close to 1970 are timestamps too. */
  private static final long TIMESTAMP_DAYS = Long.MAX_VALUE / Timestamps.NANOS_PER_DAY;

  private static final Pattern AMOUNT =
      Pattern.compile("-?\\p{Sc}\\h?-?[\\d.,]+|-?[\\d.,]+\\h?[\\p{Sc}%]");

  /**
   * Cells that do not make a column text, yet are no value: marks for none, spreadsheet errors,
   * units in brackets, accountants' negatives and full-width digits.
   */
  private static final Pattern STRAY =
      Pattern.compile(
          "(?i)n/?a|null|none|\\\\N|[-–—?]+|#[a-z/0]+[!?]|#N/A|0000-00-00.*"
              + "|\\(.{1,20}\\)|\\[.{1,20}]|[\\d.,]+-|[-－]?[０-９][０-９.．]*");

  /**
   * A column and how it is read.
   *
   * @param doubt why it cannot be read, if its cells could mean different things
   */
  record Result(String name, Reading reading, @Nullable String doubt) {}

  private record Cell(long line, String text) {}

  private final String name;
  private final Layout layout;
  private final List<Reading> readings = new ArrayList<>();
  private boolean hasValues;
  private @Nullable Cell stray;
  private @Nullable Cell uncommon;

  ColumnGuess(String name, Layout layout) {
    this.name = name;
    this.layout = layout;
    CsvOptions options = layout.options();
    if (!options.isText(name)) {
      readings.add(new Reading(Type.BOOLEAN, Spelling.COMMON));
      offer(options.numbers(), Type.BIGINT, Type.DOUBLE);
      offer(options.dates(), Type.DATE, Type.TIMESTAMP);
    }
  }

  private void offer(@Nullable Spelling given, Type narrow, Type wide) {
    for (Spelling spelling : given == null ? List.of(Spelling.values()) : List.of(given)) {
      Reading wider = new Reading(wide, spelling);
      readings.add(new Reading(narrow, spelling));
      // Semicolons come with decimal commas, so there 1.234 may well be a whole number.
      if (layout.delimiter() != ';' || !wider.equals(new Reading(Type.DOUBLE, Spelling.COMMON))) {
        readings.add(wider);
      }
    }
  }

  void add(long line, String cell) {
    if (readings.isEmpty() || layout.options().isNull(cell) || cell.isBlank()) {
      return;
    }
    Reading best = readings.getFirst();
    try {
      long value = best.read(cell);
      if (hasValues && (readings.size() == 1 || fitsTheRest(best, value))) {
        return;
      }
    } catch (Misfit _) {
      if (STRAY.matcher(cell.strip()).matches()) {
        stray = stray == null ? new Cell(line, cell) : stray;
        return;
      }
    }
    readings.removeIf(reading -> !fits(reading, cell));
    if (readings.isEmpty() && (hasValues || AMOUNT.matcher(cell).matches())) {
      String reason =
          "makes the column text, which does not sort or add up as values do; correct it";
      LOG.warning(describe(new Cell(line, cell), reason));
    }
    hasValues = true;
    if (uncommon == null && readings.stream().noneMatch(r -> r.spelling() == Spelling.COMMON)) {
      uncommon = new Cell(line, cell);
    }
  }

  /** Whether a value of the best reading is sure to fit the others that are left. */
  private static boolean fitsTheRest(Reading best, long value) {
    return best.spelling() == Spelling.COMMON
        && switch (best.type().kind()) {
          case BIGINT -> Math.abs((double) value) < NumberCells.MAX_EXACT_DOUBLE;
          case DATE -> Math.abs(value) < TIMESTAMP_DAYS;
          case DOUBLE -> false;
          default -> true;
        };
  }

  private static boolean fits(Reading reading, String cell) {
    try {
      reading.read(cell);
      return true;
    } catch (Misfit _) {
      return false;
    }
  }

  /**
   * How each file's part of one column is read, all as one type. Files settle each other's
   * spellings where they can share one, and otherwise each keeps its own.
   *
   * @param ifEmpty the reading of a column without values
   */
  static List<Result> results(List<ColumnGuess> parts, Reading ifEmpty) {
    List<ColumnGuess> filled = parts.stream().filter(part -> part.hasValues).toList();
    if (filled.isEmpty()) {
      boolean text = parts.stream().anyMatch(part -> part.readings.isEmpty() || part.stray != null);
      return all(parts, text ? Reading.TEXT : ifEmpty);
    }
    List<Reading> shared = new ArrayList<>(filled.getFirst().readings);
    filled.forEach(part -> shared.retainAll(part.readings));
    if (!shared.isEmpty()) {
      return parts.stream().map(part -> part.result(shared)).toList();
    }
    for (Type type : List.of(Type.BIGINT, Type.DOUBLE, Type.DATE, Type.TIMESTAMP)) {
      if (filled.stream().noneMatch(part -> part.from(type).isEmpty())) {
        return parts.stream().map(part -> part.result(part.from(type))).toList();
      }
    }
    if (filled.stream().noneMatch(part -> part.readings.isEmpty())) {
      LOG.warning(
          "Source '%s': column %s is text, since its files hold values of different types"
              .formatted(parts.getFirst().layout.options().source(), quote(parts.getFirst().name)));
    }
    return all(parts, Reading.TEXT);
  }

  private static List<Result> all(List<ColumnGuess> parts, Reading reading) {
    return parts.stream().map(part -> new Result(part.name, reading, null)).toList();
  }

  /** The readings that are left, from the first of this type on. */
  private List<Reading> from(Type type) {
    return readings.stream().dropWhile(reading -> !reading.type().equals(type)).toList();
  }

  private Result result(List<Reading> left) {
    return new Result(name, left.getFirst(), doubt(left));
  }

  private @Nullable String doubt(List<Reading> left) {
    Reading best = left.getFirst();
    if (stray != null) {
      return describe(
          stray,
          "is not a %s like the other values; correct it, add it to the option null_values"
              .formatted(best.type()));
    }
    if (uncommon == null) {
      return null;
    }
    boolean rivals = left.getLast().spelling() != best.spelling();
    if (!best.type().isNumber()) {
      return rivals
          ? describe(
              uncommon,
              "may have the day or the month first; set the option date_order to dmy or mdy")
          : null;
    }
    // Between commas, "1,5" is as likely to be a list.
    boolean unusual =
        best.spelling() == Spelling.EUROPEAN
            && layout.delimiter() == ','
            && layout.options().numbers() == null;
    return rivals || unusual
        ? describe(
            uncommon, "can be read in two ways; set the option decimal_separator to '.' or ','")
        : null;
  }

  private String describe(Cell cell, String reason) {

    return layout
        .options()
        .at(
            cell.line(),
            "%s in column %s %s, or add the column to the option text_columns"
                .formatted(quote(cell.text()), quote(name), reason));
  }
}
