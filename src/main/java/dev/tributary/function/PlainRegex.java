package dev.tributary.function;

import org.jspecify.annotations.Nullable;

/**
 * A regular expression from the part of RE2's syntax on which engines agree, written so that RE2
 * and the JDK read it alike whatever their default flags.
 *
 * <p>Only single characters repeat, and each alternative and optional group takes at least one. So
 * a backtracking engine recurses no deeper than the pattern is long, and reads text on every path.
 *
 * @param takesText whether every match is at least one character long
 */
public record PlainRegex(String text, int groups, boolean takesText) {
  private static final int MAX_LENGTH = 300;

  /**
   * Null if the pattern is not plain.
   *
   * @param guarded whether to keep an engine from its shortcuts, by writing each literal as a class
   *     and starting each alternative with an empty group
   */
  public static @Nullable PlainRegex of(String pattern, boolean guarded) {
    if (pattern.length() > MAX_LENGTH) {
      return null;
    }
    Reader reader = new Reader(pattern, guarded);
    boolean takesText = reader.alternatives();
    return reader.plain && reader.at == pattern.length()
        ? new PlainRegex(reader.out.toString(), reader.groups, takesText)
        : null;
  }

  /** Each method copies one part of the pattern, and says whether that part must take text. */
  private static final class Reader {
    private final String pattern;
    private final boolean guarded;
    private final StringBuilder out = new StringBuilder();
    private boolean plain = true;
    private int at;
    private int groups;

    Reader(String pattern, boolean guarded) {
      this.pattern = pattern;
      this.guarded = guarded;
    }

    boolean alternatives() {
      boolean takesText = sequence();
      while (replace("|", guarded ? "|(?:)" : "|")) {
        plain &= takesText;
        takesText = sequence();
        plain &= takesText;
      }
      return takesText;
    }

    private boolean sequence() {
      boolean takesText = false;
      while (plain && at < pattern.length() && !isAt("|") && !isAt(")")) {
        if (!replace("^", "\\A") && !replace("$", "\\z")) {
          takesText |= isAt("(") ? group() : repeated();
        }
      }
      return takesText;
    }

    private boolean group() {
      if (!copy("(?:") && copy("(")) {
        groups++;
      }
      boolean takesText = alternatives();
      plain &= copy(")");
      boolean optional = copy("?");
      plain &= takesText || !optional;
      return takesText && !optional;
    }

    private boolean repeated() {
      if (copy("[")) {
        members();
      } else if (!replace(".", "[^\\n]") && !named("[", "]")) {
        out.append(guarded ? "[" : "");
        literal("*+?{}]");
        out.append(guarded ? "]" : "");
      }
      int start = at;
      boolean optional = copy("*") || copy("?") || (!copy("+") && isAt("{") && leastCount() == 0);
      if (at > start) {
        copy("?");
      }
      return !optional;
    }

    private int leastCount() {
      String counts = pattern.substring(at, Math.max(at, pattern.indexOf('}', at) + 1));
      plain &= counts.matches("\\{(0|[1-9][0-9]?)(,([1-9][0-9]?)?)?}");
      copy(counts);
      return counts.startsWith("{0") ? 0 : 1;
    }

    private void members() {
      copy("^");
      int first = at;
      do {
        if (!named("", "")) {
          literal(at == first || isAt("-]") ? "[]" : "[]-");
          if (!isAt("-]") && copy("-")) {
            literal("[]-");
          }
        }
      } while (plain && !copy("]"));
    }

    private boolean named(String before, String after) {
      return replace("\\d", before + "0-9" + after)
          || replace("\\w", before + "0-9A-Z_a-z" + after)
          || replace("\\s", before + "\\t\\n\\f\\r " + after);
    }

    private void literal(String reserved) {
      boolean escaped = replace("\\", "");
      int symbol = at < pattern.length() ? pattern.codePointAt(at) : 0;
      boolean punctuation = symbol > ' ' && symbol < 0x7f && !Character.isLetterOrDigit(symbol);
      plain &= symbol >= ' ' && Character.getType(symbol) != Character.SURROGATE;
      plain &= escaped ? punctuation : reserved.indexOf(symbol) < 0;
      out.append(punctuation && symbol != '_' ? "\\" : "").appendCodePoint(symbol);
      at += Character.charCount(symbol);
    }

    private boolean copy(String token) {
      return replace(token, token);
    }

    private boolean replace(String token, String spelling) {
      boolean found = isAt(token);
      if (found) {
        at += token.length();
        out.append(spelling);
      }
      return found;
    }

    private boolean isAt(String token) {
      return pattern.startsWith(token, at);
    }
  }
}
