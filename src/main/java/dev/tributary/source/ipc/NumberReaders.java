package dev.tributary.source.ipc;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import java.util.function.IntToLongFunction;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column's fixed-width values. A value that does not fit its planned type is an error.
 *
 * <p>Integers and decimals convert to each other. For ClickHouse, UInt8 is also a BOOLEAN, UInt16 a
 * DATE, UInt32 a timestamp in seconds and FixedSizeBinary(16) a signed HUGEINT. An Int64 serves as
 * the nanoseconds of a timestamp or an INTERVAL, and as MONTHS.
 */
final class NumberReaders {
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final String column;

  /** Turns the values that were sent into ours. */
  @FunctionalInterface
  private interface Conversion {
    Buffer apply(Buffer sent, Body.Node node, Arena arena);
  }

  private static final Conversion SAME = (sent, _, _) -> sent;

  NumberReaders(String column) {
    this.column = column;
  }

  @Nullable ColumnReader of(ArrowType sent, Type type) {
    Kind kind = type.kind();
    boolean exact = type.isInteger() || kind == Kind.DECIMAL;
    return switch (sent) {
      case ArrowType.Int integer -> integer(integer.getBitWidth(), integer.getIsSigned(), type);
      case ArrowType.Decimal decimal when exact -> decimal(decimal, type);
      case ArrowType.FixedSizeBinary bytes
          when bytes.getByteWidth() == 16 && kind == Kind.HUGEINT ->
          reader(type, 16, SAME);
      case ArrowType.FloatingPoint real
          when real.getPrecision() == FloatingPointPrecision.DOUBLE && kind == Kind.DOUBLE ->
          reader(type, 8, SAME);
      case ArrowType.FloatingPoint real
          when real.getPrecision() == FloatingPointPrecision.SINGLE && type.isFloat() ->
          reader(type, 4, NumberReaders::floats);
      case ArrowType.Date date when date.getUnit() == DateUnit.DAY && kind == Kind.DATE ->
          reader(type, 4, widening(32, true));
      case ArrowType.Date _ when kind == Kind.DATE ->
          reader(
              type,
              8,
              (millis, node, arena) ->
                  each(node, arena, type, i -> Math.floorDiv(millis.getLong(i), MILLIS_PER_DAY)));
      case ArrowType.Timestamp time when type.isTimestamp() ->
          reader(type, 8, scaling(nanosPer(time.getUnit()), type));
      case ArrowType.Duration time when kind == Kind.INTERVAL ->
          reader(type, 8, scaling(nanosPer(time.getUnit()), type));
      case ArrowType.Interval interval when kind == Kind.INTERVAL || kind == Kind.MONTHS ->
          interval(interval.getUnit(), type);
      default -> null;
    };
  }

  private @Nullable ColumnReader integer(int bits, boolean signed, Type type) {
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
      return null;
    }
    Conversion longs = widening(bits, signed);
    boolean unsigned64 = bits == 64 && !signed;
    Conversion wide = then(longs, (sent, node, arena) -> extend(sent, node, arena, unsigned64));
    Conversion conversion =
        switch (type.kind()) {
          case BIGINT -> unsigned64 ? (sent, node, _) -> notNegative(sent, node) : longs;
          case HUGEINT -> wide;
          case DECIMAL -> then(wide, rescaling(16, 20, 0, type));
          case BOOLEAN -> bits == 8 && !signed ? NumberReaders::booleans : null;
          case DATE -> bits == 16 && !signed ? longs : null;
          case TIMESTAMP, TIMESTAMPTZ -> {
            if (bits == 32 && !signed) {
              yield then(longs, scaling(NANOS_PER_SECOND, type));
            }
            yield bits == 64 && signed ? SAME : null;
          }
          case INTERVAL, MONTHS -> bits == 64 && signed ? SAME : null;
          default -> null;
        };
    return conversion == null ? null : reader(type, bits / 8, conversion);
  }

  private @Nullable ColumnReader decimal(ArrowType.Decimal sent, Type type) {
    int bits = sent.getBitWidth();
    if ((bits != 128 && bits != 256) || Math.abs((long) sent.getScale()) > 76) {
      return null;
    }
    return reader(type, bits / 8, rescaling(bits / 8, sent.getPrecision(), sent.getScale(), type));
  }

  private Conversion rescaling(int width, int precision, int scale, Type type) {
    return new Rescaler(column, width, precision, scale, type)::apply;
  }

  private @Nullable ColumnReader interval(IntervalUnit unit, Type type) {
    boolean months = type.kind() == Kind.MONTHS;
    return switch (unit) {
      case YEAR_MONTH -> months ? reader(type, 4, widening(32, true)) : null;
      case DAY_TIME ->
          months
              ? null
              : reader(
                  type, 8, (sent, node, arena) -> each(node, arena, type, i -> dayTime(sent, i)));
      case MONTH_DAY_NANO ->
          reader(
              type,
              16,
              (sent, node, arena) -> each(node, arena, type, i -> monthDayNano(sent, i, months)));
    };
  }

  private static long dayTime(Buffer sent, int row) {
    return nanos(sent.getInt(2 * row), sent.getInt(2 * row + 1) * NANOS_PER_MILLI);
  }

  private long monthDayNano(Buffer sent, int row, boolean wantMonths) {
    long months = sent.getInt(4 * row);
    long nanos = nanos(sent.getInt(4 * row + 1), sent.getLong(2 * row + 1));
    if ((wantMonths ? nanos : months) != 0) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE,
          "Column '%s' holds an interval with %s, which its type cannot"
              .formatted(column, wantMonths ? "days or time" : "months"));
    }
    return wantMonths ? months : nanos;
  }

  private static long nanos(long days, long nanos) {
    return Math.addExact(Math.multiplyExact(days, NANOS_PER_DAY), nanos);
  }

  private static ColumnReader reader(Type type, int width, Conversion conversion) {
    return body -> {
      Body.Node node = body.node();
      Buffer values = conversion.apply(body.buffer((long) node.rows() * width), node, body.arena());
      return Column.fixed(type, node.rows(), node.validity(), values);
    };
  }

  private static Conversion then(Conversion first, Conversion second) {
    return (sent, node, arena) -> second.apply(first.apply(sent, node, arena), node, arena);
  }

  private static Conversion widening(int bits, boolean signed) {
    if (bits == 64) {
      return SAME;
    }
    int spare = 64 - bits;
    long width = bits / 8;
    long mask = signed ? -1 : -1L >>> spare;
    return (sent, node, arena) -> {
      int rows = node.rows();
      Buffer values = arena.allocate(rows * 8L);
      for (int i = 0; i < rows; i++) {
        values.setLong(i, (sent.getWord(i * width) << spare >> spare) & mask);
      }
      return values;
    };
  }

  private static Buffer extend(Buffer longs, Body.Node node, Arena arena, boolean unsigned) {
    int rows = node.rows();
    Buffer values = arena.allocate(rows * 16L);
    for (int i = 0; i < rows; i++) {
      long value = longs.getLong(i);
      values.setLong(2 * i, value);
      values.setLong(2 * i + 1, unsigned ? 0 : value >> 63);
    }
    return values;
  }

  private Buffer notNegative(Buffer values, Body.Node node) {
    for (int i = 0; i < node.rows(); i++) {
      if (values.getLong(i) < 0 && node.isValid(i)) {
        throw outOfRange(column, Type.BIGINT);
      }
    }
    return values;
  }

  private Conversion scaling(long factor, Type type) {
    if (factor == 1) {
      return SAME;
    }
    long most = Long.MAX_VALUE / factor;
    return (sent, node, arena) -> {
      int rows = node.rows();
      Buffer values = arena.allocate(rows * 8L);
      for (int i = 0; i < rows; i++) {
        long value = sent.getLong(i);
        if ((value > most || value < -most) && node.isValid(i)) {
          throw outOfRange(column, type);
        }
        values.setLong(i, value * factor);
      }
      return values;
    };
  }

  private static Buffer floats(Buffer sent, Body.Node node, Arena arena) {
    int rows = node.rows();
    Buffer values = arena.allocate(rows * 8L);
    for (int i = 0; i < rows; i++) {
      values.setDouble(i, Float.intBitsToFloat(sent.getInt(i)));
    }
    return values;
  }

  private static Buffer booleans(Buffer sent, Body.Node node, Arena arena) {
    Buffer bits = arena.allocateBits(node.rows());
    for (int i = 0; i < node.rows(); i++) {
      bits.setBit(i, sent.getByte(i) != 0);
    }
    return bits;
  }

  /** Computes rare types a row at a time. */
  private Buffer each(Body.Node node, Arena arena, Type type, IntToLongFunction value) {
    Buffer values = arena.allocate(node.rows() * 8L);
    try {
      for (int i = 0; i < node.rows(); i++) {
        values.setLong(i, node.isValid(i) ? value.applyAsLong(i) : 0);
      }
    } catch (ArithmeticException e) {
      throw outOfRange(column, type);
    }
    return values;
  }

  private static long nanosPer(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> NANOS_PER_SECOND;
      case MILLISECOND -> NANOS_PER_MILLI;
      case MICROSECOND -> 1000;
      case NANOSECOND -> 1;
    };
  }

  static QueryException outOfRange(String column, Type type) {
    return new QueryException(
        QueryException.Code.INVALID_VALUE,
        "A value of column '%s' overflows %s%s"
            .formatted(column, type, type.isTimestamp() ? ", the years 1678 to 2261" : ""));
  }
}
