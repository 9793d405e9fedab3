package dev.tributary.job;

/**
 * The instants from {@code from} up to but without {@code to}, in nanoseconds since 1970. The least
 * and the greatest long stand for no bound.
 */
public record TimeSpan(long from, long to) {
  public static final TimeSpan ALL = new TimeSpan(Long.MIN_VALUE, Long.MAX_VALUE);

  public boolean hasStart() {
    return from != Long.MIN_VALUE;
  }

  public boolean hasEnd() {
    return to != Long.MAX_VALUE;
  }
}
