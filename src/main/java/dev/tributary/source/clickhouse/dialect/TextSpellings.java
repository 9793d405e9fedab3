package dev.tributary.source.clickhouse.dialect;

import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Functions of text, which count code points. */
final class TextSpellings {
  /** A pattern of plain text, with or without a {@code %} at each end. */
  private static final Pattern SIMPLE = Pattern.compile("(%*+)([^%_\\\\]*+)(%*+)");

  private TextSpellings() {}

  /** Takes whether the server maps case by all of Unicode's rules, and not letter by letter. */
  static void addTo(Spellings spellings, boolean fullCaseMapping) {
    RegexSpellings.addTo(spellings);
    if (fullCaseMapping) {
      spellings.add("lower", "lowerUTF8({0})").add("upper", "upperUTF8({0})");
    }
    spellings
        .add("||", "concat({0}, {1})")
        .add("concat", TextSpellings::concat)
        .add("length", "toInt64(lengthUTF8({0}))")
        .add("octet_length", "toInt64(length({0}))")
        .add("substr", call -> isAtLeast(call, 1, 1), "substringUTF8({0}, {1})")
        .add(
            "substr",
            call -> isAtLeast(call, 1, 1) && isAtLeast(call, 2, 0),
            "substringUTF8({0}, {1}, {2})")
        .add("left", call -> isAtLeast(call, 1, 0), "substringUTF8({0}, 1, {1})")
        .add("right", call -> isAtLeast(call, 1, 1), "rightUTF8({0}, {1})")
        .add("strpos", TextSpellings::seeksText, "toInt64(positionUTF8({0}, {1}))")
        .add(
            "replace",
            call -> seeksText(call) && call.value(2) != null,
            "replaceAll({0}, {1}, {2})")
        .add("split_part", TextSpellings::splitPart)
        .add("reverse", "reverseUTF8({0})")
        .add("btrim", "trimBoth({0})")
        .add("ltrim", "trimLeft({0})")
        .add("rtrim", "trimRight({0})")
        .add("md5", "lower(hex(MD5({0})))")
        .add("starts_with", call -> search(call, false, true))
        .add("ends_with", call -> search(call, true, false))
        .add("contains", call -> search(call, true, true))
        .add("like", TextSpellings::like)
        .add("ilike", TextSpellings::ilike);
  }

  private static boolean isAtLeast(Call call, int index, long least) {
    return index < call.arity()
        && call.value(index) instanceof Long value
        && value >= least
        && value <= Integer.MAX_VALUE;
  }

  private static boolean seeksText(Call call) {
    return call.value(1) instanceof String sought && !sought.isEmpty();
  }

  private static String concat(Call call) {
    return call.arguments().stream()
        .map(part -> part.nullable() ? "ifNull(" + part.text() + ", '')" : part.text())
        .collect(Collectors.joining(", ", "concat(", ", '')"));
  }

  private static @Nullable String splitPart(Call call) {
    if (!seeksText(call) || !isAtLeast(call, 2, 1)) {
      return null;
    }
    String part =
        "splitByString(%s, ifNull(%s, ''))[%s]".formatted(call.text(1), call.text(0), call.text(2));
    return call.argument(0).nullable()
        ? "if(isNull(" + call.text(0) + "), NULL, " + part + ")"
        : part;
  }

  private static @Nullable String search(Call call, boolean anyBefore, boolean anyAfter) {
    return call.value(1) instanceof String sought
        ? search(call.argument(0), anyBefore, sought, anyAfter)
        : null;
  }

  private static String search(Sql value, boolean anyBefore, String sought, boolean anyAfter) {
    String bytes = Texts.isIntact(sought) ? Texts.bytes(value) : value.text();
    String literal = Literals.string(sought);
    if (!anyBefore) {
      return anyAfter
          ? "startsWith(" + bytes + ", " + literal + ")"
          : "(" + bytes + " = " + literal + ")";
    }
    String pattern = "%" + sought.replaceAll("[%_\\\\]", "\\\\$0") + "%";
    UnaryOperator<String> match =
        text -> anyAfter ? like(value, text, pattern) : "endsWith(" + text + ", " + literal + ")";
    String exact = match.apply(value.text());
    // A repair can swallow the last bytes of a value, so a match in the bytes is confirmed.
    return bytes.equals(value.text()) ? exact : "(" + match.apply(bytes) + " AND " + exact + ")";
  }

  private static @Nullable String like(Call call) {
    if (!(call.value(1) instanceof String pattern)) {
      return null;
    }
    var simple = SIMPLE.matcher(pattern);
    return simple.matches() && !simple.group(2).isEmpty()
        ? search(
            call.argument(0),
            !simple.group(1).isEmpty(),
            simple.group(2),
            !simple.group(3).isEmpty())
        : like(call.argument(0), call.text(0), plainEscapes(pattern));
  }

  /** Besides capitals, only the Kelvin sign and the long s fold to ASCII letters. */
  private static @Nullable String ilike(Call call) {
    if (!(call.value(1) instanceof String given) || !Texts.isAscii(given)) {
      return null;
    }
    String pattern = plainEscapes(given.toLowerCase(Locale.ROOT));
    String value = call.text(0);
    value = pattern.contains("k") ? "replaceAll(" + value + ", '\u212A', 'k')" : value;
    value = pattern.contains("s") ? "replaceAll(" + value + ", '\u017F', 's')" : value;
    return like(call.argument(0), "lower(" + value + ")", pattern);
  }

  /** ClickHouse merges the LIKEs under an OR, and fails if one holds an aggregate. */
  private static String like(Sql value, String text, String pattern) {
    String match = "(" + text + " LIKE " + Literals.string(pattern) + ")";
    return value.level() == Sql.Level.GROUP ? "identity" + match : match;
  }

  /** ClickHouse keeps a backslash before an ordinary character, and refuses one at the end. */
  private static String plainEscapes(String pattern) {
    StringBuilder plain = new StringBuilder();
    for (int i = 0; i < pattern.length(); i++) {
      char symbol = pattern.charAt(i);
      if (symbol == '\\') {
        symbol = i + 1 < pattern.length() ? pattern.charAt(++i) : symbol;
        plain.append("%_\\".indexOf(symbol) < 0 ? "" : "\\");
      }
      plain.append(symbol);
    }
    return plain.toString();
  }
}
