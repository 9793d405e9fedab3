package dev.tributary.source.clickhouse;

import org.jspecify.annotations.Nullable;

/**
 * The worst last key among the recent results of one form of top-N.
 *
 * @param value null if a result was short, or ended in NULL
 * @param held whether the latest result lay within the value that was known before it. Only then is
 *     it tried, so one-off queries and paging by the key waste no attempt
 */
record Threshold(@Nullable Double value, boolean held) {
  static Threshold after(@Nullable Threshold known, @Nullable Double last, boolean descending) {
    if (known == null) {
      return new Threshold(last, false);
    }
    if (known.value == null || last == null) {
      return new Threshold(null, false);
    }
    boolean held = (descending ? last.compareTo(known.value) : known.value.compareTo(last)) >= 0;
    return new Threshold(held ? known.value : last, held);
  }
}
