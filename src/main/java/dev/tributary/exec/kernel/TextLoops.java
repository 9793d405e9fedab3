package dev.tributary.exec.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.function.LikePattern;
import org.jspecify.annotations.Nullable;

/** Functions that work on UTF-8 without decoding it. */
final class TextLoops {
  /** Text is matched on the heap, and copied there so many bytes at a time. */
  private static final int WINDOW = 1 << 15;

  private TextLoops() {}

  static void length(Vector[] in, Output out) {
    Vector text = in[0];
    for (int row = 0; row < out.rows(); row++) {
      out.setLong(row, Bytes.codePoints(text.column().data(), text.start(row), text.end(row)));
    }
  }

  static Output.@Nullable Loop findMatch(Expr.Call call) {
    if (!(Kernels.constant(call, 1) instanceof String text)
        || 2 * text.length() + 2 > LikePattern.MAX_LENGTH) {
      return null;
    }
    String literal = text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_");
    LikePattern pattern =
        new LikePattern(
            switch (call.function()) {
              case "starts_with" -> literal + "%";
              case "ends_with" -> "%" + literal;
              case "contains" -> "%" + literal + "%";
              case "ilike" -> LikePattern.foldCase(text);
              default -> text;
            });
    boolean ignoreCase = call.isCall("ilike");
    boolean ascii = text.chars().allMatch(symbol -> symbol < 0x80);
    return (in, out) -> match(pattern, ignoreCase, ascii, in[0], out);
  }

  private static void match(
      LikePattern pattern, boolean ignoreCase, boolean asciiPattern, Vector text, Output out) {
    byte[] window = new byte[0];
    int windowStart = 0;
    int windowEnd = 0;
    // One search of the whole window, which the JDK vectorises, rules out most rows.
    String needle = ignoreCase ? "" : pattern.needle();
    String haystack = "";
    int next = -1;
    for (int row = 0; row < out.rows(); row++) {
      int end = text.end(row);
      if (end <= next || !out.isWanted(row)) {
        continue;
      }
      int start = text.start(row);
      if (end > windowEnd) {
        int size = Math.max(end - start, Math.min(WINDOW, text.end(out.rows() - 1) - start));
        window = size > window.length ? new byte[size] : window;
        text.column().data().getBytes(start, window, 0, size);
        windowStart = start;
        windowEnd = start + size;
        haystack = needle.isEmpty() ? "" : new String(window, 0, size, ISO_8859_1);
        next = -1;
      }
      if (next < start && !needle.isEmpty()) {
        int found = haystack.indexOf(needle, start - windowStart);
        next = found < 0 ? windowEnd : windowStart + found;
        if (end <= next) {
          continue;
        }
      }
      int from = start - windowStart;
      int to = end - windowStart;
      if (ignoreCase
          && !foldAscii(window, from, to)
          && (!asciiPattern || mayFoldToAscii(window, from, to))) {
        out.defer(row);
      } else {
        out.setBit(row, pattern.matches(window, from, to));
      }
    }
  }

  /** Puts ASCII letters in lower case, and says whether all is ASCII. */
  private static boolean foldAscii(byte[] text, int from, int to) {
    int seen = 0;
    for (int i = from; i < to; i++) {
      seen |= text[i];
      text[i] = (byte) (text[i] >= 'A' && text[i] <= 'Z' ? text[i] + 32 : text[i]);
    }
    return seen >= 0;
  }

  /** Beyond ASCII, only the long s (C5 BF) and the Kelvin sign (E2 84 AA) fold into it. */
  private static boolean mayFoldToAscii(byte[] text, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if ((text[i] == (byte) 0xbf && text[i - 1] == (byte) 0xc5)
          || (text[i] == (byte) 0xaa && text[i - 1] == (byte) 0x84)) {
        return true;
      }
    }
    return false;
  }

  /** A kernel for {@code substr} with a constant position and length, if this is one. */
  static @Nullable Kernel substring(Expr.Call call, Kernel argument) {
    Object given =
        call.arguments().size() > 2 ? Kernels.constant(call, 2) : (Object) Long.MAX_VALUE;
    if (!(Kernels.constant(call, 1) instanceof Long start
        && start >= 1
        && given instanceof Long length
        && length >= 0)) {
      return null;
    }
    return frame -> substring(argument.evaluate(frame), start - 1, length, frame);
  }

  private static Vector substring(Vector text, long skipped, long length, Frame frame) {
    Buffer source = text.column().data();
    Buffer offsets = frame.arena().allocate((frame.rows() + 1L) * 4);
    Buffer data = frame.arena().allocate(frame.rows());
    int size = 0;
    offsets.setInt(0, 0);
    for (int row = 0; row < frame.rows(); row++) {
      int from = Bytes.skip(source, text.start(row), text.end(row), skipped);
      int count = Bytes.skip(source, from, text.end(row), length) - from;
      data.ensure(Math.addExact(size, count));
      data.copyWords(size, source, from, count);
      size += count;
      offsets.setInt(row + 1, size);
    }
    return Vector.of(Column.bytes(Type.VARCHAR, frame.rows(), frame.validity(text), offsets, data));
  }
}
