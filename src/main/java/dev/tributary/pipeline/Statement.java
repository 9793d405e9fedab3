package dev.tributary.pipeline;

import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a caller asks to run. */
public sealed interface Statement {
  /**
   * A pipeline and the caller's values: each a String, a BigDecimal, a Boolean, null, {@link
   * Unsupported}, or a List or Map of such. Those that are no parameter of theirs are ignored.
   *
   * @param claims gives the caller's claim of a name, and throws if there is none
   */
  record Call(
      String pipeline, Map<String, @Nullable Object> values, Function<String, Object> claims)
      implements Statement {}

  /** The caller's own SQL, which takes no parameters. */
  record AdHoc(String sql) implements Statement {}

  /** Stands for a value that no parameter takes. {@code what} is such as "an object". */
  record Unsupported(String what) {}
}
