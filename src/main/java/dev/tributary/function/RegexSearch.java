package dev.tributary.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a pattern's matches in one text after another, in time linear in the text. The JDK's engine
 * is many times faster than RE2/J but backtracks, so it gets only a {@link PlainRegex}, and hands a
 * text over once it has read it too often. Used by one thread at a time.
 */
final class RegexSearch {
  private static final int READS_PER_CHARACTER = 16;

  private final Matcher linear;
  private final java.util.regex.@Nullable Matcher quick;
  private final Metered metered = new Metered();
  private java.util.regex.@Nullable Matcher current;

  /** Takes the pattern with its flags written into it. */
  RegexSearch(String pattern) {
    // The pattern as it was written decides what is an error.
    Pattern written = Pattern.compile(pattern);
    String unmerged = unmerged(pattern);
    linear = (unmerged.equals(pattern) ? written : Pattern.compile(unmerged)).matcher("");
    PlainRegex plain = PlainRegex.of(pattern, false);
    quick = plain == null ? null : java.util.regex.Pattern.compile(plain.text()).matcher("");
  }

  /**
   * RE2/J merges alternatives that start with the same letter even if only one ignores its case, so
   * that {@code A.|[aA]} misses "a". Where a pattern could be such, each gets an empty start.
   */
  private static String unmerged(String pattern) {
    String body = pattern.replaceFirst("^\\(\\?[-imsU]+\\)", "");
    if (!body.contains("[") && !body.contains("(?")) {
      return pattern;
    }
    StringBuilder result = new StringBuilder();
    for (int from = 0, to; from < pattern.length(); from = to) {
      to = Math.min(RegexLimits.endOfAtom(pattern, from) + 1, pattern.length());
      result.append(pattern, from, to).append(pattern.charAt(from) == '|' ? "(?:)" : "");
    }
    return result.toString();
  }

  RegexSearch in(String text) {
    metered.text = text;
    metered.reads = READS_PER_CHARACTER * (text.length() + 16L);
    current = quick == null ? null : quick.reset(metered);
    linear.reset(text);
    return this;
  }

  boolean find(int from) {
    if (current != null) {
      try {
        return current.find(from);
      } catch (Exhausted _) {
        current = null;
      }
    }
    return linear.find(from);
  }

  int start() {
    return current == null ? linear.start() : current.start();
  }

  int end() {
    return current == null ? linear.end() : current.end();
  }

  int groupCount() {
    return linear.groupCount();
  }

  /** Null for a group that took no part. */
  @Nullable String group(int index) {
    return current == null ? linear.group(index) : current.group(index);
  }

  @Nullable Integer indexOf(String name) {
    return linear.pattern().namedGroups().get(name);
  }

  private static final class Metered implements CharSequence {
    private String text = "";
    private long reads;

    @Override
    public char charAt(int index) {
      if (--reads < 0) {
        throw new Exhausted();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  private static final class Exhausted extends RuntimeException {
    Exhausted() {
      super(null, null, false, false);
    }
  }
}
