package dev.tributary.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Type;
import dev.tributary.source.relational.Selection;
import dev.tributary.source.relational.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's types as ours. What has no counterpart is text, as the server casts it. */
final class PostgresTypes {
  /** The built-in array types, and the types of their elements. */
  private static final Map<Integer, Integer> ELEMENTS =
      Map.ofEntries(
          Map.entry(1000, 16),
          Map.entry(1005, 21),
          Map.entry(1007, 23),
          Map.entry(1016, 20),
          Map.entry(1021, 700),
          Map.entry(1022, 701),
          Map.entry(1231, 1700),
          Map.entry(1009, 25),
          Map.entry(1015, 1043),
          Map.entry(2951, 2950),
          Map.entry(1182, 1082),
          Map.entry(1115, 1114),
          Map.entry(1185, 1184));

  /** A quoted element or a bare one, and what ends it. */
  private static final Pattern ELEMENT =
      Pattern.compile("(?s)\\G(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^{}\",]++))[,}]");

  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)");

  private PostgresTypes() {}

  static Type of(int oid, long modifier, Selection selection) {
    return switch (oid) {
      case 16 -> Type.BOOLEAN;
      case 17 -> Type.BINARY;
      case 20, 21, 23 -> Type.BIGINT;
      case 700 -> Type.REAL;
      case 701 -> Type.DOUBLE;
      case 1700 -> numeric(modifier, selection);
      case 1082 -> Type.DATE;
      case 1114 -> Type.TIMESTAMP;
      case 1184 -> Type.TIMESTAMPTZ;
      default ->
          ELEMENTS.containsKey(oid)
              ? Type.list(of(ELEMENTS.get(oid), modifier, selection))
              : Type.VARCHAR;
    };
  }

  /** The scale is 11 signed bits: it may be negative, or above the precision. */
  private static Type numeric(long modifier, Selection selection) {
    if (modifier < 0) {
      return selection.decimal(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }
    int precision = (int) (modifier - 4) >> 16;
    int scale = (int) (modifier - 4) << 21 >> 21;
    return scale < 0
        ? selection.decimal(precision - scale, 0)
        : selection.decimal(Math.max(precision, scale), scale);
  }

  /** An array of one dimension whose first index is 1. Any other is refused. */
  static List<@Nullable Object> list(Type element, String text) {
    List<@Nullable Object> values = new ArrayList<>();
    Matcher next = ELEMENT.matcher(text.substring(1));
    int end = text.equals("{}") ? 1 : 0;
    while (text.startsWith("{") && next.find()) {
      String quoted = next.group(1);
      byte[] value =
          (quoted == null ? next.group(2) : ESCAPE.matcher(quoted).replaceAll("$1"))
              .getBytes(UTF_8);
      values.add(
          "NULL".equals(next.group(2)) ? null : Texts.value(element, value, 0, value.length));
      end = next.end();
    }
    if (end != text.length() - 1) {
      throw new IllegalArgumentException();
    }
    return values;
  }
}
