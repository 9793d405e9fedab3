package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import dev.tributary.source.postgres.Postgres;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseOptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://u:hunter2@127.0.0.1/d       | table=t                       | must not hold credentials
          postgresql://127.0.0.1/d?password=hunter2 | table=t                      | may have only these parameters
          mysql://127.0.0.1/d                      | table=t                       | must start with postgresql://
          postgresql://127.0.0.1,127.0.0.1/d       | table=t                       | must name one host
          postgresql://127.0.0.1:0/d               | table=t                       | port outside
          postgresql://127.0.0.1/d%00options       | table=t                       | has a NUL
          postgresql://127.0.0.1/d                 | schema=s                      | options.table: needs a name
          postgresql://127.0.0.1/d                 | table=t password=hunter2      | options.password: is not known
          postgresql://127.0.0.1/d                 | table=t allowed_schemas=s     | allowed_schemas: is not known; the options are table, schema
          postgresql://127.0.0.1/d                 | table=t pass_env=UNSET        | UNSET is not set
          postgresql://127.0.0.1/d                 | table=t numeric_scale=31      | from 0 to 30
          postgresql://127.0.0.1/d                 | table=t receive_rows=no       | true or false
          postgresql://127.0.0.1/d                 | table=t cursors=true          | auto, always or never
          postgresql://127.0.0.1/d?sslmode=allow   | table=t                       | the TLS mode must be
          postgresql://127.0.0.1/d?sslmode=disable | table=t ssl_mode=required     | given twice
          postgresql://127.0.0.1/d?sslmode=prefer  | table=t ca_file=ca.pem        | needs an ssl_mode of required
          """)
  void aMistakeIsRefusedByNameAndShowsNoSecret(String url, String pairs, String reason) {
    Map<String, String> options = new HashMap<>(Map.of("user_env", "USER"));
    Stream.of(pairs.split(" "))
        .map(pair -> pair.split("="))
        .forEach(pair -> options.put(pair[0], pair[1]));
    SourceType type =
        new RelationalSourceType(
            new Postgres(), new SourceServices(null, Map.of("USER", "u"), Fixture.PATIENCE, 1));
    assertThatThrownBy(() -> type.create(Fixture.definition("t", false, url, options)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }
}
