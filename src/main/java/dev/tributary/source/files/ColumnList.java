package dev.tributary.source.files;

import static java.util.Objects.requireNonNullElse;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.config.SourceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Columns as text: {@code time TIMESTAMP, "unit price" DECIMAL(9, 2)}. */
public final class ColumnList {
  private static final Pattern COLUMN =
      Pattern.compile("\\s*(?:\"([^\"]+)\"|([^\\s\",]+))\\s+([^,(]+(?:\\([^)]*\\))?)\\s*(?:,|$)");
  private static final Pattern DECIMAL =
      Pattern.compile("DECIMAL ?\\( ?(\\d\\d?) ?, ?(\\d\\d?) ?\\)");
  private static final List<Type> PLAIN =
      List.of(
          Type.BOOLEAN,
          Type.BIGINT,
          Type.HUGEINT,
          Type.REAL,
          Type.DOUBLE,
          Type.VARCHAR,
          Type.BINARY,
          Type.DATE,
          Type.TIMESTAMP,
          Type.TIMESTAMPTZ,
          Type.INTERVAL,
          Type.MONTHS);

  private ColumnList() {}

  /** The columns in a source's option, or none if it is absent. */
  public static List<Field> of(SourceDefinition source, String option) {
    String text = source.options().getOrDefault(option, "").strip();
    List<Field> fields = new ArrayList<>();
    Matcher column = COLUMN.matcher(text);
    for (int at = 0; at < text.length(); at = column.end()) {
      Type type = column.region(at, text.length()).lookingAt() ? type(column.group(3)) : null;
      if (type == null) {
        throw source.refuse(
            "options." + option,
            "must be a list such as 'time TIMESTAMP, price DECIMAL(9, 2)', whose other types may be "
                + PLAIN);
      }
      String name = requireNonNullElse(column.group(1), column.group(2));
      if (fields.stream().anyMatch(field -> field.name().equals(name))) {
        throw source.refuse("options." + option, "has '" + name + "' twice");
      }
      fields.add(new Field(name, type));
    }
    return List.copyOf(fields);
  }

  /** The type of this name, unless it is nested or unknown. */
  static @Nullable Type type(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(decimal.group(2));
      return precision > 0 && precision <= Type.MAX_PRECISION && scale <= precision
          ? Type.decimal(precision, scale)
          : null;
    }
    return name.equals("UINT64")
        ? Type.HUGEINT
        : PLAIN.stream().filter(type -> type.toString().equals(name)).findAny().orElse(null);
  }
}
