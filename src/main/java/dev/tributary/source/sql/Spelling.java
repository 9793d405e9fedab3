package dev.tributary.source.sql;

import org.jspecify.annotations.Nullable;

/** How a source writes a call that it computes exactly. */
@FunctionalInterface
public interface Spelling {
  /** Text that is safe as an operand, or null if this spelling is not exact for the call. */
  @Nullable String write(Call call);

  /**
   * A spelling from text with placeholders: {@code {0}} to {@code {9}} for arguments and {@code
   * {*}} for all of them, with commas. An aggregate's {@code {distinct}} gives "DISTINCT " and its
   * {@code {filter}} gives " FILTER (WHERE …)", where the call has them.
   *
   * <p>It fits only calls of which it leaves nothing out: the last argument, DISTINCT and FILTER
   * need their placeholders, and an aggregate with an ORDER BY never fits.
   */
  static Spelling of(String template) {
    return new Template(template);
  }
}
