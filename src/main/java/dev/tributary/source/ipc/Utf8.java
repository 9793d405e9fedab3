package dev.tributary.source.ipc;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;

/**
 * Makes text valid UTF-8 exactly as ClickHouse's {@code toValidUTF8} does, so that a value is the
 * same whichever side repaired it. A run of invalid bytes becomes one U+FFFD, and a sequence that
 * would pass the value's end takes the rest of the value with it.
 */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final long REPLACEMENT = 0xBDBFEF;

  private Utf8() {}

  /** The column itself if it is valid. */
  public static Column repair(Column text, Arena arena) {
    return isAscii(text.data(), text.offset(0), text.offset(text.length())) || isValid(text)
        ? text
        : rewrite(text, arena);
  }

  private static boolean isAscii(Buffer data, int start, int end) {
    long seen = 0;
    int words = (end - start) >>> 3;
    for (int i = 0; i < words; i++) {
      seen |= data.getWord(start + i * 8L);
    }
    for (int at = start + words * 8; at < end; at++) {
      seen |= data.getByte(at);
    }
    return (seen & HIGH_BITS) == 0;
  }

  private static boolean isValid(Column text) {
    Buffer data = text.data();
    for (int row = 0; row < text.length(); row++) {
      int end = text.offset(row + 1);
      int at = text.offset(row);
      while (at < end) {
        long word = data.getWord(at);
        if ((word & 0x80) == 0) {
          at += Long.numberOfTrailingZeros(word & HIGH_BITS) >>> 3;
        } else if (declaredLength(word) <= end - at && isSequence(word)) {
          at += declaredLength(word);
        } else {
          return false;
        }
      }
    }
    return true;
  }

  private static Column rewrite(Column text, Arena arena) {
    Buffer offsets = arena.allocateZeroed((text.length() + 1L) * 4);
    Buffer data = arena.allocate(text.data().size());
    long out = 0;
    for (int row = 0; row < text.length(); row++) {
      int end = text.offset(row + 1);
      int at = text.offset(row);
      data.ensure(out + 3L * (end - at));
      boolean replacing = false;
      while (at < end) {
        long word = text.data().getWord(at);
        int length = declaredLength(word);
        boolean cut = length > end - at;
        if (!cut && isSequence(word)) {
          data.setWord(out, word);
          out += length;
          at += length;
          replacing = false;
          continue;
        }
        if (!replacing) {
          data.setWord(out, REPLACEMENT);
          out += 3;
        }
        replacing = true;
        at = cut ? end : at + 1;
      }
      if (out > IpcMessage.MAX_BODY) {
        throw IpcDecoder.corrupt("a column holds more than 2 GiB of text once repaired");
      }
      offsets.setInt(row + 1, (int) out);
    }
    return Column.bytes(text.type(), text.length(), text.validity(), offsets, data);
  }

  /** The length that the first byte announces; 1 if it starts no sequence. */
  private static int declaredLength(long word) {
    int ones = Integer.numberOfLeadingZeros(~((int) word << 24));
    return ones >= 2 && ones <= 4 ? ones : 1;
  }

  /** Whether the word starts with the shortest form of a code point that is no surrogate. */
  private static boolean isSequence(long word) {
    int first = (int) word & 0xff;
    int second = (int) (word >>> 8) & 0xff;
    return switch (declaredLength(word)) {
      case 1 -> first < 0x80;
      case 2 -> first >= 0xC2 && (word & 0xC000) == 0x8000;
      case 3 ->
          (word & 0xC0C000) == 0x808000
              && (first != 0xE0 || second >= 0xA0)
              && (first != 0xED || second < 0xA0);
      default ->
          (word & 0xC0C0C000L) == 0x80808000L
              && (first != 0xF0 || second >= 0x90)
              && (first < 0xF4 || (first == 0xF4 && second < 0x90));
    };
  }
}
