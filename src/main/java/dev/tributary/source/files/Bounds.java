package dev.tributary.source.files;

import dev.tributary.function.Values;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a column's values in some rows. Values are boxed as the column's type says, and
 * compare as in SQL, where NaN is greatest: so floats that may hold one have no {@code greatest}.
 *
 * @param least no value is less; absent if that is not known
 * @param greatest no value is greater; absent if that is not known
 * @param mayBeNull false only if no row is NULL
 * @param mayHaveValue false only if all rows are NULL
 */
public record Bounds(
    @Nullable Object least, @Nullable Object greatest, boolean mayBeNull, boolean mayHaveValue) {
  public static final Bounds UNKNOWN = new Bounds(null, null, true, true);

  /** All rows have this value. */
  public static Bounds of(@Nullable Object value) {
    return new Bounds(value, value, value == null, value != null);
  }

  /** Whether all rows are the same to every function, which the two zeros are not. */
  boolean isConstant() {
    return !mayHaveValue
        || (!mayBeNull && isOneValue() && !(least instanceof Double real && real == 0));
  }

  /** Whether all values but NULL are equal. */
  boolean isOneValue() {
    return least != null && greatest != null && Values.compare(least, greatest) == 0;
  }
}
