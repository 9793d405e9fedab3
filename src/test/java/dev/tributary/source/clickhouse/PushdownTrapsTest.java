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

/** Runs each case of traps.txt for each kind of user, with pushdown on and off. */
class PushdownTrapsTest {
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
        // What this user's profile would get wrong stays local.
        String kind = role == Role.READ_ONLY_UNUSUAL ? parts[0].replace("all", "any") : parts[0];
        tests.add(dynamicTest(role + " " + line, () -> check(as(role), kind, parts[1], rows)));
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

  private static void check(Queries queries, String kind, String sql, String expected) {
    if (kind.equals("fails")) {
      for (boolean pushdown : List.of(true, false)) {
        Fixture.assertFails(
            QueryException.Code.INVALID_VALUE, "", () -> queries.run(sql, pushdown));
      }
      return;
    }
    Queries.Result result =
        switch (kind) {
          case "all" -> queries.pushed(sql);
          case "part" -> queries.notPushed(sql);
          default -> queries.same(sql);
        };
    List<String> rows = Fixture.text(result, queries.bind(sql, true).fields());
    List<String> wanted = expected.isEmpty() ? List.of() : List.of(expected.split("; "));
    if (sql.matches(".*ORDER BY[^)]*")) {
      assertThat(rows).as("%s", result.sent()).containsExactlyElementsOf(wanted);
    } else {
      assertThat(rows).as("%s", result.sent()).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }
}
