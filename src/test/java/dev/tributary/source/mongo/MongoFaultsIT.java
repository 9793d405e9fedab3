package dev.tributary.source.mongo;

import dev.tributary.testing.FaultContract;
import dev.tributary.testing.MongoServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.Document;

class MongoFaultsIT extends FaultContract {
  private final MongoServer server = MongoServer.shared();
  private final String database = MongoServer.newDatabaseName();

  @Override
  protected int port() {
    return server.port();
  }

  @Override
  protected String password() {
    return MongoServer.PASSWORD;
  }

  @Override
  protected Map<String, String> environment() {
    return MongoServer.ENVIRONMENT;
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    server.run(database, "{drop: '" + table + "'}");
    server.insert(
        database,
        table,
        IntStream.range(0, values.size())
            .mapToObj(
                i -> new Document("id", (long) i).append(column, values.get(i)).toBsonDocument())
            .toList());
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options = new HashMap<>(MongoServer.options(database, table));
    options.remove("pass_env");
    options.put("pass_file", passwordFile.toString());
    return Map.of(
        "type", "mongo", "connection_string", "mongodb://127.0.0.1:" + port, "options", options);
  }

  /** Each batch of a cursor may come on another connection. */
  @Override
  protected boolean spreadsOverConnections() {
    return true;
  }

  @Override
  protected boolean isReading() {
    return server.isReading(database);
  }
}
