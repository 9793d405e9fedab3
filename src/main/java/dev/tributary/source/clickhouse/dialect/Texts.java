package dev.tributary.source.clickhouse.dialect;

import dev.tributary.source.sql.Sql;

/**
 * A String holds any bytes, and its value for us is what {@code toValidUTF8} makes of them. That
 * call hides an index and costs time, so it is left out wherever the answer is the same.
 */
final class Texts {
  private static final String REPAIR = "toValidUTF8(";

  private Texts() {}

  static String repaired(String bytes) {
    return REPAIR + bytes + ")";
  }

  /** The value before its repair, unless it is a group's key, which can be named only whole. */
  static String bytes(Sql value) {
    String text = value.text();
    return text.startsWith(REPAIR) && !(value instanceof Sql.Opaque)
        ? text.substring(REPAIR.length(), text.length() - 1)
        : text;
  }

  /** Whether no repair gives this text, so that only the same bytes equal it or start with it. */
  static boolean isIntact(String text) {
    return text.indexOf('\uFFFD') < 0;
  }

  /** A repair replaces only bytes above ASCII, and by such bytes, so it keeps the order to this. */
  static boolean isAscii(String text) {
    return text.chars().allMatch(symbol -> symbol < 0x80);
  }
}
