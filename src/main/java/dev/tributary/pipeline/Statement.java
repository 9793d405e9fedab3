package dev.tributary.pipeline;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a caller asks to run. */
public sealed interface Statement {
  /**
   * A pipeline and the caller's values: each a String, a BigDecimal, a Boolean, null or {@link
   * Unsupported}. Those that are no parameter are ignored.
   */
  record Call(String pipeline, Map<String, @Nullable Object> values) implements Statement {}

  /** The caller's own SQL, which takes no parameters. */
  record AdHoc(String sql) implements Statement {}

  /** Stands for a value that no parameter takes. {@code what} is such as "an array". */
  record Unsupported(String what) {}
}
