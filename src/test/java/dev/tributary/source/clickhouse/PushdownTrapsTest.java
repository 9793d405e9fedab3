package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.tributary.batch.QueryException;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs each case of traps.txt for each kind of user, and for the usual ones also without pushdown.
 */
class PushdownTrapsTest {
  private static final List<Role> COMPARED = List.of(Role.NORMAL, Role.READ_ONLY, Role.COMPATIBLE);
  private static final List<Sources> opened = new ArrayList<>();
  private static final Map<Role, Queries> queries = new EnumMap<>(Role.class);

  @AfterAll
  static void close() {
    opened.forEach(Sources::close);
  }

  @TestFactory
  List<DynamicTest> pushedRowsAreTheExpectedOnes() {
    List<DynamicTest> tests = new ArrayList<>();
    Iterator<String> lines = Fixture.resource("traps.txt").lines().iterator();
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String[] parts = line.split(": ", 2);
      String rows = parts[0].equals("fails") ? "" : lines.next();
      for (Role role : Role.values()) {
        tests.add(dynamicTest(role + " " + line, () -> check(role, parts[0], parts[1], rows)));
      }
    }
    return tests;
  }

  private static Queries as(Role role) {
    return queries.computeIfAbsent(
        role,
        _ -> {
          opened.add(new Sources(role));
          return opened.getLast().queries(Fixture.database(), Fixture.TABLES);
        });
  }

  private static void check(Role role, String kind, String sql, String expected) {
    Queries queries = as(role);
    if (kind.equals("fails")) {
      for (boolean pushdown : List.of(true, false)) {
        Fixture.assertFails(
            QueryException.Code.INVALID_VALUE, "", () -> queries.run(sql, pushdown));
      }
      return;
    }
    Queries.Result result = COMPARED.contains(role) ? queries.same(sql) : queries.run(sql);
    // What the last user's profile would get wrong stays local.
    if (!kind.equals("any") && role != Role.READ_ONLY_UNUSUAL) {
      assertThat(result.whole())
          .as("all is pushed: %s", result.sent())
          .isEqualTo(kind.equals("all"));
    }
    List<String> rows = Fixture.text(result, queries.bind(sql, true).fields());
    List<String> wanted = expected.isEmpty() ? List.of() : List.of(expected.split("; "));
    if (sql.matches(".*ORDER BY[^)]*")) {
      assertThat(rows).as("%s", result.sent()).containsExactlyElementsOf(wanted);
    } else {
      assertThat(rows).as("%s", result.sent()).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }
}
