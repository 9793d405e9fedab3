package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.InfluxFixture.definition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.SourceServices;
import dev.tributary.testing.Certificates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfluxOptionsTest {
  private static final String URL = "https://127.0.0.1:8181";
  private static final SourceServices SERVICES =
      new SourceServices(
          InfluxFixture.VERTX,
          Map.of("TOKEN", "hunter2", "BLANK", " ", "TWO_LINES", "hunter2\nx"),
          Duration.ofSeconds(1),
          1);

  /** Options as {@code name=value&name=value}. */
  private static InfluxOptions parse(String url, String text) {
    Map<String, String> options = new HashMap<>();
    for (String option : text.split("&", -1)) {
      options.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    return InfluxOptions.of(definition("cpu", url, options), SERVICES);
  }

  private static void assertRefused(Runnable creation, String message) {
    assertThatThrownBy(creation::run)
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("ctx.yaml:1: source 'cpu': " + message)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          table=m | options.database: is required
          table=m&database= | options.database: is blank
          table=m&flight.sql.header.database= | options.flight.sql.header.database: is blank
          database=d | options: needs measurement
          database=d&measurement= | options.measurement: is blank
          database=d&table=m&query= | options.query: is blank
          database=d&query=; -- none | options.query: holds no statement
          database=d&query=SELECT 1; SELECT 2 | options.query: holds more than one
          database=d&query=SELECT 1) AS a, (SELECT 2 | options.query: has an unmatched
          database=d&query=SELECT 'a | options.query: has a quote
          database=d&query=SELECT 1 /* a | options.query: has a comment
          database=d&query=show tables | options.query: must be a SELECT
          database=d&table=m&token= | options.token: is blank
          database=d&table=m&token_env=UNSET | options.token_env: the environment variable UNSET is not set
          database=d&table=m&token_env=BLANK&token=x | options.token_env: the environment variable BLANK is empty
          database=d&table=m&token_env=hunter2 | options.token_env: the environment variable that it names
          database=d&table=m&token_env=TWO_LINES | options.token_env: the token must be printable
          database=d&table=m&token_file=hunter2 | options.token_file: the file that it names cannot be read
          database=d&table=m&token_file=f&token_env=TOKEN | options.token_file: give token_env or token_file
          database=d&table=m&flight.sql.username=u | options.flight.sql.password: is required
          database=d&table=m&flight.sql.header.te=x | options.flight.sql.header.te: is not a header
          database=d&table=m&flight.sql.header.a b=x | options.flight.sql.header.a...: is not a header
          database=d&table=m&flight.sql.header.key=hunter2é | options.flight.sql.header.key: must be printable
          database=d&table=m&ca_file=missing.pem | options.ca_file: the file that it names cannot be read
          database=d&table=m&ca_file=pom.xml | options.ca_file: the file does not hold a PEM certificate
          database=d&table=m&cert_file=pom.xml | options.cert_file: cert_file and key_file go together
          """)
  void badOptionsAreRefusedByName(String options, String message) {
    assertRefused(() -> parse(URL, options), message);
  }

  @ParameterizedTest
  @CsvSource({
    ", is required",
    "grpc://hunter2:1, must start with http",
    "http://u:hunter2@127.0.0.1, must not hold credentials",
    "http://127.0.0.1/?token=hunter2, must not have a query string",
    "http://u:hunter2, is not a URL",
    "http://127.0.0.1:65536, has a port outside"
  })
  void badConnectionStringsAreRefusedUnseen(String url, String message) {
    assertRefused(() -> parse(url, "database=d&table=m"), "connection_string: " + message);
  }

  @ParameterizedTest
  @CsvSource({"HTTP://My_Db/, http://my_db:80", "https://[::1]/a/b/, https://[::1]:443/a/b"})
  void connectionStringsAreNormalised(String url, String shown) {
    assertThat(parse(url, "database=d&table=m").endpoint()).hasToString(shown);
  }

  @Test
  void tlsFilesNeedHttpsAndAKeyThatIsOne() {
    String certificate = Certificates.shared().clientCertificate().toString();
    assertRefused(
        () -> parse("http://127.0.0.1", "database=d&table=m&ca_file=" + certificate),
        "options.ca_file: needs an https://");
    assertRefused(
        () ->
            parse(URL, "database=d&table=m&cert_file=" + certificate + "&key_file=" + certificate),
        "options.key_file: the file does not hold");
  }

  @ParameterizedTest
  @CsvSource({"true, false, hierarchy_level", "false, true, access_mode"})
  void catalogModeAndWritingAreRefused(boolean catalog, boolean writable, String key) {
    var definition =
        new SourceDefinition(
            "cpu",
            "influxdb",
            null,
            URL,
            Map.of(),
            catalog,
            writable,
            false,
            null,
            "ctx.yaml",
            Map.of());
    assertRefused(() -> InfluxOptions.of(definition, SERVICES), key);
  }

  @ParameterizedTest
  @CsvSource({
    "token=a, Bearer a",
    "token=a&token_env=TOKEN, Bearer hunter2",
    "token_env=TOKEN&flight.sql.username=u&flight.sql.password=p, Basic dTpw",
    "token=a&flight.sql.password=p&flight.sql.header.Authorization=Token b, Token b"
  })
  void theMoreSpecificCredentialWins(String options, String authorization) {
    InfluxOptions parsed = parse(URL, "database=d&table=m&" + options);
    assertThat(parsed.identity().metadata().await().indefinitely().getAll("authorization"))
        .containsExactly(authorization);
    assertThat(parsed.toString()).doesNotContain(authorization.split(" ", 2)[0], "hunter2");
  }

  @Test
  void aQueryWinsOverAMeasurementAndAHeaderOverTheDatabase() {
    InfluxOptions parsed =
        parse(URL, "database=d&flight.sql.header.database=e&table=m&query=SELECT 1");
    assertThat(parsed.relation().from()).isEqualTo("(SELECT 1)");
    assertThat(parsed.identity().database()).isEqualTo("e");
  }

  @Test
  void anInlineTokenAndAnUnknownOptionAreWarnedOf() {
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger(InfluxOptions.class.getName());
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            warnings.add(record.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    logger.addHandler(handler);
    try {
      parse(URL, "database=d&table=m&token=hunter2&tokn=hunter2");
    } finally {
      logger.removeHandler(handler);
    }
    assertThat(String.join("\n", warnings))
        .contains("options.token: keeps a secret", "options.tokn: is not an InfluxDB option")
        .doesNotContain("hunter2");
  }
}
