package dev.tributary.source.files;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A pattern of file names, with {@code *}, {@code **}, {@code ?}, {@code [a-z]} and {@code {a,b}}.
 */
final class Glob {
  private static final Pattern SPECIAL = Pattern.compile("[*?\\[{]");

  /** Each one multiplies the work of refusing a name. */
  private static final int MAX_STARS = 8;

  private final Pattern pattern;
  private final String start;

  /** It throws IllegalArgumentException, with a reason, if the text is no pattern. */
  Glob(String text) {
    this.start = text.substring(0, literalLength(text));
    StringBuilder regex = new StringBuilder();
    int braces = 0;
    int stars = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int close = c == '[' ? text.indexOf(']', i + 2) : -1;
      stars += c == '*' ? 1 : 0;
      if (text.startsWith("**/", i) && (i == 0 || text.charAt(i - 1) == '/')) {
        regex.append("(?:.*/)?");
        i += 2;
      } else if (text.startsWith("**", i)) {
        regex.append(".*");
        i++;
      } else if (close > 0) {
        regex.append(oneOf(text.substring(i + 1, close)));
        i = close;
      } else if (c == '{') {
        regex.append("(?:");
        braces++;
      } else if (braces > 0 && (c == ',' || c == '}')) {
        regex.append(c == ',' ? "|" : ")");
        braces -= c == '}' ? 1 : 0;
      } else {
        regex.append(c == '*' ? "[^/]*" : c == '?' ? "[^/]" : literal(c));
      }
    }
    if (stars > MAX_STARS) {
      throw new IllegalArgumentException("has more than " + MAX_STARS + " stars");
    }
    try {
      this.pattern = Pattern.compile(regex.toString(), Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("has a { without its }, or a range that is empty", e);
    }
  }

  private static String oneOf(String members) {
    boolean negated = members.length() > 1 && "!^".indexOf(members.charAt(0)) >= 0;
    StringBuilder set = new StringBuilder(negated ? "[^/" : "[");
    for (int i = negated ? 1 : 0; i < members.length(); i++) {
      set.append(members.charAt(i) == '-' ? "-" : literal(members.charAt(i)));
    }
    return set + "]";
  }

  private static String literal(char c) {
    return c < 0x80 && !Character.isLetterOrDigit(c) ? "\\" + c : String.valueOf(c);
  }

  /** How much of the text comes before its first special character. */
  static int literalLength(String text) {
    Matcher special = SPECIAL.matcher(text);
    return special.find() ? special.start() : text.length();
  }

  /** What every name that matches starts with. */
  String start() {
    return start;
  }

  boolean matches(String name) {
    return pattern.matcher(name).matches();
  }

  @SuppressWarnings("JdkObsolete") // Whether more input could match is just what is asked.
  boolean mayMatchBelow(String directory) {
    Matcher matcher = pattern.matcher(directory + "/");
    return matcher.matches() || matcher.hitEnd();
  }
}
