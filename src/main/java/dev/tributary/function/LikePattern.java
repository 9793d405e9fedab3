package dev.tributary.function;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A LIKE pattern over UTF-8 bytes, as the segments between its {@code %} signs. Each segment is
 * matched at the first place where it fits, so there is no backtracking and the time is linear in
 * the text. Used by one thread at a time.
 */
public final class LikePattern {
  public static final int MAX_LENGTH = 1 << 16;

  /** Up to this length a segment is simply tried at each place. */
  private static final int SHORT_SEGMENT = 16;

  private static final byte PERCENT = (byte) 0xfe;

  /** Stands for {@code _} in a segment. Like {@link #PERCENT}, it never occurs in UTF-8. */
  private static final byte ANY = (byte) 0xff;

  private final byte[][] segments;
  private final @Nullable Search[] searches;

  /** A backslash makes the next character literal; at the end it stands for itself. */
  public LikePattern(String pattern) {
    if (pattern.length() > MAX_LENGTH) {
      throw Errors.invalidValue("A LIKE pattern is longer than " + MAX_LENGTH + " characters");
    }
    byte[] bytes = pattern.getBytes(UTF_8);
    List<byte[]> parts = new ArrayList<>();
    byte[] segment = new byte[bytes.length];
    int length = 0;
    for (int i = 0; i < bytes.length; i++) {
      byte symbol =
          switch (bytes[i]) {
            case '%' -> PERCENT;
            case '_' -> ANY;
            case '\\' -> i + 1 < bytes.length ? bytes[++i] : bytes[i];
            default -> bytes[i];
          };
      if (symbol == PERCENT) {
        parts.add(Arrays.copyOf(segment, length));
        length = 0;
      } else {
        segment[length++] = symbol;
      }
    }
    parts.add(Arrays.copyOf(segment, length));
    segments = parts.toArray(byte[][]::new);
    searches = new Search[segments.length];
    for (int i = 1; i < segments.length - 1; i++) {
      searches[i] = segments[i].length > SHORT_SEGMENT ? new Search(segments[i]) : null;
    }
  }

  /** Some bytes, one to a character, that lie inside every match; empty if no search would help. */
  public String needle() {
    String longest = "";
    for (int i = 1; i < segments.length - 1; i++) {
      String literal = new String(segments[i], ISO_8859_1).replaceFirst("(?s)\u00ff.*", "");
      longest = literal.length() > longest.length() ? literal : longest;
    }
    return longest.substring(0, Math.min(longest.length(), SHORT_SEGMENT));
  }

  boolean matches(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return matches(bytes, 0, bytes.length);
  }

  public boolean matches(byte[] text, int from, int to) {
    int position = startsWith(text, from, to);
    int last = segments.length - 1;
    if (last == 0) {
      return position == to;
    }
    for (int i = 1; i < last && position >= 0; i++) {
      Search search = searches[i];
      position =
          search == null ? find(segments[i], text, position, to) : search.find(text, position, to);
    }
    return position >= 0 && endsWith(segments[last], text, position, to);
  }

  /** Where the first segment ends, or -1. Most have no wildcard, and are compared at once. */
  private int startsWith(byte[] text, int from, int to) {
    byte[] segment = segments[0];
    int end = from + Math.min(segment.length, to - from);
    int differing = Arrays.mismatch(segment, 0, segment.length, text, from, end);
    if (differing < 0) {
      return end;
    }
    return segment[differing] == ANY ? matchAt(segment, text, from, to) : -1;
  }

  /** Where the segment's first occurrence ends, or -1. */
  private static int find(byte[] segment, byte[] text, int from, int to) {
    if (segment.length == 0) {
      return from;
    }
    byte first = segment[0];
    for (int start = from; start <= to - segment.length; start++) {
      if (text[start] == first || (first == ANY && !isContinuation(text[start]))) {
        int end = matchAt(segment, text, start, to);
        if (end >= 0) {
          return end;
        }
      }
    }
    return -1;
  }

  private static int matchAt(byte[] segment, byte[] text, int from, int to) {
    int position = from;
    for (byte symbol : segment) {
      if (position == to || (symbol != text[position] && symbol != ANY)) {
        return -1;
      }
      do {
        position++;
      } while (symbol == ANY && position < to && isContinuation(text[position]));
    }
    return position;
  }

  private static boolean endsWith(byte[] segment, byte[] text, int from, int to) {
    int position = to;
    for (int i = segment.length - 1; i >= 0; i--) {
      do {
        position--;
      } while (segment[i] == ANY && position > from && isContinuation(text[position]));
      if (position < from || (segment[i] != text[position] && segment[i] != ANY)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xc0) == 0x80;
  }

  /** Maps each code point to one spelling for all its cases, so that {@code _} still takes one. */
  public static String foldCase(String text) {
    StringBuilder folded = new StringBuilder(text.length());
    text.codePoints()
        // The Turkish dotted and dotless I have no simple folding.
        .map(c -> c == 0x130 || c == 0x131 ? c : Character.toLowerCase(Character.toUpperCase(c)))
        .forEach(folded::appendCodePoint);
    return folded.toString();
  }

  /** The Shift-And search: one bit for each prefix of the segment that ends at the current byte. */
  private static final class Search {
    private final long[][] accepting;
    private final long[] wildcards;
    private final long[] state;
    private final int last;

    Search(byte[] segment) {
      int words = Buffer.words(segment.length);
      accepting = new long[256][words];
      wildcards = new long[words];
      state = new long[words];
      last = segment.length - 1;
      for (int i = 0; i < segment.length; i++) {
        (segment[i] == ANY ? wildcards : accepting[segment[i] & 0xff])[i >>> 6] |= 1L << i;
      }
    }

    int find(byte[] text, int from, int to) {
      Arrays.fill(state, 0);
      for (int position = from; position < to; position++) {
        // A wildcard takes a character's first byte, and stays put through the rest.
        boolean inside = isContinuation(text[position]);
        long carry = 1;
        for (int word = 0; word < state.length; word++) {
          long before = state[word];
          long advanced = before << 1 | carry;
          state[word] =
              (advanced & accepting[text[position] & 0xff][word])
                  | (wildcards[word] & (inside ? before : advanced));
          carry = before >>> 63;
        }
        boolean whole = position + 1 == to || !isContinuation(text[position + 1]);
        if (whole && (state[last >>> 6] >>> last & 1) != 0) {
          return position + 1;
        }
      }
      return -1;
    }
  }
}
