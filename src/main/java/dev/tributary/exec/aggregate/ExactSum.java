package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Int128;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.List;

/**
 * The sum or the average of integers or decimals. A sum has 64 bits more than its values, so that
 * only the final result can overflow, whatever the order of the rows.
 */
final class ExactSum extends FixedState {
  private static final int COUNT = 0;
  private static final int LOW = 8;
  private static final int HIGH = 16;

  /** Only a sum of 128-bit values has this word. */
  private static final int TOP = 24;

  private static final double EXACT_IN_DOUBLE = 0x1p53;
  private static final BigInteger DECIMAL_LIMIT = BigInteger.TEN.pow(Type.MAX_PRECISION);

  /** With fewer rows for each group, summing a batch apart saves nothing. */
  private static final int MIN_ROWS_PER_GROUP = 16;

  private final Type type;
  private final boolean average;
  private final boolean wide;
  private final int scale;
  private boolean sawLarge;

  ExactSum(Type argument, Type type, boolean average, Arena arena) {
    super(argument.layout() == Type.Layout.INT128 ? 4 : 3, arena);
    this.type = type;
    this.average = average;
    this.wide = argument.layout() == Type.Layout.INT128;
    this.scale = argument.scale();
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Buffer values = inputs.getFirst().values();
    int[] rows = selection.rows();
    int count = selection.count();
    if (!wide && selection.oneGroup()) {
      addToFirst(values, rows, count);
    } else if (!addSmall(values, rows, count, selection.groups())) {
      if (wide) {
        addWide(values, rows, count, selection.groups());
      } else {
        addLongs(values, rows, count, selection.groups());
      }
    }
  }

  /**
   * Sums the batch in one word for each group, whose low bits count the rows. If there are many
   * groups, or a value so large that a word might overflow, it adds nothing and says so.
   */
  private boolean addSmall(Buffer values, int[] rows, int count, int[] groups) {
    if (sawLarge || count / MIN_ROWS_PER_GROUP < groups()) {
      return false;
    }
    int countBits = Integer.SIZE - Integer.numberOfLeadingZeros(count);
    long[] words = new long[groups()];
    boolean twoWords = wide;
    long magnitudes = 0;
    long highs = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long low = twoWords ? values.getWord(row * 16L) : values.getLong(row);
      long sign = low >> 63;
      magnitudes |= low ^ sign;
      highs |= twoWords ? values.getWord(row * 16L + 8) ^ sign : 0;
      words[groups[row]] += (low << countBits) + 1;
    }
    sawLarge = highs != 0 || Long.numberOfLeadingZeros(magnitudes) <= 2 * countBits;
    for (int group = 0; !sawLarge && group < words.length; group++) {
      long sum = words[group] >> countBits;
      long added = words[group] & Buffer.lowBits(countBits);
      store(at(group), at(group), added, sum, sum >> 63, sum >> 63);
    }
    return !sawLarge;
  }

  private void addWide(Buffer values, int[] rows, int count, int[] groups) {
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      addOne(at(groups[row]), values.getWord(row * 16L), values.getWord(row * 16L + 8));
    }
  }

  private void addLongs(Buffer values, int[] rows, int count, int[] groups) {
    for (int i = 0; i < count; i++) {
      long value = values.getLong(rows[i]);
      addOne(at(groups[rows[i]]), value, value >> 63);
    }
  }

  /** A value that fits a long, and leaves the top bit of the sum's lowest word, carries nothing. */
  private void addOne(long at, long low, long high) {
    long oldLow = state.getWord(at + LOW);
    if (high == low >> 63 && (oldLow ^ (oldLow + low)) >= 0) {
      state.setWord(at + LOW, oldLow + low);
      increase(at + COUNT, 1);
    } else {
      store(at, at, 1, low, high, high >> 63);
    }
  }

  /** Sums the values' halves apart, which no batch can overflow. */
  private void addToFirst(Buffer values, int[] rows, int count) {
    long lower = 0;
    long upper = 0;
    for (int i = 0; i < count; i++) {
      long value = values.getLong(rows[i]);
      lower += value & 0xffffffffL;
      upper += value >> 32;
    }
    store(0, 0, count, lower, 0, 0);
    store(0, 0, 0, upper << 32, upper >> 32, 0);
  }

  /** Stores at {@code target} the state at {@code source} plus a sum of {@code count} values. */
  private void store(long target, long source, long count, long low, long high, long top) {
    long oldLow = state.getWord(source + LOW);
    long oldHigh = state.getWord(source + HIGH);
    long newLow = oldLow + low;
    long newHigh = oldHigh + high + carry(oldLow, low, newLow);
    state.setWord(target + COUNT, state.getWord(source + COUNT) + count);
    state.setWord(target + LOW, newLow);
    state.setWord(target + HIGH, newHigh);
    if (wide) {
      state.setWord(target + TOP, top(source) + top + carry(oldHigh, high, newHigh));
    }
  }

  private static long carry(long first, long second, long sum) {
    return ((first & second) | ((first | second) & ~sum)) >>> 63;
  }

  private long top(long at) {
    return wide ? state.getWord(at + TOP) : state.getWord(at + HIGH) >> 63;
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    for (int i = 0; i < steps; i++) {
      long second = at(seconds[i]);
      store(
          at(targets[i]),
          at(firsts[i]),
          state.getWord(second + COUNT),
          state.getWord(second + LOW),
          state.getWord(second + HIGH),
          top(second));
    }
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(type, to - from, arena);
    double unit = Math.pow(10, scale);
    for (int group = from; group < to; group++) {
      long at = at(group);
      long count = state.getWord(at + COUNT);
      long low = state.getWord(at + LOW);
      long high = state.getWord(at + HIGH);
      boolean small = Int128.fitsLong(high, low) && top(at) == high;
      if (count == 0) {
        result.appendNull();
      } else if (!average) {
        if (!small) {
          requireInRange(sum(at));
        }
        result.appendInt128(high, low);
      } else if (small
          && Math.abs((double) low) < EXACT_IN_DOUBLE
          && unit * count < EXACT_IN_DOUBLE) {
        result.appendDouble(low / (unit * count));
      } else {
        BigDecimal sum = new BigDecimal(sum(at), scale);
        result.appendDouble(
            sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue());
      }
    }
    return result.build();
  }

  private BigInteger sum(long at) {
    return Int128.toBigInteger(top(at), state.getWord(at + HIGH))
        .shiftLeft(64)
        .or(Int128.toBigInteger(0, state.getWord(at + LOW)));
  }

  private void requireInRange(BigInteger sum) {
    if (type.isInteger() ? sum.bitLength() > 127 : sum.abs().compareTo(DECIMAL_LIMIT) >= 0) {
      throw new QueryException(Code.INVALID_VALUE, "A sum overflows " + type);
    }
  }
}
