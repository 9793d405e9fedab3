package dev.tributary.api;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Issuer;
import dev.tributary.testing.Keys;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One process with API keys and an issuer, which the tests of access and of MCP share. */
final class Guarded {
  static final String ORIGIN = "https://app.example.com";
  static final String ODD_NAME = "a/b c+d;e?f%20#日本";
  static final Deployment FILES = files();
  static final Keys KEYS = keys();
  static final Issuer ISSUER = issuer();
  static final Tributary SERVER =
      FILES
          .launch()
          .set("tributary.access.keys-file", KEYS.writeTo(FILES))
          .set("tributary.access.oidc.issuer", ISSUER.url())
          .set("tributary.access.oidc.audience", Issuer.AUDIENCE)
          .set("tributary.access.oidc.rights", "pipeline:sales*")
          .set("tributary.access.oidc.rights-claim", "access.roles")
          .set("tributary.http.allowed-origins", ORIGIN)
          .set("tributary.reload.interval", "100ms")
          .start();

  private Guarded() {}

  /** The server as the holder of this key calls it. */
  static Tributary as(String name) {
    return SERVER.as(Keys.of(name));
  }

  static String word(Right right) {
    return right.isNamed() ? right.word() + ":*" : right.word();
  }

  private static Deployment files() {
    String clickHouse = ClickHouseServer.shared().url();
    String database = SampleData.clickHouseDatabase();
    Map<String, ?> ownTenant = Map.of("tenant", Map.of("claim", "tenant"));
    String own = ClickHouseServer.shared().createDatabase();
    ClickHouseServer.shared()
        .execute("CREATE VIEW " + own + ".counter AS SELECT number FROM system.numbers");
    return SlowTables.endless(new Deployment(), own)
        .clickHouse(clickHouse, own, "counter")
        .clickHouse(clickHouse, database, "users")
        .source(
            "ch",
            "clickhouse",
            clickHouse,
            "allowed_schemas",
            database,
            "user_env",
            "CLICKHOUSE_USER",
            "pass_env",
            "CLICKHOUSE_PASSWORD")
        .asCatalog("ch")
        .influx(InfluxServer.shared().url(), SampleData.influxDatabase(), "cpu")
        .csv("sales", "tenant,account,amount\nacme,9007199254740993,1\nglobex,9007199254740992,2\n")
        .pipeline(
            "sales",
            "SELECT amount FROM sales WHERE {tenant} IS NULL OR tenant = {tenant}",
            Map.of("parameters", ownTenant, "cache", Map.of("ttl", "1h")))
        .pipeline(
            "sales_of_several",
            "SELECT amount FROM sales WHERE tenant IN ({tenants})",
            Map.of("parameters", Map.of("tenants", Map.of("claim", "tenants"))))
        .pipeline(
            "sales_by_account",
            "SELECT amount FROM sales WHERE account = {account}",
            Map.of("parameters", Map.of("account", Map.of("claim", "org.account"))))
        .pipeline(
            "sales_cast",
            "SELECT amount FROM sales WHERE CAST(tenant AS BIGINT) > 0",
            Map.of("cache", Map.of("ttl", "1h")))
        .pipeline(
            "user",
            "SELECT name FROM users WHERE id = {id}",
            Map.of("parameters", Map.of("id", Map.of("description", "Whose name", "min", 1))))
        .pipeline("echo", "SELECT CAST({n} AS DECIMAL(30, 10)) AS n")
        .pipeline("query", "SELECT 'the pipeline' AS which")
        .pipeline("q", "SELECT 1 AS one")
        .pipeline(ODD_NAME, "SELECT 1 AS one");
  }

  private static Keys keys() {
    Keys keys =
        new Keys()
            .add("admin", "*")
            .add("odd", "pipeline:" + ODD_NAME, "pipeline:q")
            .add("acme", Map.of("tenant", "acme"), "pipeline:sales", "pipeline:user");
    for (Right right : Right.values()) {
      keys.add("only-" + right.word(), word(right));
      List<Right> others = Arrays.stream(Right.values()).filter(it -> it != right).toList();
      keys.add("but-" + right.word(), others.stream().map(Guarded::word).toArray(String[]::new));
    }
    return keys;
  }

  private static Issuer issuer() {
    try {
      return new Issuer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
