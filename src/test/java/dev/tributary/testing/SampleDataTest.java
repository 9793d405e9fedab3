package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SampleDataTest {
  @Test
  void copyOfTheExamplesNamesTheSharedServers() {
    assertThat(SampleData.context())
        .content()
        .contains(
            "connection_string: " + ClickHouseServer.shared().url(),
            "connection_string: " + InfluxServer.shared().url(),
            "database: " + SampleData.influxDatabase() + "\n        token_env: INFLUXDB_TOKEN");
    assertThat(SampleData.pipelines().resolve("clickhouse-catalog-list-users.yaml"))
        .content()
        .contains("ch_catalog." + SampleData.clickHouseDatabase() + ".users");
  }
}
