package dev.tributary.source.cassandra;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.function.Values;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A CQL type and the SQL type that it is read as. Outside the backends, every value is boxed as the
 * SQL type says.
 *
 * @param members a list's element, a map's entry (a struct of key and value), or a struct's fields
 */
record CqlType(Kind kind, Type sql, List<Member> members) {
  static final long NANOS_PER_MILLI = 1_000_000;
  static final DateTimeFormatter TIME_OF_DAY =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSSSSS", Locale.ROOT);

  private static final int MAX_KEY_BYTES = 65_535;
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** Each CQL decimal has a scale of its own, so a column of them is given one. */
  static CqlType scalar(Kind kind, int decimalScale) {
    Type sql = kind == Kind.DECIMAL ? Type.decimal(Type.MAX_PRECISION, decimalScale) : kind.sql;
    return new CqlType(kind, sql, List.of());
  }

  static CqlType list(CqlType element) {
    return new CqlType(Kind.LIST, Type.list(element.sql), List.of(new Member("", "", element)));
  }

  static CqlType map(CqlType key, CqlType value) {
    CqlType entry =
        struct(List.of(new Member("key", "key", key), new Member("value", "value", value)));
    return new CqlType(Kind.MAP, Type.map(key.sql, value.sql), List.of(new Member("", "", entry)));
  }

  static CqlType struct(List<Member> fields) {
    List<Field> sql = fields.stream().map(it -> new Field(it.name(), it.type().sql)).toList();
    return new CqlType(Kind.STRUCT, Type.struct(sql), fields);
  }

  /** The type of the item at this position of a list, a map or a struct. */
  CqlType item(int position) {
    return members.get(kind == Kind.STRUCT ? position : 0).type();
  }

  /**
   * The value as it will be read back once it is stored.
   *
   * @throws QueryException if it cannot be stored. The message leaves the value out
   */
  Object fit(Object value) {
    try {
      return switch (kind) {
        case TEXT, BOOLEAN, BIGINT, COUNTER, FLOAT, DOUBLE, BLOB -> value;
        case ASCII -> only(CharMatcher.ascii().matchesAllOf((String) value), value);
        case TINYINT -> only((Long) value == ((Long) value).byteValue(), value);
        case SMALLINT -> only((Long) value == ((Long) value).shortValue(), value);
        case INT, DATE -> only((Long) value == ((Long) value).intValue(), value);
        case VARINT, DECIMAL -> number((BigDecimal) value);
        case TIMESTAMP -> Math.multiplyExact(millis(value), NANOS_PER_MILLI);
        case TIME -> TIME_OF_DAY.format(LocalTime.parse((String) value));
        case DURATION -> CqlDuration.from((String) value).toString();
        case UUID, TIMEUUID -> uuid((String) value);
        case INET -> InetAddress.ofLiteral((String) value).getHostAddress();
        case LIST, MAP, STRUCT -> fitItems((List<?>) value);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new QueryException(Code.INVALID_VALUE, "does not fit the type " + kind.cql());
    }
  }

  /** Whether a key can be read as exactly this value. */
  boolean holds(Object value) {
    try {
      return Values.compare(fit(value), value) == 0 && bytes(value) <= MAX_KEY_BYTES;
    } catch (QueryException e) {
      return false;
    }
  }

  /** A stored decimal or varint as the SQL type, or a failure if that would round it. */
  BigDecimal number(BigDecimal value) {
    BigDecimal bare = value.stripTrailingZeros();
    long wholeDigits = bare.signum() == 0 ? 0 : (long) bare.precision() - bare.scale();
    if (bare.scale() > sql.scale() || wholeDigits > Type.MAX_PRECISION - sql.scale()) {
      throw new QueryException(
          Code.INVALID_VALUE,
          kind == Kind.VARINT
              ? "has a varint of more than 38 digits"
              : "has a decimal that does not fit " + sql + "; see the option decimal_scale");
    }
    return bare.setScale(sql.scale());
  }

  /** The millisecond in which a timestamp lies. */
  static long millis(Object timestamp) {
    return Math.floorDiv((Long) timestamp, NANOS_PER_MILLI);
  }

  /** About how large a value is when it is stored. */
  static long bytes(@Nullable Object value) {
    return switch (value) {
      case String text -> Utf8.encodedLength(text);
      case byte[] bytes -> bytes.length;
      case List<?> items -> items.stream().mapToLong(item -> 4 + bytes(item)).sum();
      case null, default -> 8;
    };
  }

  private List<@Nullable Object> fitItems(List<?> items) {
    List<@Nullable Object> fitted = new ArrayList<>();
    for (Object item : items) {
      // No collection holds a null, and a map's entry is a struct.
      if (kind != Kind.STRUCT
          && (item == null
              || (kind == Kind.MAP && ((List<?>) item).stream().anyMatch(Objects::isNull)))) {
        throw new QueryException(Code.INVALID_VALUE, "has a null inside a collection");
      }
      fitted.add(item == null ? null : item(fitted.size()).fit(item));
    }
    return fitted;
  }

  private Object uuid(String text) {
    boolean valid =
        UUID_TEXT.matcher(text).matches() && (kind == Kind.UUID || text.charAt(14) == '1');
    return only(valid, text.toLowerCase(Locale.ROOT));
  }

  private static Object only(boolean valid, Object value) {
    if (!valid) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  @Override
  public String toString() {
    return members.isEmpty()
        ? kind.cql()
        : members.stream()
            .map(member -> member.type().toString())
            .collect(Collectors.joining(", ", kind.cql() + "<", ">"));
  }
}
