package dev.tributary.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.tributary.batch.QueryException;
import java.util.stream.IntStream;

/** Refuses the patterns that RE2/J cannot compile in bounded time and memory. */
final class RegexLimits {
  private static final int MAX_SIZE = 10_000;
  private static final int MAX_DEPTH = 100;
  private static final int FIRST_UNFOLDABLE = 0x1c80;
  private static final int LAST_UNFOLDABLE = 0x1c88;
  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*i");
  private static final Pattern CODE_ESCAPE = Pattern.compile("\\\\x\\{0*([0-9A-Fa-f]{1,6})\\}");

  private RegexLimits() {}

  static QueryException tooLarge(String pattern) {
    return Errors.invalidValue("The regular expression " + Errors.quote(pattern) + " is too large");
  }

  /** Nine old Cyrillic letters are missing from RE2/J's case table, and folding one never ends. */
  static void checkFolding(String pattern) {
    if (!IGNORES_CASE.matcher(pattern).find()) {
      return;
    }
    int[] symbols = symbols(pattern);
    for (int i = 0; i < symbols.length; i++) {
      int dash = i >= 1 && symbols[i - 1] == '\\' ? i - 2 : i - 1;
      int low =
          dash >= 1 && symbols[dash] == '-' ? Math.min(symbols[dash - 1], symbols[i]) : symbols[i];
      if (low <= LAST_UNFOLDABLE && symbols[i] >= FIRST_UNFOLDABLE) {
        throw Errors.invalidValue(
            "A regular expression that ignores case cannot name U+1C80 to U+1C88, or a range with them");
      }
    }
  }

  /** The code points, with escapes of code points decoded. */
  private static int[] symbols(String pattern) {
    IntStream.Builder symbols = IntStream.builder();
    Matcher escape = CODE_ESCAPE.matcher(pattern);
    int copied = 0;
    while (escape.find()) {
      pattern.substring(copied, escape.start()).codePoints().forEach(symbols);
      symbols.add(Integer.parseInt(escape.group(1), 16));
      copied = escape.end();
    }
    pattern.substring(copied).codePoints().forEach(symbols);
    return symbols.build().toArray();
  }

  /** RE2/J expands counted repeats without a bound, so a short pattern could fill the heap. */
  static void checkSize(String pattern) {
    long[] sizes = new long[MAX_DEPTH + 1];
    int depth = 0;
    long last = 0;
    for (int i = 0; i < pattern.length(); i++) {
      char symbol = pattern.charAt(i);
      int times = symbol == '{' ? repeatCount(pattern, i + 1) : 0;
      if (times > 0) {
        sizes[depth] += last * (times - 1);
        last *= times;
        i = pattern.indexOf('}', i);
      } else if (symbol == '(') {
        sizes[++depth] = 1;
      } else if (symbol == ')' && depth > 0) {
        last = sizes[depth--];
        sizes[depth] += last;
      } else {
        last = 1;
        sizes[depth]++;
        i = endOfAtom(pattern, i);
      }
      if (depth == MAX_DEPTH || sizes[depth] > MAX_SIZE || i > MAX_SIZE) {
        throw tooLarge(pattern);
      }
    }
  }

  /** The larger bound of the counted repeat whose digits start here, or 0. */
  private static int repeatCount(String pattern, int from) {
    int most = 0;
    int bound = 0;
    for (int i = from; i < pattern.length(); i++) {
      char symbol = pattern.charAt(i);
      if (symbol != ',' && (symbol < '0' || symbol > '9')) {
        return symbol == '}' ? most : 0;
      }
      bound = symbol == ',' ? 0 : Math.min(bound * 10 + symbol - '0', MAX_SIZE);
      most = Math.max(most, bound);
    }
    return 0;
  }

  /** The last index of the escape, quotation, class or single character that starts here. */
  static int endOfAtom(String pattern, int start) {
    if (pattern.startsWith("\\Q", start) || pattern.startsWith("\\x{", start)) {
      boolean quoted = pattern.charAt(start + 1) == 'Q';
      int end = pattern.indexOf(quoted ? "\\E" : "}", start);
      return end < 0 ? pattern.length() : end + (quoted ? 1 : 0);
    }
    if (pattern.charAt(start) != '[') {
      return pattern.charAt(start) == '\\' ? start + 1 : start;
    }
    int first = start + (pattern.startsWith("[^", start) ? 2 : 1);
    int i = first;
    while (i < pattern.length() && (i == first || pattern.charAt(i) != ']')) {
      int named = pattern.startsWith("[:", i) ? pattern.indexOf(":]", i) : -1;
      i = named >= 0 ? named + 2 : i + (pattern.charAt(i) == '\\' ? 2 : 1);
    }
    return i;
  }
}
