package dev.tributary.testing;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.source.clickhouse.ClickHouseSourceType;
import dev.tributary.source.csv.CsvSourceType;
import dev.tributary.source.influxdb.InfluxSourceType;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tables on the shared test servers and in files, whose connections last as long as the tests. */
public final class Tables {
  private static final Map<String, String> ENVIRONMENT = new HashMap<>();
  private static final SourceServices SERVICES =
      new SourceServices(Vertx.vertx(), ENVIRONMENT, Duration.ofSeconds(20), 256);
  private static final SourceType CSV = new CsvSourceType(SERVICES);
  private static final SourceType CLICKHOUSE = new ClickHouseSourceType(SERVICES);
  private static final SourceType INFLUXDB = new InfluxSourceType(SERVICES);

  private Tables() {}

  public static SourceTable csv(String name, Path file) {
    return open(CSV, name, file.toString(), null, Map.of());
  }

  public static SourceTable clickHouse(String database, String table) {
    ClickHouseServer server = ClickHouseServer.shared();
    ENVIRONMENT.put("USER", server.user().name());
    ENVIRONMENT.put("PASSWORD", server.user().password());
    return open(
        CLICKHOUSE,
        table,
        null,
        server.url(),
        Map.of("database", database, "table", table, "user_env", "USER", "pass_env", "PASSWORD"));
  }

  public static SourceTable influxDb(String database, String measurement) {
    InfluxServer server = InfluxServer.shared();
    Map<String, String> options =
        new HashMap<>(Map.of("database", database, "measurement", measurement));
    String token = server.token();
    if (token != null && !token.isEmpty()) {
      ENVIRONMENT.put("TOKEN", token);
      options.put("token_env", "TOKEN");
    }
    return open(INFLUXDB, measurement, null, server.url(), options);
  }

  private static SourceTable open(
      SourceType type,
      String name,
      @Nullable String path,
      @Nullable String url,
      Map<String, String> options) {
    SourceDefinition definition =
        new SourceDefinition(
            name,
            type.name(),
            path,
            url,
            options,
            false,
            false,
            false,
            null,
            "context.yaml",
            Map.of());
    return type.create(definition).tables().await().indefinitely().getFirst();
  }
}
