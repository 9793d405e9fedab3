package dev.tributary.differential;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What became of the queries. Whatever is not agreement is printed at once. */
final class Tally {
  enum Outcome {
    /** On every placement. */
    AGREED,
    DUCKDB_REFUSED,
    /** Without its optimiser it gave our answer. */
    DUCKDB_WRONG,
    WE_REFUSED,
    OVERFLOWED,
    DIFFERED,
    FAILED;

    boolean isFault() {
      return this == DIFFERED || this == FAILED;
    }
  }

  private final Map<Outcome, Integer> outcomes = new EnumMap<>(Outcome.class);
  private final Map<String, Integer> runs = new TreeMap<>();
  private final Map<String, Integer> pushedWhole = new TreeMap<>();
  private final List<String> faults = new ArrayList<>();
  private int withRows;

  void add(Outcome outcome, String report) {
    outcomes.merge(outcome, 1, Integer::sum);
    System.out.println(outcome + " " + report);
    if (outcome.isFault()) {
      faults.add(report);
    }
  }

  void agreed(boolean hasRows) {
    outcomes.merge(Outcome.AGREED, 1, Integer::sum);
    withRows += hasRows ? 1 : 0;
  }

  void ran(String placement, boolean whole) {
    runs.merge(placement, 1, Integer::sum);
    pushedWhole.merge(placement, whole ? 1 : 0, Integer::sum);
  }

  int count(Outcome outcome) {
    return outcomes.getOrDefault(outcome, 0);
  }

  /** How many of the agreed answers had a row. */
  int withRows() {
    return withRows;
  }

  List<String> faults() {
    return faults;
  }

  @Override
  public String toString() {
    return "%s, %d with rows; agreed on %s; pushed whole %s"
        .formatted(outcomes, withRows, runs, pushedWhole);
  }
}
