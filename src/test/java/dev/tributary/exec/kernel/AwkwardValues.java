package dev.tributary.exec.kernel;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Random values that favour the edges of their type, and columns with garbage under their NULLs.
 */
final class AwkwardValues {
  private static final long[] LONGS = {
    0,
    1,
    -1,
    2,
    10,
    Long.MAX_VALUE,
    Long.MIN_VALUE,
    Long.MIN_VALUE + 1,
    1L << 53,
    (1L << 53) + 1,
    1L << 32
  };
  private static final double[] DOUBLES = {
    0.0,
    -0.0,
    1,
    -1.5,
    0.1,
    Double.NaN,
    Double.longBitsToDouble(-1),
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MAX_VALUE,
    Double.MIN_VALUE,
    0x1p63,
    -0x1p63
  };
  private static final String[] PIECES = {
    "a", "A", "b", "é", "É", "\u212a", "k", "\uffff", "😀", "\0", "%", "_", "\\", "1", "abcdefgh"
  };

  private final Random random;

  AwkwardValues(Random random) {
    this.random = random;
  }

  @Nullable Object valueOrNull(Type type) {
    return random.nextInt(6) == 0 ? null : value(type);
  }

  Object value(Type type) {
    return switch (type.layout()) {
      case BIT -> random.nextBoolean();
      case LONG -> type.equals(Type.DATE) ? (long) (int) integer() : integer();
      case DOUBLE -> type.equals(Type.REAL) ? (double) (float) real() : real();
      case INT128 -> decimal(type);
      case BYTES ->
          random
              .ints(random.nextInt(5), 0, PIECES.length)
              .mapToObj(i -> PIECES[i])
              .collect(Collectors.joining());
      case LIST, STRUCT -> Arrays.asList(valueOrNull(type.child(0)));
    };
  }

  private long integer() {
    return random.nextBoolean()
        ? LONGS[random.nextInt(LONGS.length)]
        : random.nextLong() >> random.nextInt(64);
  }

  private double real() {
    return random.nextBoolean() ? DOUBLES[random.nextInt(DOUBLES.length)] : (double) integer() / 8;
  }

  private BigDecimal decimal(Type type) {
    BigInteger limit =
        type.isInteger() ? BigInteger.TWO.pow(127) : BigInteger.TEN.pow(type.precision());
    BigInteger magnitude =
        switch (random.nextInt(5)) {
          case 0 -> limit.subtract(BigInteger.ONE);
          case 1 -> new BigInteger(random.nextInt(60, 128), random);
          default -> BigInteger.valueOf(integer());
        };
    return new BigDecimal(magnitude.remainder(limit), type.scale())
        .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1));
  }

  Column column(Type type, List<@Nullable Object> values, Arena arena) {
    ColumnBuilder builder = new ColumnBuilder(type, values.size(), arena);
    values.forEach(value -> builder.append(value == null ? value(type) : value));
    Column column = builder.build();
    if (!values.contains(null)) {
      return column;
    }
    Buffer validity = arena.allocate(Math.ceilDiv(values.size(), 8));
    validity.fill(0, validity.size(), random.nextInt());
    for (int row = 0; row < values.size(); row++) {
      validity.setBit(row, values.get(row) != null);
      if (values.get(row) == null && type.layout() == Type.Layout.LONG) {
        column.values().setLong(row, integer());
      }
    }
    return new Column(
        type, column.length(), validity, column.values(), column.data(), column.children());
  }
}
