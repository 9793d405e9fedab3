package dev.tributary.source.clickhouse.dialect;

/**
 * What a server's version and a user's profile allow.
 *
 * @param maxBytes the longest statement
 * @param maxElements the most nodes in a statement's syntax tree
 * @param fullCaseMapping whether lowerUTF8 and upperUTF8 follow all of Unicode's rules
 * @param standardIn whether NULL IN (…) is NULL
 * @param standardAggregates whether an aggregate of no rows gives one row, with a count of 0
 * @param checksDecimals whether an overflow of a Decimal64 is an error
 */
public record Capabilities(
    int maxBytes,
    int maxElements,
    boolean fullCaseMapping,
    boolean standardIn,
    boolean standardAggregates,
    boolean checksDecimals) {

  /** A current server with its default settings. */
  public static final Capabilities DEFAULT =
      new Capabilities(262_144, 50_000, true, true, true, true);
}
