package dev.tributary.source.clickhouse.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares a value as it is stored with constants of its stored type, which an index can serve. */
final class IndexedComparisons {
  private static final Pattern UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");

  private IndexedComparisons() {}

  /** What stands on the left of the literals that {@link #equalTo} gives. */
  static String operand(Sql value) {
    if (value instanceof Sql.Stored stored && value.type().equals(Type.VARCHAR)) {
      return stored.raw();
    }
    return value.type().isFloat() ? "(" + value.text() + " + 0.0)" : Texts.bytes(value);
  }

  /** The literal that the {@link #operand} equals exactly where the value equals the constant. */
  static @Nullable String equalTo(Sql value, Sql constant) {
    StoredType stored = StoredType.of(value);
    return switch (constant.value()) {
      case String text -> Texts.isIntact(text) ? storedText(stored, text) : null;
      case Double number -> number.isNaN() ? null : Literals.real(number + 0.0);
      case Long ticks when isTime(value) ->
          stored == null || ticks % step(value, stored) != 0
              ? null
              : Instants.literal(stored, ticks / step(value, stored));
      // Bare numbers make a list one element of the syntax tree, whatever its length.
      case Long number -> number.toString();
      case BigDecimal number
          when value.type().isInteger() && number.unscaledValue().bitLength() < 64 ->
          number.toPlainString();
      case null -> null;
      default -> constant.text();
    };
  }

  /** A comparison with a constant, or null if the general spelling serves as well. */
  static @Nullable String compare(String operator, Sql value, Sql constant) {
    StoredType stored = StoredType.of(value);
    boolean equality = operator.equals("=") || operator.equals("<>");
    if (stored != null && isTime(value) && constant.value() instanceof Long ticks) {
      return compareTime(operator, value, stored, ticks);
    }
    if (value.type().isFloat()) {
      return null;
    }
    if (constant.value() instanceof String text && !equality) {
      return Texts.isAscii(text) ? infix(Texts.bytes(value), operator, constant.text()) : null;
    }
    if (operator.equals("=")
        && StoredType.familyOf(value).equals("IPv6")
        && constant.value() != null) {
      String parsed = infix(operand(value), "=", "toIPv6OrDefault(" + constant.text() + ")");
      return infix(parsed, "AND", infix(value.text(), "=", constant.text()));
    }
    String literal = equalTo(value, constant);
    return literal == null ? null : infix(operand(value), operator, literal);
  }

  static String infix(String left, String operator, String right) {
    return "(" + left + " " + operator + " " + right + ")";
  }

  static boolean isTime(Sql value) {
    return value.type().isTimestamp() || value.type().equals(Type.DATE);
  }

  /** The bound is rounded here, because ClickHouse may cut it to the column's precision. */
  private static String compareTime(String operator, Sql value, StoredType stored, long ticks) {
    long step = step(value, stored);
    String column = value.text();
    if (ticks % step != 0 && List.of("=", "<>").contains(operator)) {
      return infix(column, operator.equals("=") ? "<>" : "=", column);
    }
    boolean upwards = operator.equals("<") || operator.equals(">=");
    long steps = upwards ? Math.ceilDiv(ticks, step) : Math.floorDiv(ticks, step);
    String literal = Instants.literal(stored, steps);
    return literal == null
        ? infix("toInt64(" + column + ")", operator, Long.toString(steps))
        : infix(column, operator, literal);
  }

  private static long step(Sql time, StoredType stored) {
    return time.type().isTimestamp() ? Instants.step(stored) : 1;
  }

  /** ClickHouse fails on a literal that the column's type cannot hold. */
  private static @Nullable String storedText(@Nullable StoredType stored, String text) {
    String literal = Literals.string(text);
    boolean held =
        stored == null
            || switch (stored.name().family()) {
              case "String" -> true;
              case "FixedString" ->
                  !text.endsWith("\0") && text.getBytes(UTF_8).length <= stored.name().number(0);
              case "Enum8", "Enum16" ->
                  stored.name().arguments().stream().anyMatch(a -> a.startsWith(literal + " = "));
              case "UUID" -> UUID.matcher(text).matches();
              case "IPv4" -> IPV4.matcher(text).matches();
              default -> false;
            };
    return held ? literal : null;
  }
}
