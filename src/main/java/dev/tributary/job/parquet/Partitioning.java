package dev.tributary.job.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.config.YamlMap;
import dev.tributary.storage.ExportNames;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A destination's {@code partition_by}, and the names of its directories in Hive's style. */
record Partitioning(List<Part> parts) {
  private static final String KEY = "partition_by";
  private static final String NULL = ExportNames.NULL_PARTITION;
  private static final Pattern TIME = Pattern.compile("(?i)(day|hour) *\\( *(.+?) *\\)");

  /** What Linux's file systems allow a name. */
  private static final int MAX_NAME_BYTES = 255;

  /** A column's values, or with a period the days or hours of its times. */
  record Part(String column, @Nullable Period period) {
    /** What readers call the columns that this part's directories give. */
    List<String> keys() {
      return period == null ? List.of(column) : period.keys;
    }

    @Override
    public String toString() {
      return period == null ? column : ExportOptions.word(period) + "(" + column + ")";
    }
  }

  static Partitioning of(YamlMap yaml) {
    List<Part> parts = new ArrayList<>();
    Set<String> keys = new HashSet<>();
    for (String text : yaml.list(KEY)) {
      Matcher time = TIME.matcher(text.strip());
      Part part =
          time.matches()
              ? new Part(time.group(2), Period.valueOf(time.group(1).toUpperCase(Locale.ROOT)))
              : new Part(text.strip(), null);
      // Readers skip a directory that starts with _ or a dot, and not all of them unescape a key.
      if (part.period == null
          ? !part.column.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}_.-]*")
          : part.column.matches("(?s).*[(),].*")) {
        throw yaml.refuse(
            KEY,
            "must be a list such as [day(time), host], of day(COLUMN), hour(COLUMN) and columns"
                + " whose names start with a letter and have no spaces or signs but _ . -");
      }
      if (!part.keys().stream().allMatch(key -> keys.add(key.toLowerCase(Locale.ROOT)))) {
        throw yaml.refuse(KEY, "has a column twice, or more than one day() or hour()");
      }
      parts.add(part);
    }
    return new Partitioning(List.copyOf(parts));
  }

  @Nullable Period time() {
    return parts.stream().map(Part::period).filter(period -> period != null).findAny().orElse(null);
  }

  List<String> texts() {
    return parts.stream().map(Part::toString).toList();
  }

  static boolean canName(Type type) {
    return type.isInteger() || List.of(Type.VARCHAR, Type.BOOLEAN, Type.DATE).contains(type);
  }

  /**
   * A row's directory, with a slash at its end.
   *
   * @param values a column for each part, which for a time holds the numbers of its periods
   */
  String directory(List<Column> values, int row) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      Object value = values.get(i).get(row);
      for (int k = 0; k < part.keys().size(); k++) {
        String name = part.keys().get(k) + "=" + text(part, k, value, values.get(i).type());
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
          throw refuse(part, "that is too long for the name of a directory");
        }
        path.append(name).append('/');
      }
    }
    return path.toString();
  }

  private static String text(Part part, int key, @Nullable Object value, Type type) {
    if (value == null) {
      return NULL;
    }
    if (part.period != null) {
      return part.period.values((Long) value).get(key);
    }
    if (value.equals(NULL)) {
      throw refuse(part, NULL + ", which readers would take for NULL");
    }
    return escape((type.equals(Type.DATE) ? LocalDate.ofEpochDay((Long) value) : value).toString());
  }

  /** Only ASCII is escaped, since Hive's readers take each escape for a whole character. */
  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      // DuckDB takes the bare word for NULL.
      boolean isNull = i == 0 && text.equalsIgnoreCase("null");
      if (!isNull && (c > 127 || Character.isLetterOrDigit(c) || "_.-".indexOf(c) >= 0)) {
        escaped.append(c);
      } else {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      }
    }
    return escaped.toString();
  }

  private static QueryException refuse(Part part, String what) {
    return new QueryException(
        QueryException.Code.INVALID_VALUE,
        "Partition column '" + part.column + "' has a value " + what);
  }
}
