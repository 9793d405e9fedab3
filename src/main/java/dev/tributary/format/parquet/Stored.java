package dev.tributary.format.parquet;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Int128;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.format.parquet.ParquetOptions.Precision;
import java.math.BigInteger;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/** How the values of a type are stored. One that would not come back the same is an error. */
enum Stored {
  BOOLEAN(Type.BOOLEAN, 1),
  INT32(Type.INT32, 4),
  INT64(Type.INT64, 8),
  UINT64(Type.INT64, 8),
  NANOS(Type.INT64, 8),
  MICROS(Type.INT64, 8),
  MICROS_TRUNCATED(Type.INT64, 8),
  SHORT_DECIMAL(Type.INT64, 8),
  LONG_DECIMAL(Type.FIXED_LEN_BYTE_ARRAY, 16),
  FLOAT(Type.FLOAT, 4),
  DOUBLE(Type.DOUBLE, 8),
  BYTES(Type.BYTE_ARRAY, 0);

  private static final int SHORT_DIGITS = 18;
  private static final int LONG_DIGITS = dev.tributary.batch.Type.MAX_PRECISION;
  private static final BigInteger TOO_LONG = BigInteger.TEN.pow(LONG_DIGITS);

  final Type physical;

  /** The bytes of a value as {@link #copy} writes it, or 0 if each has its length in front. */
  final int width;

  Stored(Type physical, int width) {
    this.physical = physical;
    this.width = width;
  }

  /** Chooses the storage of a type that is not nested, and describes it in {@code element}. */
  static Stored describe(
      dev.tributary.batch.Type type, boolean unsigned, Precision precision, SchemaElement element) {
    Stored stored =
        switch (type.kind()) {
          case NULL -> {
            element.setLogicalType(LogicalType.UNKNOWN(new NullType()));
            yield INT32;
          }
          case BOOLEAN -> BOOLEAN;
          // Parquet's own INTERVAL has no sign, and stops at milliseconds.
          case BIGINT, INTERVAL, MONTHS -> INT64;
          case HUGEINT -> unsigned ? unsigned(element) : decimal(LONG_DIGITS, 0, element);
          case DECIMAL -> decimal(type.precision(), type.scale(), element);
          case REAL -> FLOAT;
          case DOUBLE -> DOUBLE;
          case VARCHAR -> {
            element.setLogicalType(LogicalType.STRING(new StringType()));
            element.setConverted_type(ConvertedType.UTF8);
            yield BYTES;
          }
          case BINARY -> BYTES;
          case DATE -> {
            element.setLogicalType(LogicalType.DATE(new DateType()));
            element.setConverted_type(ConvertedType.DATE);
            yield INT32;
          }
          case TIMESTAMP -> timestamp(false, precision, element);
          case TIMESTAMPTZ -> timestamp(true, precision, element);
          case LIST, MAP, STRUCT -> throw new AssertionError(type);
        };
    element.setType(stored.physical);
    return stored;
  }

  private static Stored unsigned(SchemaElement element) {
    element.setLogicalType(LogicalType.INTEGER(new IntType((byte) Long.SIZE, false)));
    element.setConverted_type(ConvertedType.UINT_64);
    return UINT64;
  }

  private static Stored decimal(int digits, int scale, SchemaElement element) {
    element.setLogicalType(LogicalType.DECIMAL(new DecimalType(scale, digits)));
    element.setConverted_type(ConvertedType.DECIMAL).setPrecision(digits).setScale(scale);
    if (digits <= SHORT_DIGITS) {
      return SHORT_DECIMAL;
    }
    element.setType_length(LONG_DECIMAL.width);
    return LONG_DECIMAL;
  }

  private static Stored timestamp(boolean utc, Precision precision, SchemaElement element) {
    TimeUnit unit = TimeUnit.NANOS(new NanoSeconds());
    if (precision != Precision.NANOS) {
      unit = TimeUnit.MICROS(new MicroSeconds());
      element.setConverted_type(ConvertedType.TIMESTAMP_MICROS);
    }
    element.setLogicalType(LogicalType.TIMESTAMP(new TimestampType(utc, unit)));
    return switch (precision) {
      case NANOS -> NANOS;
      case MICROS -> MICROS;
      case MICROS_TRUNCATED -> MICROS_TRUNCATED;
    };
  }

  boolean isTimestamp() {
    return this == NANOS || this == MICROS || this == MICROS_TRUNCATED;
  }

  /** The size of the value that starts at an offset. */
  int size(Bytes plain, int offset) {
    return width > 0 ? width : Integer.BYTES + (int) plain.word(offset);
  }

  /** Appends the values at some rows in the PLAIN encoding, but with a byte for each boolean. */
  void copy(String name, Column column, int[] rows, int count, Bytes out) {
    Buffer values = column.values();
    out.reserve(count * width);
    switch (this) {
      case INT64, NANOS, DOUBLE -> copyWords(values, rows, count, out);
      case BYTES -> copyBytes(column, rows, count, out);
      case LONG_DECIMAL -> {
        for (int i = 0; i < count; i++) {
          long high = values.getLong(2 * rows[i] + 1);
          long low = values.getLong(2 * rows[i]);
          if (!Int128.fitsLong(high, low)
              && Int128.toBigInteger(high, low).abs().compareTo(TOO_LONG) >= 0) {
            throw refuse(name, column.get(rows[i]) + " has more than 38 digits; cast it to text");
          }
          out.put(Long.reverseBytes(high), Long.BYTES);
          out.put(Long.reverseBytes(low), Long.BYTES);
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          out.put(convert(name, column, rows[i]), width);
        }
      }
    }
  }

  private long convert(String name, Column column, int row) {
    Buffer values = column.values();
    return switch (this) {
      case BOOLEAN -> values.getBit(row) ? 1 : 0;
      case FLOAT -> Float.floatToRawIntBits((float) values.getDouble(row));
      case INT32 -> Math.toIntExact(values.getLong(row));
      case SHORT_DECIMAL -> values.getLong(2 * row);
      case UINT64 -> {
        if (values.getLong(2 * row + 1) != 0) {
          throw refuse(name, column.get(row) + " is not an unsigned 64-bit integer");
        }
        yield values.getLong(2 * row);
      }
      case MICROS, MICROS_TRUNCATED -> {
        long nanos = values.getLong(row);
        if (this == MICROS && nanos % 1000 != 0) {
          throw refuse(
              name,
              Timestamps.format(nanos)
                  + " is finer than a microsecond; set timestamps to nanos or micros_truncated");
        }
        yield Math.floorDiv(nanos, 1000);
      }
      case INT64, NANOS, DOUBLE, LONG_DECIMAL, BYTES -> throw new AssertionError(this);
    };
  }

  private static void copyWords(Buffer values, int[] rows, int count, Bytes out) {
    if (areAdjacent(rows, count)) {
      values.getBytes((long) rows[0] * Long.BYTES, out.array, out.length, count * Long.BYTES);
      out.length += count * Long.BYTES;
      return;
    }
    for (int i = 0; i < count; i++) {
      out.put(values.getLong(rows[i]), Long.BYTES);
    }
  }

  private static boolean areAdjacent(int[] rows, int count) {
    int gaps = 0;
    for (int i = 1; i < count; i++) {
      gaps |= rows[i] - rows[i - 1] - 1;
    }
    return count > 0 && gaps == 0;
  }

  private static void copyBytes(Column column, int[] rows, int count, Bytes out) {
    Buffer data = column.data();
    Buffer offsets = column.values();
    for (int i = 0; i < count; i++) {
      int from = offsets.getInt(rows[i]);
      int size = offsets.getInt(rows[i] + 1) - from;
      out.reserve(Integer.BYTES + size);
      byte[] array = out.array;
      int at = out.length + Integer.BYTES;
      out.length = at + size;
      Bytes.setWord(array, at - Integer.BYTES, size);
      if (size <= Long.BYTES) {
        Bytes.setWord(array, at, data.getWord(from));
      } else if (size <= 2 * Long.BYTES) {
        Bytes.setWord(array, at, data.getWord(from));
        Bytes.setWord(array, at + Long.BYTES, data.getWord((long) from + Long.BYTES));
      } else {
        data.getBytes(from, array, at, size);
      }
    }
  }

  static QueryException refuse(String column, String reason) {
    return new QueryException(
        QueryException.Code.INVALID_VALUE,
        "Column '" + column + "' cannot be written as Parquet: " + reason);
  }
}
