package dev.tributary.format;

import static dev.tributary.format.TextBuffer.EIGHT_DIGITS;

/**
 * Numbers as text. A float gets the fewest digits that read back as the same value, always has a
 * point, and has an exponent only below 10^-6 and from 10^16 on.
 */
final class NumberText {
  private static final int MILLION = 1_000_000;
  private static final int MIN_PLAIN_EXPONENT = -6;
  private static final int MAX_PLAIN_EXPONENT = 15;

  private final TextBuffer out;
  private final StringBuilder shortest = new StringBuilder();

  NumberText(TextBuffer out) {
    this.out = out;
  }

  void putLong(long value) {
    if (value >= 0) {
      out.putDigits(value);
    } else {
      putDecimal(-1, value, 0);
    }
  }

  /** A 128-bit unscaled value, with all of its {@code scale} fraction digits. */
  void putDecimal(long high, long low, int scale) {
    if (high < 0) {
      out.put('-');
      low = -low;
      high = low == 0 ? -high : ~high;
    }
    int start = out.length();
    putUnsigned(high, low);
    if (scale > 0) {
      int missing = scale + 1 - (out.length() - start);
      if (missing > 0) {
        out.insert(start, '0', missing);
      }
      out.insert(out.length() - scale, '.', 1);
    }
  }

  private void putUnsigned(long high, long low) {
    if (high == 0 && low >= 0) {
      out.putDigits(low);
      return;
    }
    long upper = Long.remainderUnsigned(high, EIGHT_DIGITS) << 32 | low >>> 32;
    long lower = (upper % EIGHT_DIGITS) << 32 | (low & 0xFFFFFFFFL);
    putUnsigned(
        Long.divideUnsigned(high, EIGHT_DIGITS),
        (upper / EIGHT_DIGITS) << 32 | lower / EIGHT_DIGITS);
    out.putPadded((int) (lower % EIGHT_DIGITS), 8);
  }

  /** A finite double. */
  void putDouble(double value) {
    double magnitude = putSign(value);
    // Doubles below 10^9 lie closer than 10^-6, so six decimals that read back are the only such.
    double millionths = Math.rint(magnitude * MILLION);
    if (magnitude < 1e9 && millionths / MILLION == magnitude) {
      putMillionths((long) millionths);
    } else if (magnitude < 0x1p53 && magnitude == Math.rint(magnitude)) {
      out.putDigits((long) magnitude);
      out.putWord('.' | '0' << 8, 2);
    } else {
      shortest.setLength(0);
      shortest.append(magnitude);
      putShortest();
    }
  }

  /** A finite 32-bit float. */
  void putFloat(float value) {
    float magnitude = (float) putSign(value);
    // Floats below 2^17 lie closer than 0.01, so two decimals that read back are the only such.
    float hundredths = (float) Math.rint(magnitude * 100.0);
    if (magnitude < 0x1p17f && hundredths / 100 == magnitude) {
      putMillionths(((long) hundredths) * 10_000);
    } else {
      shortest.setLength(0);
      shortest.append(magnitude);
      putShortest();
    }
  }

  private double putSign(double value) {
    if (Double.doubleToRawLongBits(value) < 0) {
      out.put('-');
    }
    return Math.abs(value);
  }

  private void putMillionths(long millionths) {
    long whole = millionths / MILLION;
    out.putDigits(whole);
    long fraction = TextBuffer.digits((int) (millionths - whole * MILLION)) >>> 16;
    int digits = 8 - (Long.numberOfLeadingZeros(fraction | 1) >>> 3);
    out.putWord('.' | (fraction | TextBuffer.ZEROS) << 8, 1 + digits);
  }

  /** Copies the JDK's digits, which have an exponent below 10^-3 and from 10^7 on. */
  private void putShortest() {
    int length = shortest.length();
    int mark = length - 1;
    while (mark > 0 && mark > length - 5 && shortest.charAt(mark) != 'E') {
      mark--;
    }
    int exponent =
        shortest.charAt(mark) == 'E' ? Integer.parseInt(shortest, mark + 1, length, 10) : 0;
    if (exponent == 0 || exponent < MIN_PLAIN_EXPONENT || exponent > MAX_PLAIN_EXPONENT) {
      out.putAscii(shortest, 0, length);
      return;
    }
    int start = out.length();
    out.put(shortest.charAt(0));
    out.putAscii(shortest, 2, shortest.charAt(mark - 1) == '0' ? mark - 1 : mark);
    if (exponent < 0) {
      out.insert(start, '0', -exponent);
    }
    int point = start + 1 + Math.max(exponent, 0);
    while (out.length() <= point) {
      out.put('0');
    }
    out.insert(point, '.', 1);
  }
}
