package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvOptions.quote;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.csv.Reading.Misfit;
import dev.tributary.source.csv.Reading.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a column's reading by striking out those that some cell does not fit. */
final class ColumnGuess {
  private static final Logger LOG = Logger.getLogger(ColumnGuess.class.getName());

  /** Dates this close to 1970 are timestamps too. */
  private static final long TIMESTAMP_DAYS = Long.MAX_VALUE / Timestamps.NANOS_PER_DAY;

  private static final List<Type> TYPES =
      List.of(Type.BOOLEAN, Type.BIGINT, Type.DOUBLE, Type.DATE, Type.TIMESTAMP);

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
  private @Nullable Cell shortYear;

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
      long value = best.read(cell, layout.options());
      if (hasValues && (readings.size() == 1 || fitsTheRest(best, value))) {
        return;
      }
    } catch (Misfit _) {
      if (STRAY.matcher(cell.strip()).matches()) {
        stray = stray == null ? new Cell(line, cell) : stray;
        return;
      }
      if (layout.options().earliestYear() == null && DateCells.lacksCentury(cell.strip())) {
        shortYear = shortYear == null ? new Cell(line, cell) : shortYear;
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

  private boolean fits(Reading reading, String cell) {
    try {
      reading.read(cell, layout.options());
      return true;
    } catch (Misfit _) {
      return false;
    }
  }

  /**
   * How each file's part of one column is read, all as one type. Files with the same delimiter
   * settle each other's spellings where they can share one, and otherwise each keeps its own.
   *
   * @param ifEmpty the reading of a column without values
   */
  static List<Result> results(List<ColumnGuess> parts, Reading ifEmpty) {
    List<ColumnGuess> filled = parts.stream().filter(part -> part.hasValues).toList();
    if (filled.isEmpty() && parts.stream().allMatch(part -> part.shortYear == null)) {
      boolean text = parts.stream().anyMatch(part -> part.readings.isEmpty() || part.stray != null);
      return all(parts, text ? Reading.TEXT : ifEmpty);
    }
    // Another delimiter means another program or locale, whose spelling says nothing here.
    Map<Character, List<Reading>> shared = new HashMap<>();
    for (ColumnGuess part : filled) {
      shared
          .computeIfAbsent(part.layout.delimiter(), _ -> new ArrayList<>(part.readings))
          .retainAll(part.readings);
    }
    for (Type type : filled.isEmpty() ? List.of(Type.DATE) : TYPES) {
      if (filled.stream().noneMatch(part -> from(type, part.left(shared)).isEmpty())) {
        return parts.stream().map(part -> part.result(type, part.left(shared))).toList();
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

  private List<Reading> left(Map<Character, List<Reading>> shared) {
    List<Reading> common = shared.getOrDefault(layout.delimiter(), List.of());
    return common.isEmpty() ? readings : common;
  }

  /** The readings from the first of this type on. */
  private static List<Reading> from(Type type, List<Reading> left) {
    return left.stream().dropWhile(reading -> !reading.type().equals(type)).toList();
  }

  private Result result(Type type, List<Reading> left) {
    Reading best = from(type, left).getFirst();
    return new Result(name, best, doubt(best, left));
  }

  private @Nullable String doubt(Reading best, List<Reading> left) {
    if (shortYear != null) {
      return describe(
          shortYear,
          "looks like a date without its century; if the year comes last, set the option"
              + " earliest_year, as to 1950");
    }
    if (stray != null) {
      return describe(
          stray,
          "is not a %s like the other values; correct it, add it to the option null_values"
              .formatted(best.type()));
    }
    if (uncommon == null) {
      return null;
    }
    boolean rivals = left.stream().anyMatch(other -> other.spelling() != best.spelling());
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
