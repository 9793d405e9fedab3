package dev.tributary.format;

/**
 * How values are written, in the formats that have the choice.
 *
 * @param zoned whether every timestamp says that it is in UTC, also one whose type has no zone
 * @param safeNumbers whether JSON has a string for each number that a parser's double would change,
 *     and for NaN and the infinities, which are otherwise null
 * @param raw whether CSV leaves text as it is, also if a spreadsheet would run it
 */
public record Style(boolean zoned, boolean safeNumbers, boolean raw) {
  /** Skardi's. */
  public static final Style PLAIN = new Style(false, false, false);
}
