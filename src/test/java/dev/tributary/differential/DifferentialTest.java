package dev.tributary.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.corpus.Placement;
import dev.tributary.differential.Tally.Outcome;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DifferentialTest {
  private static final long FIRST = Long.getLong("differential.first", 0);
  private static final int QUERIES = Integer.getInteger("differential.queries", 3 * Round.QUERIES);
  private static final boolean SOURCES = !Boolean.getBoolean("differential.local");

  /** Names such as {@code postgres,mixed_1}. If there are any, the queries run only on these. */
  private static final List<Placement> CHOSEN =
      Stream.of(System.getProperty("differential.placements", "").split(","))
          .filter(name -> !name.isEmpty())
          .map(name -> Placement.valueOf(name.toUpperCase(Locale.ROOT)))
          .toList();

  @Test
  void everyPlacementAgreesWithDuckDb(@TempDir Path directory) throws SQLException {
    Tally tally = new Tally();
    Vertx vertx = Vertx.vertx();
    try {
      for (long seed = FIRST; seed < FIRST + QUERIES; ) {
        try (Round round = new Round(seed / Round.QUERIES)) {
          if (CHOSEN.isEmpty()) {
            round.addMemory();
          }
          if (SOURCES) {
            round.addSources(vertx, directory, CHOSEN.isEmpty() ? round.usualPlacements() : CHOSEN);
          }
          do {
            round.run(seed++, tally);
          } while (seed % Round.QUERIES != 0 && seed < FIRST + QUERIES);
        }
        System.out.println("After " + (seed - FIRST) + " queries: " + tally);
      }
    } finally {
      vertx.close();
    }

    assertThat(tally.faults()).isEmpty();
    // Agreement says little if either side refuses much, or if the answers are empty.
    assertThat(tally.count(Outcome.WE_REFUSED)).isLessThanOrEqualTo(QUERIES / 100);
    assertThat(tally.count(Outcome.AGREED)).isGreaterThanOrEqualTo(QUERIES * 95 / 100);
    assertThat(tally.withRows()).isGreaterThanOrEqualTo(QUERIES / 2);
    if (CHOSEN.isEmpty()) {
      assertThat(tally.count("spilled")).isGreaterThanOrEqualTo(QUERIES / 200);
    }
  }
}
