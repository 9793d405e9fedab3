package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The one writer of ClickHouse's literals and names. */
public final class Literals {
  private static final long FIRST_DATE32 = LocalDate.of(1900, 1, 1).toEpochDay();
  private static final long LAST_DATE32 = LocalDate.of(2299, 12, 31).toEpochDay();

  private Literals() {}

  public static String string(String value) {
    return quote(value, '\'');
  }

  public static String identifier(String name) {
    return quote(name, '`');
  }

  static @Nullable String of(@Nullable Object value, Type type) {
    if (value == null) {
      String name = typeName(type);
      return name == null ? null : "CAST(NULL AS Nullable(" + name + "))";
    }
    return switch (type.kind()) {
      case BOOLEAN -> value.toString();
      case BIGINT, INTERVAL, MONTHS -> integer((Long) value);
      case HUGEINT -> "toInt128('" + ((BigDecimal) value).toPlainString() + "')";
      // A bare 1.15 is a Float64.
      case DECIMAL ->
          (type.precision() > 18 ? "toDecimal128('" : "toDecimal64('")
              + ((BigDecimal) value).toPlainString()
              + "', "
              + type.scale()
              + ")";
      case REAL, DOUBLE -> real((Double) value);
      case VARCHAR -> string((String) value);
      case DATE -> date((Long) value);
      case TIMESTAMP, TIMESTAMPTZ -> Instants.literal((Long) value);
      case NULL, BINARY, LIST, MAP, STRUCT -> null;
    };
  }

  /** The widest of the types that ClickHouse may hold a value of ours in. */
  static @Nullable String typeName(Type type) {
    return switch (type.kind()) {
      case NULL, BOOLEAN -> "UInt8";
      case BIGINT, INTERVAL, MONTHS -> "Int64";
      case HUGEINT -> "Int128";
      case DECIMAL -> "Decimal(38, " + type.scale() + ")";
      case REAL -> "Float32";
      case DOUBLE -> "Float64";
      case VARCHAR -> "String";
      case DATE -> "Date32";
      case TIMESTAMP, TIMESTAMPTZ -> "DateTime64(0, 'UTC')";
      case BINARY, LIST, MAP, STRUCT -> null;
    };
  }

  /** A bare number above 32 bits is a UInt64, which has no common type with an Int64. */
  static String integer(long value) {
    return value >= 1L << 32 ? "toInt64(" + value + ")" : signed(Long.toString(value));
  }

  /** Without parentheses, {@code 5 - -3} could become a comment. */
  static String signed(String number) {
    return number.startsWith("-") ? "(" + number + ")" : number;
  }

  /** Null outside the years 1900 to 2299, to which ClickHouse would clamp the date. */
  static @Nullable String date(long day) {
    return day < FIRST_DATE32 || day > LAST_DATE32
        ? null
        : "toDate32('" + LocalDate.ofEpochDay(day) + "')";
  }

  static @Nullable String real(double value) {
    if (Double.isNaN(value)) {
      return "nan";
    }
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "(-inf)";
    }
    // Some versions take a subnormal number for a syntax error.
    boolean subnormal = value != 0 && Math.abs(value) < Double.MIN_NORMAL;
    return subnormal ? null : signed(Double.toString(value));
  }

  /** Where the quoted text that starts at {@code open} ends. */
  static int closingQuote(String text, int open) {
    int i = open + 1;
    while (i < text.length() && text.charAt(i) != text.charAt(open)) {
      i += text.charAt(i) == '\\' ? 2 : 1;
    }
    return i;
  }

  /** A name as ClickHouse prints it, without its back quotes. */
  static String unquote(String name) {
    if (!name.startsWith("`")) {
      return name;
    }
    StringBuilder plain = new StringBuilder();
    for (int i = 1; i < name.length() - 1; i++) {
      boolean escaped = name.charAt(i) == '\\';
      char symbol = name.charAt(escaped ? ++i : i);
      int control = escaped ? "0bfnrt".indexOf(symbol) : -1;
      plain.append(control < 0 ? symbol : "\0\b\f\n\r\t".charAt(control));
    }
    return plain.toString();
  }

  private static String quote(String text, char quote) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append(quote);
    for (int i = 0; i < text.length(); i++) {
      char symbol = text.charAt(i);
      if (symbol == quote || symbol == '\\') {
        quoted.append('\\').append(symbol);
      } else if (symbol < ' ') {
        quoted.append("\\x%02X".formatted((int) symbol));
      } else {
        quoted.append(symbol);
      }
    }
    return quoted.append(quote).toString();
  }
}
