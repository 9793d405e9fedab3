package dev.tributary.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes the values of one type as JSON. One class serves all types, so no call is virtual. */
final class JsonValues {
  private static final long NULL = words("null")[0];
  private static final long TRUE = words("true")[0];
  private static final long FALSE = words("false")[0];
  private static final long CONTROL_ESCAPE = words("\\u00")[0];
  private static final long ONES = 0x0101010101010101L;
  private static final long MAX_SAFE_INTEGER = (1L << 53) - 1;

  /** A double gives back any decimal of so many digits. */
  private static final int SAFE_DIGITS = 15;

  private final Type.Kind kind;
  private final int scale;
  private final boolean zoned;
  private final boolean safeNumbers;
  private final TextBuffer out;
  private final NumberText numbers;
  private final TimeText times;
  private final JsonValues[] children;

  /** What stands before this value in an object, such as {@code ,"name":}. */
  private final long[] label;

  private final int labelBytes;

  JsonValues(Type type, String label, TextBuffer out, Style style) {
    this.kind = type.kind();
    this.scale = type.scale();
    this.zoned = kind == Type.Kind.TIMESTAMPTZ || (kind == Type.Kind.TIMESTAMP && style.zoned());
    this.safeNumbers = style.safeNumbers();
    this.out = out;
    this.numbers = new NumberText(out);
    this.times = new TimeText(out);
    this.children = members(type.children(), out, style);
    this.label = words(label);
    this.labelBytes = label.getBytes(UTF_8).length;
  }

  /** Parsers keep only one of two equal keys, so a repeated name gets a number: id, id_1. */
  private static JsonValues[] members(List<Field> fields, TextBuffer out, Style style) {
    Set<String> taken = new HashSet<>(fields.stream().map(Field::name).toList());
    Set<String> seen = new HashSet<>();
    JsonValues[] members = new JsonValues[fields.size()];
    for (int i = 0; i < members.length; i++) {
      String name = fields.get(i).name();
      if (!seen.add(name)) {
        int number = 1;
        while (!taken.add(name + "_" + number)) {
          number++;
        }
        name += "_" + number;
      }
      String key = new String(JsonStringEncoder.getInstance().quoteAsString(name));
      members[i] =
          new JsonValues(fields.get(i).type(), (i == 0 ? "\"" : ",\"") + key + "\":", out, style);
    }
    return members;
  }

  private static long[] words(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    long[] words = new long[bytes.length / 8 + 1];
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, words.length * 8));
    padded.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(words);
    return words;
  }

  /** Writes one row of a STRUCT's fields. */
  void putObject(Column[] fields, int row) {
    out.reserve(2);
    out.put('{');
    for (int i = 0; i < children.length; i++) {
      children[i].putLabel();
      children[i].put(fields[i], row);
    }
    out.reserve(1);
    out.put('}');
  }

  private void putLabel() {
    out.reserve(labelBytes);
    int last = label.length - 1;
    for (int i = 0; i < last; i++) {
      out.putWord(label[i], 8);
    }
    out.putWord(label[last], labelBytes & 7);
  }

  /** The caller has reserved room for a fixed-width value. */
  void put(Column column, int row) {
    if (column.isNull(row)) {
      out.putWord(NULL, 4);
      return;
    }
    Buffer values = column.values();
    switch (kind) {
      case NULL -> out.putWord(NULL, 4);
      case BOOLEAN -> {
        boolean value = values.getBit(row);
        out.putWord(value ? TRUE : FALSE, value ? 4 : 5);
      }
      case BIGINT -> putLong(values.getLong(row));
      case HUGEINT, DECIMAL -> putDecimal(values.getLong(2 * row + 1), values.getLong(2 * row));
      case REAL, DOUBLE -> putFloat(values.getDouble(row));
      case VARCHAR -> putString(column.data(), column.offset(row), column.offset(row + 1));
      case BINARY -> putHex(column.data(), column.offset(row), column.offset(row + 1));
      case DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL, MONTHS -> putTime(values.getLong(row));
      case LIST, MAP -> putElements(column, row);
      case STRUCT -> putObject(column.children().toArray(Column[]::new), row);
    }
  }

  private void putLong(long value) {
    if (safeNumbers && !isSafe(value)) {
      out.put('"');
      numbers.putLong(value);
      out.put('"');
    } else {
      numbers.putLong(value);
    }
  }

  private static boolean isSafe(long value) {
    return value >= -MAX_SAFE_INTEGER && value <= MAX_SAFE_INTEGER;
  }

  private void putDecimal(long high, long low) {
    int start = out.length();
    numbers.putDecimal(high, low, scale);
    if (safeNumbers
        && (scale == 0 ? high != low >> 63 || !isSafe(low) : digitsFrom(start) > SAFE_DIGITS)) {
      out.insert(start, '"', 1);
      out.put('"');
    }
  }

  /** The digits of the number just written, but for its leading zeros and its fraction's last. */
  private int digitsFrom(int start) {
    int end = out.length();
    while (out.get(end - 1) == '0') {
      end--;
    }
    int digits = 0;
    for (int i = start; i < end; i++) {
      if (out.get(i) > '0' || (digits > 0 && out.get(i) == '0')) {
        digits++;
      }
    }
    return digits;
  }

  private void putFloat(double value) {
    if (isFinite(value)) {
      putBareFloat(value);
    } else if (safeNumbers) {
      out.put('"');
      putBareFloat(value);
      out.put('"');
    } else {
      out.putWord(NULL, 4);
    }
  }

  private boolean isFinite(double value) {
    return kind == Type.Kind.DOUBLE ? Double.isFinite(value) : Float.isFinite((float) value);
  }

  /** A number, or NaN, Infinity or -Infinity without quotes. */
  void putBareFloat(double value) {
    if (!isFinite(value)) {
      String word = Float.toString((float) value);
      out.putAscii(word, 0, word.length());
    } else if (kind == Type.Kind.DOUBLE) {
      numbers.putDouble(value);
    } else {
      numbers.putFloat((float) value);
    }
  }

  private void putTime(long value) {
    out.put('"');
    putBareTime(value);
    out.put('"');
  }

  void putBareTime(long value) {
    switch (kind) {
      case DATE -> times.putDate(value);
      case INTERVAL -> times.putInterval(value);
      case MONTHS -> times.putMonths(value);
      default -> times.putTimestamp(value);
    }
    if (zoned) {
      out.put('Z');
    }
  }

  private void putString(Buffer data, int from, int to) {
    out.reserve(to - from);
    out.put('"');
    int position = from;
    while (position < to) {
      long word = data.getWord(position);
      int available = Math.min(8, to - position);
      int plain = plainBytes(word);
      if (plain >= available) {
        out.putWord(word, available);
        position += available;
      } else {
        out.putWord(word, plain);
        position += plain + 1;
        out.reserve(to - position);
        putEscape((int) (word >>> (8 * plain)) & 0xFF);
      }
    }
    out.put('"');
  }

  /** How many bytes come before the first control character, quote or backslash. */
  private static int plainBytes(long word) {
    long borrows =
        (word - ONES * ' ') | ((word ^ ONES * '"') - ONES) | ((word ^ ONES * '\\') - ONES);
    return Long.numberOfTrailingZeros(borrows & ~word & ONES * 0x80) >>> 3;
  }

  private void putEscape(int character) {
    int known = "\"\\\n\r\t\b\f".indexOf(character);
    if (known >= 0) {
      out.putWord('\\' | "\"\\nrtbf".charAt(known) << 8, 2);
    } else {
      out.putWord(CONTROL_ESCAPE, 4);
      putHexByte(character);
    }
  }

  private void putHex(Buffer data, int from, int to) {
    out.reserve(Math.multiplyExact(2, to - from));
    out.put('"');
    for (int i = from; i < to; i++) {
      putHexByte(data.getByte(i));
    }
    out.put('"');
  }

  private void putHexByte(int value) {
    out.put("0123456789abcdef".charAt(value >> 4 & 15));
    out.put("0123456789abcdef".charAt(value & 15));
  }

  private void putElements(Column column, int row) {
    Column elements = column.children().getFirst();
    int first = column.offset(row);
    int end = column.offset(row + 1);
    out.put(kind == Type.Kind.MAP ? '{' : '[');
    for (int i = first; i < end; i++) {
      out.reserve(1);
      if (i > first) {
        out.put(',');
      }
      if (kind == Type.Kind.MAP) {
        children[0].putEntry(elements, i);
      } else {
        children[0].put(elements, i);
      }
    }
    out.reserve(1);
    out.put(kind == Type.Kind.MAP ? '}' : ']');
  }

  /** JSON's keys are strings, so any other key is written as the string of its JSON. */
  private void putEntry(Column entries, int row) {
    int start = out.length();
    children[0].put(entries.children().get(0), row);
    if (out.get(start) != '"') {
      String key = new String(out.cut(start), UTF_8);
      out.put('"');
      out.putBytes(JsonStringEncoder.getInstance().quoteAsUTF8(key));
      out.put('"');
    }
    out.reserve(1);
    out.put(':');
    children[1].put(entries.children().get(1), row);
  }
}
