package dev.tributary.corpus;

import dev.tributary.testing.ClickHouseServer;
import java.util.List;
import java.util.Locale;

/**
 * Where a set of tables lives. They are dealt to the kinds of source in turn, and one that its
 * source cannot hold goes to ClickHouse.
 */
public enum Placement {
  CLICKHOUSE("clickhouse"),
  CLICKHOUSE_READONLY("clickhouse"),
  CLICKHOUSE_COMPATIBILITY("clickhouse"),
  CLICKHOUSE_COMPILING("clickhouse"),
  INFLUXDB("influxdb"),
  INFLUXDB_1("influxdb1"),
  POSTGRES("postgres"),
  MYSQL("mysql"),
  CASSANDRA("cassandra"),
  DATASTAX("datastax"),
  ICEBERG("iceberg"),
  MONGO("mongo"),
  CSV("csv"),
  PARQUET("parquet"),
  MIXED_1("clickhouse", "influxdb", "csv"),
  MIXED_2("influxdb", "csv", "clickhouse"),
  MIXED_3("csv", "clickhouse", "influxdb");

  private final String kinds;

  Placement(String... kinds) {
    this.kinds = String.join(" ", kinds);
  }

  String kindOf(int table) {
    List<String> all = List.of(kinds.split(" "));
    return all.get(table % all.size());
  }

  boolean isMixed() {
    return kinds.contains(" ");
  }

  ClickHouseServer.User user() {
    ClickHouseServer server = ClickHouseServer.shared();
    return switch (this) {
      case CLICKHOUSE_READONLY -> server.readOnlyUser();
      case CLICKHOUSE_COMPATIBILITY -> server.compatibilityUser();
      case CLICKHOUSE_COMPILING -> server.compilingUser();
      default -> server.user();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
