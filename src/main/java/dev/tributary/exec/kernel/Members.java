package dev.tributary.exec.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * IN with a list of constants, as an open-addressed set. A long or a double is its own key; text
 * and 128-bit numbers are keyed by a hash of their bytes, and then compared.
 */
final class Members implements Kernel {
  private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;
  private static final long[] NO_WORDS = {};

  private final Kernel argument;
  private final Type.Layout layout;
  private final long[] keys;

  /** Per slot: null if it is free, else the member's length in bytes and then its words. */
  private final long[] @Nullable [] spans;

  private final int shift;
  private boolean hasNull;

  Members(Expr.Call call, Kernel argument) {
    Type type = call.argument(0).type();
    int capacity = Integer.highestOneBit(call.arguments().size()) * 8;
    this.argument = argument;
    this.layout = type.layout();
    this.keys = new long[capacity];
    this.spans = new long[capacity][];
    this.shift = Long.numberOfLeadingZeros(capacity - 1L);
    for (int i = 1; i < call.arguments().size(); i++) {
      switch (Kernels.constant(call, i)) {
        case null -> hasNull = true;
        case Long value -> add(value, NO_WORDS);
        case Double value -> add(ComparisonLoops.orderKey(value), NO_WORDS);
        case BigDecimal value -> {
          BigInteger unscaled = value.setScale(type.scale()).unscaledValue();
          addSpan(new long[] {16, unscaled.longValue(), unscaled.shiftRight(64).longValue()});
        }
        case String value -> addBytes(value.getBytes(UTF_8));
        case Object value -> addBytes((byte[]) value);
      }
    }
  }

  static boolean canHold(Expr.Call call) {
    Type type = call.argument(0).type();
    return !type.isNested()
        && type.layout() != Type.Layout.BIT
        && call.arguments().stream().skip(1).allMatch(Expr.Constant.class::isInstance);
  }

  private void addBytes(byte[] bytes) {
    long[] span = new long[1 + Math.ceilDiv(bytes.length, 8)];
    span[0] = bytes.length;
    ByteBuffer.wrap(Arrays.copyOf(bytes, 8 * (span.length - 1)))
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(span, 1, span.length - 1);
    addSpan(span);
  }

  private void addSpan(long[] span) {
    add(Arrays.stream(span).reduce(0, Members::mix), span);
  }

  private void add(long key, long[] span) {
    int slot = firstSlot(key);
    while (spans[slot] != null && (keys[slot] != key || !Arrays.equals(spans[slot], span))) {
      slot = (slot + 1) & (keys.length - 1);
    }
    keys[slot] = key;
    spans[slot] = span;
  }

  private static long mix(long hash, long word) {
    return Long.rotateLeft((hash ^ word) * MULTIPLIER, 29);
  }

  private int firstSlot(long key) {
    return (int) ((mix(0, key) * MULTIPLIER) >>> shift);
  }

  @Override
  public Vector evaluate(Frame frame) {
    Vector value = argument.evaluate(frame);
    Buffer found =
        frame.bitmap(word -> probe(value, word * 64, Math.min(frame.rows(), word * 64 + 64)));
    Buffer validity =
        hasNull
            ? frame.bitmap(word -> value.validWord(word) & found.getLong(word))
            : frame.validity(value);
    return frame.booleans(validity, found);
  }

  private long probe(Vector value, int from, int to) {
    Buffer data = value.column().data();
    long bits = 0;
    for (int row = from; row < to; row++) {
      boolean found =
          switch (layout) {
            case LONG -> contains(value.getLong(row), data, 0, 0);
            case DOUBLE -> contains(ComparisonLoops.orderKey(value.getDouble(row)), data, 0, 0);
            case INT128 -> containsSpan(data, 16L * (row & value.mask()), 16);
            default -> containsSpan(data, value.start(row), value.end(row) - value.start(row));
          };
      bits |= (found ? 1L : 0L) << row;
    }
    return bits;
  }

  private boolean containsSpan(Buffer data, long from, int length) {
    long hash = mix(0, length);
    for (int i = 0; i < length; i += 8) {
      hash = mix(hash, Bytes.word(data, from + i, from + length));
    }
    return contains(hash, data, from, length);
  }

  private boolean contains(long key, Buffer data, long from, int length) {
    for (int slot = firstSlot(key); ; slot = (slot + 1) & (keys.length - 1)) {
      long[] span = spans[slot];
      if (span == null) {
        return false;
      }
      if (keys[slot] == key && (span.length == 0 || equal(span, data, from, length))) {
        return true;
      }
    }
  }

  private static boolean equal(long[] span, Buffer data, long from, int length) {
    boolean equal = span[0] == length;
    for (int i = 0; equal && i < length; i += 8) {
      equal = span[1 + i / 8] == Bytes.word(data, from + i, from + length);
    }
    return equal;
  }
}
