package dev.tributary.source.sql;

/** One key of an ORDER BY. */
public record Ordering(Sql value, boolean descending, boolean nullsFirst) {
  /** Such as {@code DESC NULLS FIRST}, with a space in front. */
  public String direction() {
    return (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
  }

  Ordering withValue(Sql other) {
    return new Ordering(other, descending, nullsFirst);
  }
}
