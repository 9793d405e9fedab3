package dev.tributary.source.influxdb;

import dev.tributary.testing.FaultContract;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.LineProtocol;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

class InfluxFaultsIT extends FaultContract {
  private final InfluxServer server = InfluxServer.shared();

  @Override
  protected int port() {
    server.assumeStandIn();
    return URI.create(server.url()).getPort();
  }

  @Override
  protected String password() {
    return server.token();
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    server.dropDatabase(database(table));
    server.write(database(table), LineProtocol.of(table, column, values));
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options =
        Map.of("database", database(table), "table", table, "token_file", passwordFile.toString());
    return Map.of(
        "type", "influxdb", "connection_string", "http://127.0.0.1:" + port, "options", options);
  }

  @Override
  protected boolean isReading() {
    return server.isReading(database("many"));
  }

  /** The stand-in drops only whole databases. */
  private static String database(String table) {
    return "tributary_test_faults_" + table;
  }
}
