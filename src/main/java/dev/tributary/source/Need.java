package dev.tributary.source;

import org.jspecify.annotations.Nullable;

/**
 * What the reader of a plan's rows needs of them. It may always be given all of them, in order.
 *
 * @param rows no more than so many are read, which turns a sort into a top-N
 * @param ordered false if their order makes no difference
 * @param cutoff present if they go to a top-N
 */
public record Need(long rows, boolean ordered, @Nullable Cutoff cutoff) {
  public static final long ALL_ROWS = Long.MAX_VALUE;
  public static final Need ALL = new Need(ALL_ROWS, true, null);

  /** What a projection needs in turn. */
  public Need projected() {
    return new Need(rows, ordered, null);
  }

  /** What a filter needs in turn. */
  public Need filtered() {
    return new Need(ALL_ROWS, ordered, null);
  }
}
