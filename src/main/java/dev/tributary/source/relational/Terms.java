package dev.tributary.source.relational;

import com.google.common.base.CharMatcher;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Sql;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Tests of calls, and pieces of SQL, that the spellings share. */
public final class Terms {
  private Terms() {}

  /** Only by a constant, so that no row can be divided by zero. */
  public static boolean dividesIntegers(Call call) {
    return areAll(call, Kind.BIGINT) && call.value(1) instanceof Long divisor && divisor > 0;
  }

  /** A constant pattern that does not end in a lone backslash. */
  public static boolean isPlainLike(Call call) {
    return call.value(1) instanceof String pattern
        && CharMatcher.is('\\').trimTrailingFrom(pattern).length() % 2 == pattern.length() % 2;
  }

  public static String member(String value, List<String> members) {
    return members.size() == 1
        ? "(" + value + " = " + members.getFirst() + ")"
        : "(" + value + " IN (" + String.join(", ", members) + "))";
  }

  public static String allOf(List<String> conditions) {
    return conditions.size() == 1
        ? conditions.getFirst()
        : "(" + String.join(" AND ", conditions) + ")";
  }

  /** Whether each is a constant other than NULL. */
  public static boolean areConstant(List<Sql> values) {
    return values.stream().allMatch(value -> value.value() != null);
  }

  public static boolean isText(Type type) {
    return is(type, Kind.VARCHAR);
  }

  public static boolean is(Type type, Kind kind) {
    return type.kind() == kind;
  }

  public static String signed(String number) {
    return number.startsWith("-") ? "(" + number + ")" : number;
  }

  /** Whether the servers have the type. */
  public static boolean isFlat(Type type) {
    return switch (type.kind()) {
      case NULL, INTERVAL, MONTHS, LIST, MAP, STRUCT -> false;
      default -> true;
    };
  }

  public static boolean areAll(Call call, Kind kind) {
    return is(call.type(), kind) && call.arguments().stream().allMatch(a -> is(a.type(), kind));
  }

  static String microseconds(long micros) {
    String text = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
    return "TIMESTAMP '" + text.replace('T', ' ').replace("Z", "") + "'";
  }
}
