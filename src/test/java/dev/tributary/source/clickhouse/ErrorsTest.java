package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Endpoint;
import dev.tributary.testing.ClickHouseServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsTest {
  private static final Endpoint ENDPOINT = new Endpoint(false, "127.0.0.1", 8123, "");
  private static final String ERROR =
      "Code: 241. DB::Exception: Memory limit exceeded: While executing X. (MEMORY_LIMIT_EXCEEDED)"
          + " (version 24.8.1.1 (official build))";

  @ParameterizedTest
  @ValueSource(
      strings = {
        ERROR + "\n",
        "__exception__\r\n" + ERROR + "\n",
        "\r\n__exception__\r\nabcdefghijklmnop\r\n"
            + ERROR
            + "\n128 abcdefghijklmnop\r\n__exception__\r\n"
      })
  void eachVersionsEndingGivesTheSameError(String ending) {
    assertThat(
            Errors.find("\0\uFFFDa row that quotes Code: 60. DB::Exception: no table\0" + ending))
        .hasMessage("ClickHouse: Memory limit exceeded (MEMORY_LIMIT_EXCEEDED 241)")
        .returns(Code.SOURCE_FAILED, QueryException::code);
  }

  @Test
  void aMissingPrivilegeDoesNotNameTheUser() {
    String text =
        "Code: 497. DB::Exception: alice: Not enough privileges. To execute this query, it's"
            + " necessary to have the grant SELECT(a) ON d.t. (ACCESS_DENIED) (version 24.8.1.1)";
    assertThat(Errors.find(text))
        .hasMessageContaining("SELECT(a) ON d.t")
        .hasMessageNotContaining("alice");
  }

  @Test
  void aProxysAnswerIsReportedByItsStatusAlone() {
    assertThat(Errors.of(ENDPOINT, 503, "<html>internal details</html>"))
        .hasMessage("ClickHouse at http://127.0.0.1:8123 answered with HTTP status 503")
        .returns(Code.SOURCE_UNAVAILABLE, QueryException::code);
    assertThat(Errors.of(ENDPOINT, 302, "").code()).isEqualTo(Code.SOURCE_FAILED);
  }

  @Test
  void theNativePortIsNamedAsSuch() {
    assertThat(Errors.of(ENDPOINT, 400, "Port 9000 is for clickhouse-client program"))
        .hasMessageContaining("native port");
  }

  @Test
  void aDatabaseInTheUrlIsNotTakenForTheNativePort() {
    assertRefusal(ClickHouseServer.shared().url() + "/mydb", "a path in connection_string");
  }

  @Test
  void httpsOnAPlainPortIsExplained() {
    String url = ClickHouseServer.shared().url();
    assumeTrue(url.startsWith("http:"));
    assertRefusal(url.replace("http:", "https:"), "does not speak TLS");
  }

  private static void assertRefusal(String url, String reason) {
    try (Sources sources = new Sources(url, Sources.Role.NORMAL)) {
      assertThatThrownBy(() -> sources.tables("system", "one")).hasMessageContaining(reason);
    }
  }
}
