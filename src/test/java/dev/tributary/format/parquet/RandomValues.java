package dev.tributary.format.parquet;

import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns of awkward values, in stretches that suit each encoding in turn. */
public final class RandomValues {
  private final Random random;

  public RandomValues(long seed) {
    this.random = new Random(seed);
  }

  public List<Object> column(Type type, int rows) {
    return Stream.generate(() -> stretch(type)).flatMap(List::stream).limit(rows).toList();
  }

  private List<Object> stretch(Type type) {
    int length = 1 + random.nextInt(1 << random.nextInt(12));
    List<Object> few = Stream.generate(() -> nullable(type)).limit(random.nextInt(1, 40)).toList();
    int shape = random.nextInt(4);
    return Stream.generate(
            () ->
                switch (shape) {
                  case 0 -> few.getFirst();
                  case 1 -> few.get(random.nextInt(few.size()));
                  case 2 -> value(type);
                  default -> nullable(type);
                })
        .limit(length)
        .toList();
  }

  private Object nullable(Type type) {
    return random.nextInt(5) == 0 ? null : value(type);
  }

  private Object value(Type type) {
    long number = random.nextLong() >> random.nextInt(64);
    return switch (type.kind()) {
      case NULL -> null;
      case BOOLEAN -> random.nextBoolean();
      case DATE -> number % 100_000;
      case BIGINT, TIMESTAMP, TIMESTAMPTZ, INTERVAL, MONTHS ->
          random.nextInt(500) > 0 ? number : number < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
      case HUGEINT, DECIMAL -> {
        BigInteger limit = BigInteger.TEN.pow(type.isInteger() ? 38 : type.precision());
        BigInteger digits = new BigInteger(random.nextInt(130), random).mod(limit);
        yield new BigDecimal(number < 0 ? digits.negate() : digits, type.scale());
      }
      case REAL -> (double) (float) (number / 7.0);
      case DOUBLE -> random.nextInt(50) == 0 ? -0.0 : number / 7.0;
      case VARCHAR -> List.of("", "é", "日本", "😀", "abcdefgh").get(random.nextInt(5)) + number % 99;
      case BINARY -> {
        byte[] bytes = new byte[random.nextInt(20)];
        random.nextBytes(bytes);
        yield bytes;
      }
      case LIST -> Stream.generate(() -> nullable(type.child(0))).limit(number & 3).toList();
      case MAP ->
          IntStream.range(0, (int) number & 3)
              .mapToObj(i -> Stream.of("key" + i, nullable(type.child(0).child(1))).toList())
              .toList();
      case STRUCT -> type.children().stream().map(field -> nullable(field.type())).toList();
    };
  }

  /** A value as {@code parquet/read.py} prints it. */
  static Object plain(Object value) {
    return switch (value) {
      case Double real -> HexFormat.of().toHexDigits(Double.doubleToRawLongBits(real));
      case BigDecimal decimal -> decimal.toPlainString();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case List<?> list -> list.stream().map(RandomValues::plain).toList();
      case null, default -> value;
    };
  }
}
