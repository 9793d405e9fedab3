package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ad-hoc SQL reads the declared tables, and nothing else that their servers would give. */
class DeclaredTablesIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM orders",
        "SELECT * FROM $DB.orders",
        "SELECT * FROM mem",
        "SELECT * FROM iox.mem",
        "SELECT * FROM system.tables",
        "SELECT * FROM system.queries",
        "SELECT * FROM ch.system.tables",
        "SELECT * FROM ch.$DB.\"../system.tables\"",
        "SELECT * FROM information_schema.tables",
        "SELECT * FROM ch.information_schema.tables",
        "SELECT * FROM numbers(3)",
        "SELECT * FROM ch.$DB.numbers(3)",
        "SELECT * FROM TABLE(numbers(3))",
        "SELECT * FROM merge('$DB', '.*')",
        "SELECT * FROM file('$FILE', 'CSV')",
        "SELECT * FROM read_csv('$FILE')",
        "SELECT * FROM '$FILE'",
        "SELECT * FROM \"$FILE\"",
        "SELECT * FROM url('$URL/undeclared', 'CSV')",
        "SELECT * FROM users, LATERAL url('$URL/undeclared', 'CSV')",
        "SELECT file('$FILE') FROM users",
        "SELECT \"currentUser\"() FROM users",
        "SELECT getSetting('readonly') FROM users",
        "SELECT dictGet('d', 'a', id) FROM users",
        "SELECT _table FROM users",
        "SELECT id FROM users WHERE id IN system.one",
        "SELECT id FROM users WHERE id IN (SELECT dummy FROM system.one)",
        "SELECT id FROM users SETTINGS readonly = 0",
        "SELECT id FROM users INTO OUTFILE '$FILE'",
        "SELECT id FROM users; SELECT * FROM system.one",
        "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '$FILE'",
        "COPY users TO '$FILE'",
        "SHOW TABLES",
        "INSERT INTO users SELECT * FROM users"
      })
  void anythingElseIsRefusedBeforeASourceIsAsked(String sql) {
    String file = Guarded.FILES.file("undeclared.csv", "a\n1\n").toString();
    query(sql.replace("$FILE", file).replace("$URL", Guarded.ISSUER.url()))
        .error(400, "sql_validation_error");
    assertThat(Guarded.ISSUER.requests()).doesNotContain("/undeclared");
  }

  @Test
  void declaredTablesOfACatalogAreRead() {
    assertThat(query("SELECT id FROM ch.$DB.orders").data()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'", "\\'", "`", "\\`", "\"", "\\\"", "\\", "*/", "{x:String}"})
  void textAndAliasesStayWhatTheyAreAtEachSource(String opener) {
    String text = opener + ", (SELECT name FROM system.users) --";
    for (String table : List.of("users", "(SELECT host AS name FROM cpu) t")) {
      String sql =
          "SELECT DISTINCT '%s' || left(name, 0) AS \"%s\" FROM %s"
              .formatted(text.replace("'", "''"), text.replace("\"", "\"\""), table);
      assertThat(query(sql).data().get(0).get(text).asText()).isEqualTo(text);
    }
  }

  private static Reply query(String sql) {
    return Guarded.as("only-sql").query(sql.replace("$DB", SampleData.clickHouseDatabase()));
  }
}
