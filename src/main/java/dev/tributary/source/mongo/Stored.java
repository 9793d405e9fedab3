package dev.tributary.source.mongo;

import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which BSON values a column takes, and as what type.
 *
 * @param members a STRUCT's fields, or a LIST's one element
 */
record Stored(Kind kind, Type type, List<Member> members) {
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d\\d?),(\\d\\d?)\\)");

  /** A document's field. */
  record Member(String name, Stored stored) {
    /** Whether a filter or a projection can name it. */
    boolean isAddressable() {
      return !name.isEmpty() && !name.startsWith("$") && !name.contains(".");
    }
  }

  /** Named as in a declaration. */
  enum Kind {
    BOOLEAN(Type.BOOLEAN, 0),
    BIGINT(Type.BIGINT, 0),
    DOUBLE(Type.DOUBLE, 0),
    VARCHAR(Type.VARCHAR, 0),
    OBJECTID(Type.VARCHAR, 0),
    UUID(Type.VARCHAR, 0),
    BINARY(Type.BINARY, 0),
    DATE(Type.DATE, 0),
    TIMESTAMP(Type.TIMESTAMP, 1_000_000),
    TIMESTAMPTZ(Type.TIMESTAMPTZ, 1_000_000),
    EPOCH_SECONDS(Type.TIMESTAMP, Timestamps.NANOS_PER_SECOND),
    EPOCH_MILLIS(Type.TIMESTAMP, 1_000_000),
    EPOCH_MICROS(Type.TIMESTAMP, 1_000),
    EPOCH_NANOS(Type.TIMESTAMP, 1),
    /** Every value, as text. */
    ANY(Type.VARCHAR, 0),
    DECIMAL(Type.NULL, 0),
    LIST(Type.NULL, 0),
    STRUCT(Type.NULL, 0);

    /** NULL where the kind alone does not tell it. */
    @SuppressWarnings("ImmutableEnumChecker")
    private final Type type;

    private final long unit;

    Kind(Type type, long unit) {
      this.type = type;
      this.unit = unit;
    }

    /** For a time, the nanoseconds in one unit of the stored number; otherwise 0. */
    long unit() {
      return unit;
    }

    boolean isBsonDate() {
      return this == DATE || this == TIMESTAMP || this == TIMESTAMPTZ;
    }
  }

  static Stored of(Kind kind) {
    return new Stored(kind, kind.type, List.of());
  }

  static Stored decimal(int precision, int scale) {
    return new Stored(Kind.DECIMAL, Type.decimal(precision, scale), List.of());
  }

  static Stored list(Stored element) {
    return new Stored(Kind.LIST, Type.list(element.type), List.of(new Member("item", element)));
  }

  static Stored struct(List<Member> members) {
    List<Field> fields = members.stream().map(m -> new Field(m.name, m.stored.type)).toList();
    return new Stored(Kind.STRUCT, Type.struct(fields), members);
  }

  /** A declared type, or null if the text is none. */
  static @Nullable Stored parse(String declared) {
    String text = declared.replace(" ", "").toUpperCase(Locale.ROOT);
    if (text.endsWith("[]") && text.length() < 100) {
      Stored element = parse(text.substring(0, text.length() - 2));
      return element == null ? null : list(element);
    }
    Matcher decimal = DECIMAL.matcher(text);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(decimal.group(2));
      boolean valid = precision >= 1 && precision <= Type.MAX_PRECISION && scale <= precision;
      return valid ? decimal(precision, scale) : null;
    }
    return plainKinds().filter(k -> k.name().equals(text)).map(Stored::of).findAny().orElse(null);
  }

  static String choices() {
    return plainKinds().map(Kind::name).collect(joining(", "))
        + " or DECIMAL(precision, scale), with [] after it for an array";
  }

  private static Stream<Kind> plainKinds() {
    return Stream.of(Kind.values()).filter(kind -> !kind.type.equals(Type.NULL));
  }

  Member member(String name) {
    return members.stream().filter(member -> member.name.equals(name)).findAny().orElseThrow();
  }

  Stored element() {
    return members.getFirst().stored;
  }

  /** As it would be declared. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> type.toString();
      case LIST -> element() + "[]";
      case STRUCT ->
          members.stream().map(m -> m.name + " " + m.stored).collect(joining(", ", "STRUCT(", ")"));
      default -> kind.name();
    };
  }
}
