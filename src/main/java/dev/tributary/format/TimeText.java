package dev.tributary.format;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;
import static dev.tributary.format.TextBuffer.ZEROS;

import java.time.LocalDate;

/** One column's dates, timestamps or intervals in ISO 8601. It keeps the last date's text. */
final class TimeText {
  private static final long DASHES = (long) '-' << 32 | (long) '-' << 56;
  private static final long CLOCK = 0x30303A30303A3030L; // 00:00:00

  private final TextBuffer out;
  private long cachedDay = Long.MIN_VALUE;
  private long yearAndMonth;
  private long dayOfMonth;

  TimeText(TextBuffer out) {
    this.out = out;
  }

  void putDate(long day) {
    if (day != cachedDay) {
      LocalDate date = LocalDate.ofEpochDay(day);
      if (date.getYear() < 0 || date.getYear() > 9999) {
        String signed = date.toString();
        out.putAscii(signed, 0, signed.length());
        return;
      }
      int number = date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth();
      long digits = TextBuffer.digits(number) | ZEROS;
      yearAndMonth = (digits & 0xFFFFFFFFL) | (digits & 0xFFFF00000000L) << 8 | DASHES;
      dayOfMonth = digits >>> 48;
      cachedDay = day;
    }
    out.putWord(yearAndMonth, 8);
    out.putWord(dayOfMonth, 2);
  }

  /** Without a zone, and with 0, 3, 6 or 9 fraction digits. */
  void putTimestamp(long nanos) {
    long day = Math.floorDiv(nanos, NANOS_PER_DAY);
    long nanoOfDay = nanos - day * NANOS_PER_DAY;
    int second = (int) (nanoOfDay / NANOS_PER_SECOND);
    putDate(day);
    out.put('T');
    long pairs = second / 3600 | (long) (second / 60 % 60) << 24 | (long) (second % 60) << 48;
    long tens = ((pairs * 103) >>> 10) & 0x000F00000F00000FL;
    out.putWord(tens | (pairs - tens * 10) << 8 | CLOCK, 8);
    putFraction((int) (nanoOfDay - second * NANOS_PER_SECOND));
  }

  /** As hours, minutes and seconds, such as {@code PT36H} or {@code -PT1M0.500S}. */
  void putInterval(long nanos) {
    long seconds = Math.abs(nanos / NANOS_PER_SECOND);
    int fraction = (int) Math.abs(nanos % NANOS_PER_SECOND);
    startDuration(nanos);
    out.put('T');
    putUnit(seconds / 3600, 'H');
    putUnit(seconds / 60 % 60, 'M');
    if (nanos == 0 || seconds % 60 != 0 || fraction != 0) {
      out.putDigits(seconds % 60);
      putFraction(fraction);
      out.put('S');
    }
  }

  /** As years and months, such as {@code P1Y2M}. */
  void putMonths(long months) {
    startDuration(months);
    putUnit(Math.abs(months / 12), 'Y');
    if (months == 0 || months % 12 != 0) {
      out.putDigits(Math.abs(months % 12));
      out.put('M');
    }
  }

  private void startDuration(long amount) {
    if (amount < 0) {
      out.put('-');
    }
    out.put('P');
  }

  private void putUnit(long amount, char unit) {
    if (amount != 0) {
      out.putDigits(amount);
      out.put(unit);
    }
  }

  private void putFraction(int nanos) {
    if (nanos == 0) {
      return;
    }
    out.put('.');
    if (nanos % 1_000_000 == 0) {
      out.putPadded(nanos / 1_000_000, 3);
    } else {
      out.putPadded(nanos / 1000, 6);
      if (nanos % 1000 != 0) {
        out.putPadded(nanos % 1000, 3);
      }
    }
  }
}
