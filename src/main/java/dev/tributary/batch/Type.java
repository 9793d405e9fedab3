package dev.tributary.batch;

import java.util.List;
import java.util.stream.Collectors;

/**
 * A SQL type. Every type admits NULL.
 *
 * @param precision digits of a DECIMAL, at most 38; otherwise 0
 * @param scale fraction digits of a DECIMAL; otherwise 0
 * @param children a LIST's element, a MAP's entry (a STRUCT of key and value), or a STRUCT's fields
 */
public record Type(Kind kind, int precision, int scale, List<Field> children) {
  public static final int MAX_PRECISION = 38;

  public static final Type NULL = of(Kind.NULL);
  public static final Type BOOLEAN = of(Kind.BOOLEAN);
  public static final Type BIGINT = of(Kind.BIGINT);
  public static final Type HUGEINT = of(Kind.HUGEINT);
  public static final Type REAL = of(Kind.REAL);
  public static final Type DOUBLE = of(Kind.DOUBLE);
  public static final Type VARCHAR = of(Kind.VARCHAR);
  public static final Type BINARY = of(Kind.BINARY);
  public static final Type DATE = of(Kind.DATE);
  public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
  public static final Type TIMESTAMPTZ = of(Kind.TIMESTAMPTZ);
  public static final Type INTERVAL = of(Kind.INTERVAL);
  public static final Type MONTHS = of(Kind.MONTHS);

  /** How values lie in memory, and which Java class stands for one value. */
  public enum Layout {
    /** One bit each; {@link Boolean}. */
    BIT,
    /** {@link Long}. */
    LONG,
    /** {@link Double}. */
    DOUBLE,
    /** The unscaled value as two longs, low first; {@link java.math.BigDecimal} at the scale. */
    INT128,
    /** Int offsets into bytes; {@link String} for VARCHAR and {@code byte[]} for BINARY. */
    BYTES,
    /** Int offsets into one child column; {@link List}. */
    LIST,
    /** One child column per field; a {@link List} of the fields' values. */
    STRUCT
  }

  /** The families of types. */
  public enum Kind {
    /** The type of a bare NULL, which converts to any other. */
    NULL(Layout.BIT),
    BOOLEAN(Layout.BIT),
    /** Every integer that fits 64 signed bits, whatever its width at the source. */
    BIGINT(Layout.LONG),
    /** 128-bit integers: UInt64 columns and sums of integers. */
    HUGEINT(Layout.INT128),
    DECIMAL(Layout.INT128),
    /** A 32-bit float, held widened. */
    REAL(Layout.DOUBLE),
    DOUBLE(Layout.DOUBLE),
    /** Valid UTF-8. */
    VARCHAR(Layout.BYTES),
    BINARY(Layout.BYTES),
    /** Days since 1970. */
    DATE(Layout.LONG),
    /** Nanoseconds since 1970 in UTC, written without a zone. */
    TIMESTAMP(Layout.LONG),
    /** The same instants, written with {@code Z}. */
    TIMESTAMPTZ(Layout.LONG),
    /** An interval of fixed length, in nanoseconds. */
    INTERVAL(Layout.LONG),
    /** An interval of whole months. */
    MONTHS(Layout.LONG),
    LIST(Layout.LIST),
    MAP(Layout.LIST),
    STRUCT(Layout.STRUCT);

    private final Layout layout;

    Kind(Layout layout) {
      this.layout = layout;
    }
  }

  public static Type of(Kind kind) {
    return new Type(kind, 0, 0, List.of());
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, precision, scale, List.of());
  }

  public static Type list(Type element) {
    return new Type(Kind.LIST, 0, 0, List.of(new Field("item", element)));
  }

  public static Type map(Type key, Type value) {
    Type entry = struct(List.of(new Field("key", key), new Field("value", value)));
    return new Type(Kind.MAP, 0, 0, List.of(new Field("entries", entry)));
  }

  public static Type struct(List<Field> fields) {
    return new Type(Kind.STRUCT, 0, 0, List.copyOf(fields));
  }

  public Layout layout() {
    return kind.layout;
  }

  public Type child(int index) {
    return children.get(index).type();
  }

  public boolean isInteger() {
    return kind == Kind.BIGINT || kind == Kind.HUGEINT;
  }

  public boolean isFloat() {
    return layout() == Layout.DOUBLE;
  }

  public boolean isNumber() {
    return isInteger() || isFloat() || kind == Kind.DECIMAL;
  }

  public boolean isTimestamp() {
    return kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
  }

  public boolean isNested() {
    return !children.isEmpty();
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
      case MONTHS -> "INTERVAL MONTH";
      case LIST -> child(0) + "[]";
      case MAP -> "MAP(" + child(0).child(0) + ", " + child(0).child(1) + ")";
      case STRUCT ->
          children.stream()
              .map(field -> field.name() + " " + field.type())
              .collect(Collectors.joining(", ", "STRUCT(", ")"));
      default -> kind.name();
    };
  }
}
