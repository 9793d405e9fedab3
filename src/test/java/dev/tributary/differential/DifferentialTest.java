package dev.tributary.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.differential.Tally.Outcome;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DifferentialTest {
  private static final long FIRST = Long.getLong("differential.first", 0);
  private static final int QUERIES = Integer.getInteger("differential.queries", 3 * Round.QUERIES);
  private static final boolean SOURCES = !Boolean.getBoolean("differential.local");

  @Test
  void everyPlacementAgreesWithDuckDb(@TempDir Path directory) throws SQLException {
    Tally tally = new Tally();
    Vertx vertx = Vertx.vertx();
    try {
      for (long seed = FIRST; seed < FIRST + QUERIES; ) {
        try (Round round = new Round(seed / Round.QUERIES)) {
          if (SOURCES) {
            round.addSources(vertx, directory);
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
    assertThat(tally.count("spilled")).isGreaterThanOrEqualTo(QUERIES / 200);
  }
}
