package dev.tributary.source.influxdb1;

import dev.tributary.testing.FaultContract;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.LineProtocol;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

class Influx1FaultsIT extends FaultContract {
  private final Influx1Server server = Influx1Server.shared();
  private final String database = server.createDatabase();

  @Override
  protected int port() {
    return URI.create(server.url()).getPort();
  }

  @Override
  protected String password() {
    return Influx1Server.PASSWORD;
  }

  @Override
  protected Map<String, String> environment() {
    return Influx1Server.ENVIRONMENT;
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    server.query(database, "DROP MEASUREMENT " + table);
    server.write(database, LineProtocol.of(table, column, values));
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options =
        Map.of(
            "database",
            database,
            "measurement",
            table,
            "user_env",
            "INFLUXDB1_USER",
            "pass_file",
            passwordFile.toString());
    return Map.of(
        "type", "influxdb1", "connection_string", "http://127.0.0.1:" + port, "options", options);
  }

  @Override
  protected boolean isReading() {
    return server.isReading(database);
  }
}
