package dev.tributary.differential;

import java.util.List;

/** What a piece of SQL is: a value of some kind, or syntax. */
enum Sort {
  /** Small enough that arithmetic rarely overflows. */
  INT("BIGINT", "0", "1", "2", "3", "-1", "-7", "5", "100", "127"),
  /** At the ends of 64 bits: compared and summed, but not multiplied. */
  WIDE(
      "BIGINT",
      "0",
      "-1",
      "9223372036854775807",
      "9223372036854775806",
      "-9223372036854775807",
      "9007199254740993",
      "9007199254740992"),
  /** Short binary fractions, whose sums are the same in any order. */
  FLOAT(
      "DOUBLE",
      "0.0",
      "-0.0",
      "0.5",
      "1.0",
      "-1.5",
      "2.5",
      "2.0",
      "100.25",
      "-0.125",
      "NaN",
      "Infinity",
      "-Infinity"),
  DECIMAL("DECIMAL(9, 2)", "0.00", "0.10", "0.20", "0.30", "1.00", "-2.55", "2.50", "99.99"),
  TEXT(
      "VARCHAR", "a", "A", "ab", "b", "a b", "a ", " a", "a\\b", "\\", "it's", "\"q\"", "50%",
      "a_b", "é", "É", "日本", "😀", "ｚ", "x\ny", "1", ""),
  BOOL("BOOLEAN", "true", "false"),
  TIME(
      "TIMESTAMP",
      "1970-01-01T00:00:00",
      "1969-12-31T23:59:59.999999",
      "1960-02-29T12:30:45.5",
      "2024-02-29T23:59:59.000001",
      "2024-03-10T05:30:00",
      "2024-03-10T06:00:00",
      "2023-12-31T23:59:59",
      "2024-11-03T04:29:59.25"),
  DATE(
      "DATE",
      "1970-01-01",
      "1969-12-31",
      "1960-02-29",
      "2024-02-29",
      "2024-01-31",
      "2021-01-03",
      "2024-03-10"),
  /** A float whose last digits are open, so nothing is computed from it or sorted by it. */
  ROUNDED("DOUBLE"),
  /** May be left out. */
  CLAUSE(""),
  QUERY(""),
  SYNTAX("");

  private final String type;
  private final String samples;

  Sort(String type, String... samples) {
    this.type = type;
    this.samples = String.join("|", samples);
  }

  String type() {
    return type;
  }

  /** Data and literals share these, so that comparisons often hold. */
  List<String> samples() {
    return samples.isEmpty() ? List.of() : List.of(samples.split("\\|", -1));
  }

  String literal(String sample) {
    return switch (this) {
      case TEXT -> "'" + sample.replace("'", "''") + "'";
      case TIME, DATE -> type + " '" + sample + "'";
      case FLOAT ->
          sample.matches(".*\\d") ? "(" + sample + "e0)" : "CAST('" + sample + "' AS DOUBLE)";
      default -> sample.startsWith("-") ? "(" + sample + ")" : sample;
    };
  }
}
