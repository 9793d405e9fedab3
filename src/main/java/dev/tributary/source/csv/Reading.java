package dev.tributary.source.csv;

import dev.tributary.batch.Type;

/** One way to read a column's cells. */
record Reading(Type type, Spelling spelling) {
  static final Reading TEXT = new Reading(Type.VARCHAR, Spelling.COMMON);

  /** How numbers and dates are written. */
  enum Spelling {
    /** Only what no reader would take for another value. */
    COMMON,
    /** 1,234.5 and the month first. */
    AMERICAN,
    /** 1.234,5 and the day first. */
    EUROPEAN
  }

  /** A cell does not fit a reading. It has no stack trace, as guessing a type throws many. */
  static final class Misfit extends Exception {
    private static final long serialVersionUID = 1L;

    Misfit() {
      super(null, null, false, false);
    }
  }

  /** The value of a cell of any type but text, as the 64 bits that a column stores. */
  long read(String cell, CsvOptions options) throws Misfit {
    String text = cell.strip();
    return switch (type.kind()) {
      case BOOLEAN -> readBoolean(text);
      case BIGINT -> NumberCells.readLong(text, spelling);
      case DOUBLE -> Double.doubleToRawLongBits(NumberCells.readDouble(text, spelling));
      case DATE -> DateCells.readDate(text, spelling, options.earliestYear());
      case TIMESTAMP -> DateCells.readTimestamp(text, spelling, options.earliestYear());
      default -> throw new IllegalStateException(type.toString());
    };
  }

  private static long readBoolean(String text) throws Misfit {
    if (text.equalsIgnoreCase("true")) {
      return 1;
    }
    if (text.equalsIgnoreCase("false")) {
      return 0;
    }
    throw new Misfit();
  }
}
