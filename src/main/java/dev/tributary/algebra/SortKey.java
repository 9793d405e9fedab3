package dev.tributary.algebra;

/** One column of an ordering. NaN is the greatest float, and -0.0 ties with 0.0. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
  public static SortKey ascending(int column) {
    return new SortKey(column, false, false);
  }

  public SortKey withColumn(int other) {
    return new SortKey(other, descending, nullsFirst);
  }
}
