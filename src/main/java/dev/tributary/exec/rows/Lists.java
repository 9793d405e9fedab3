package dev.tributary.exec.rows;

import java.util.ArrayList;
import java.util.List;

/** Joins lists of columns, types or keys. */
public final class Lists {
  private Lists() {}

  public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
