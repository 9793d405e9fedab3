package dev.tributary.differential;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What became of the queries. Whatever is not agreement is printed at once. */
final class Tally {
  enum Outcome {
    /** On every placement whose memory it fits. */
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
  private final Map<String, Map<String, Integer>> placements = new TreeMap<>();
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

  void ran(String placement, Set<String> traits) {
    Map<String, Integer> counts = placements.computeIfAbsent(placement, _ -> new TreeMap<>());
    traits.forEach(trait -> counts.merge(trait, 1, Integer::sum));
  }

  /** How many runs, on any placement, had this trait. */
  int count(String trait) {
    return placements.values().stream().mapToInt(counts -> counts.getOrDefault(trait, 0)).sum();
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
    return "%s, %d with rows; %s".formatted(outcomes, withRows, placements);
  }
}
