package dev.tributary.function;

import java.util.List;

/** Text counted by code point, and the bound on what a function may build. */
public final class Text {
  /** Row-wise results are built on the heap, outside the query's memory budget. */
  public static final int MAX_LENGTH = 1 << 24;

  private Text() {}

  static void checkLength(long length) {
    if (length > MAX_LENGTH) {
      throw Errors.invalidValue("A function's result is longer than " + MAX_LENGTH + " characters");
    }
  }

  static long length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** The code points from {@code from} up to {@code to}, counted from 0 and clamped to the text. */
  static String slice(String text, long from, long to) {
    long length = length(text);
    int start = Math.clamp(from, 0, (int) length);
    int end = Math.clamp(to, start, (int) length);
    int offset = text.offsetByCodePoints(0, start);
    return text.substring(offset, text.offsetByCodePoints(offset, end - start));
  }

  static String join(String separator, List<String> parts) {
    checkLength(
        parts.stream().mapToLong(part -> (long) part.length() + separator.length()).sum()
            - separator.length());
    return String.join(separator, parts);
  }
}
