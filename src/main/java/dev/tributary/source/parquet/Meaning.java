package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.source.ipc.Utf8;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** What a leaf's stored values stand for. */
final class Meaning {
  private static final int DIGITS_IN_LONG = 18;

  /** Which of a chunk's statistics bound its values. */
  enum Order {
    /** The old ones too, which were compared as signed. */
    SIGNED,
    /** Only the newer ones. */
    OWN,
    NONE
  }

  /** A column without NULLs, from the stored values to ours. */
  private interface Loop {
    Column apply(Column stored, Arena arena);
  }

  final Physical physical;
  final Order order;
  private final Type type;

  /** It defines the meaning, and a loop must agree with it. */
  private final UnaryOperator<Object> boxed;

  private final @Nullable Loop loop;

  private Meaning(
      Physical physical, Type type, Order order, UnaryOperator<Object> boxed, @Nullable Loop loop) {
    this.physical = physical;
    this.type = type;
    this.order = order;
    this.boxed = boxed;
    this.loop = loop;
  }

  Type type() {
    return type;
  }

  Meaning asUuid() {
    return type.equals(Type.BINARY) && physical.width() == 16
        ? rare(physical, Type.VARCHAR, order, RareTypes::uuid)
        : this;
  }

  /** Whether the stored bytes are the text itself. */
  boolean isText() {
    return type.equals(Type.VARCHAR) && loop != null;
  }

  Object apply(Object stored) {
    return boxed.apply(stored);
  }

  Column apply(Column stored, Arena arena) {
    return loop == null ? rowByRow(stored, type, boxed, arena) : loop.apply(stored, arena);
  }

  private static Column rowByRow(
      Column stored, Type type, UnaryOperator<Object> boxed, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(type, stored.length(), arena);
    for (int row = 0; row < stored.length(); row++) {
      result.append(boxed.apply(requireNonNull(stored.get(row))));
    }
    return result.build();
  }

  static Meaning of(SchemaElement element) {
    LogicalType logical = Annotations.of(element);
    Physical physical = Physical.of(element, logical);
    if (logical.isSetUNKNOWN()) {
      return new Meaning(physical, Type.NULL, Order.NONE, _ -> false, null);
    }
    if (logical.isSetDECIMAL() && physical.canHoldDecimal()) {
      return decimal(physical, logical.getDECIMAL().precision, logical.getDECIMAL().scale);
    }
    return switch (physical.kind()) {
      case BOOLEAN -> same(physical, Type.BOOLEAN, Order.SIGNED);
      case FLOAT -> same(physical, Type.REAL, Order.SIGNED);
      case DOUBLE -> same(physical, Type.DOUBLE, Order.SIGNED);
      case INT32, INT64 -> integer(physical, logical);
      case INT96 -> rare(physical, Type.TIMESTAMP, Order.NONE, RareTypes::int96);
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> bytes(physical, logical, element.converted_type);
    };
  }

  private static Meaning same(Physical physical, Type type, Order order) {
    return new Meaning(physical, type, order, value -> value, (stored, _) -> stored.withType(type));
  }

  private static Meaning rare(
      Physical physical, Type type, Order order, Function<byte[], Object> boxed) {
    return new Meaning(physical, type, order, value -> boxed.apply((byte[]) value), null);
  }

  private static Meaning integer(Physical physical, LogicalType logical) {
    if (logical.isSetDATE() && physical.width() == Integer.BYTES) {
      return same(physical, Type.DATE, Order.SIGNED);
    }
    if (logical.isSetTIMESTAMP()) {
      var timestamp = logical.getTIMESTAMP();
      Type type = timestamp.isAdjustedToUTC ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
      return timestamp(physical, type, Annotations.nanos(timestamp.unit));
    }
    if (logical.isSetTIME()) {
      long unit = Annotations.nanos(logical.getTIME().unit);
      return new Meaning(
          physical, Type.VARCHAR, Order.SIGNED, value -> RareTypes.time((Long) value, unit), null);
    }
    if (physical.unsigned() && physical.width() == Long.BYTES) {
      return new Meaning(
          physical,
          Type.HUGEINT,
          Order.OWN,
          value -> new BigDecimal(Long.toUnsignedString((Long) value)),
          (stored, arena) -> wide(stored, Type.HUGEINT, 0, arena));
    }
    return same(physical, Type.BIGINT, physical.unsigned() ? Order.OWN : Order.SIGNED);
  }

  private static Meaning timestamp(Physical physical, Type type, long unit) {
    return unit == 1
        ? same(physical, type, Order.SIGNED)
        : new Meaning(
            physical,
            type,
            Order.SIGNED,
            value -> nanos((Long) value, unit),
            (stored, arena) -> {
              Buffer from = stored.values();
              Buffer values = arena.allocate(stored.length() * 8L);
              for (int i = 0; i < stored.length(); i++) {
                values.setLong(i, nanos(from.getLong(i), unit));
              }
              return Column.fixed(type, stored.length(), null, values);
            });
  }

  private static long nanos(long count, long unit) {
    long nanos = count * unit;
    if (Math.multiplyHigh(count, unit) != nanos >> 63) {
      throw RareTypes.outsideTimestamps();
    }
    return nanos;
  }

  private static Meaning bytes(
      Physical physical, LogicalType logical, @Nullable ConvertedType converted) {
    if (logical.isSetSTRING() || logical.isSetENUM() || logical.isSetJSON()) {
      return new Meaning(
          physical, Type.VARCHAR, Order.OWN, value -> text((byte[]) value), Meaning::text);
    }
    if (logical.isSetUUID() && physical.width() == 16) {
      return rare(physical, Type.VARCHAR, Order.OWN, RareTypes::uuid);
    }
    if (logical.isSetFLOAT16() && physical.width() == 2) {
      return rare(physical, Type.REAL, Order.NONE, RareTypes::half);
    }
    if (converted == ConvertedType.INTERVAL && physical.width() == 12) {
      return rare(physical, Type.INTERVAL, Order.NONE, RareTypes::interval);
    }
    boolean plain = logical.getSetField() == null;
    return same(physical, Type.BINARY, plain ? Order.OWN : Order.NONE);
  }

  private static String text(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
      throw notText();
    }
    return text;
  }

  @SuppressWarnings("ReferenceEquality")
  private static Column text(Column stored, Arena arena) {
    if (Utf8.repair(stored, arena) != stored) {
      throw notText();
    }
    return stored.withType(Type.VARCHAR);
  }

  private static Unreadable notText() {
    return new Unreadable("a text is not valid UTF-8");
  }

  /** A wider decimal than ours is read as long as its values fit. */
  private static Meaning decimal(Physical physical, int precision, int scale) {
    require(
        precision > 0 && scale >= 0 && scale <= precision && precision <= 1000,
        "a decimal's precision is invalid");
    Type type =
        Type.decimal(Math.min(precision, Type.MAX_PRECISION), Math.min(scale, Type.MAX_PRECISION));
    UnaryOperator<Object> boxed = value -> RareTypes.decimal(value, scale, type);
    if (!physical.isBytes()) {
      return new Meaning(
          physical, type, Order.SIGNED, boxed, (stored, arena) -> wide(stored, type, -1, arena));
    }
    return new Meaning(
        physical,
        type,
        Order.OWN,
        boxed,
        (stored, arena) -> {
          Column quick = scale == type.scale() ? small(stored, type, arena) : null;
          return quick == null ? rowByRow(stored, type, boxed, arena) : quick;
        });
  }

  /** Longs as 128 bits. {@code sign} is -1 if they are signed, and otherwise 0. */
  private static Column wide(Column stored, Type type, long sign, Arena arena) {
    Buffer from = stored.values();
    Buffer values = arena.allocate(stored.length() * 16L);
    long most = most(type);
    long spare = 0;
    for (long at = 0, end = stored.length() * 8L; at < end; at += 8) {
      long value = from.getWord(at);
      spare |= (most - value) | (most + value);
      values.setWord(2 * at, value);
      values.setWord(2 * at + 8, (value >> 63) & sign);
    }
    if (most < Long.MAX_VALUE && spare < 0) {
      throw RareTypes.tooLongFor(type);
    }
    return Column.fixed(type, stored.length(), null, values);
  }

  private static long most(Type type) {
    return type.isInteger() || type.precision() > DIGITS_IN_LONG
        ? Long.MAX_VALUE
        : Math.powExact(10L, type.precision()) - 1;
  }

  /** Big-endian numbers, or null if one of them needs more than a long. */
  private static @Nullable Column small(Column stored, Type type, Arena arena) {
    Buffer data = stored.data();
    Buffer longs = arena.allocate(stored.length() * 8L);
    for (int i = 0; i < stored.length(); i++) {
      int start = stored.offset(i);
      int extra = stored.offset(i + 1) - start - Long.BYTES;
      if (extra <= -Long.BYTES || extra > Long.BYTES) {
        return null;
      }
      long first = Long.reverseBytes(data.getWord(start));
      long value =
          extra > 0 ? Long.reverseBytes(data.getWord(start + extra)) : first >> (-8 * extra);
      if (extra > 0 && (first >> (64 - 8 * extra)) != (value >> 63)) {
        return null;
      }
      longs.setLong(i, value);
    }
    return wide(Column.fixed(Type.BIGINT, stored.length(), null, longs), type, -1, arena);
  }
}
