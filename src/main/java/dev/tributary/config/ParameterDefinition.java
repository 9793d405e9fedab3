package dev.tributary.config;

import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a file says of one parameter. Values are text as written, since only the SQL may tell their
 * type. Bounds and allowed values hold for each element of a list.
 *
 * @param type a value's or an element's type, or a STRUCT of a row's columns; NULL to infer it
 * @param fallback the default; null if the parameter is required
 * @param allowed empty if any value is
 * @param claim the token's claim that gives the value, in place of the caller
 */
public record ParameterDefinition(
    @Nullable String description,
    Type type,
    @Nullable Default fallback,
    boolean nullable,
    @Nullable String min,
    @Nullable String max,
    List<String> allowed,
    int maxLength,
    int maxItems,
    @Nullable String claim) {

  /** The most elements of a list, and the most rows. */
  public static final int MAX_ITEMS = 100_000;

  /** A parameter of which the file says nothing. */
  public static final ParameterDefinition INFERRED = described(null);

  /** A String, null, or a List of such or of Lists. */
  public record Default(@Nullable Object value) {}

  /** Skardi's form, {@code name: description}. */
  public static ParameterDefinition described(@Nullable String description) {
    return new ParameterDefinition(
        description,
        Type.NULL,
        null,
        true,
        null,
        null,
        List.of(),
        Integer.MAX_VALUE,
        MAX_ITEMS,
        null);
  }
}
