package dev.tributary.source.influxdb;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.source.Tls;
import dev.tributary.source.ipc.ArrowTypes;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sources of type {@code influxdb}. Those on one server share its connections. */
public final class InfluxSourceType implements SourceType {
  private final SourceServices services;
  private final Map<Server, Shared> clients = new HashMap<>();

  private record Server(Endpoint endpoint, Tls tls) {}

  private record Shared(GrpcClient client, int sources) {}

  public InfluxSourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "influxdb";
  }

  @Override
  public Source create(SourceDefinition definition) {
    InfluxOptions options = InfluxOptions.of(definition, services);
    Server server = new Server(options.endpoint(), options.tls());
    InfluxConnector connector =
        new InfluxConnector(new FlightClient(acquire(server), options.identity()));
    return new InfluxSource(definition.name(), options.relation(), server, connector);
  }

  private synchronized GrpcClient acquire(Server server) {
    Shared shared = clients.get(server);
    GrpcClient client =
        shared == null ? new GrpcClient(server.endpoint, server.tls, services) : shared.client;
    clients.put(server, new Shared(client, shared == null ? 1 : shared.sources + 1));
    return client;
  }

  private synchronized void release(Server server) {
    Shared shared = Objects.requireNonNull(clients.remove(server));
    if (shared.sources == 1) {
      shared.client.close();
    } else {
      clients.put(server, new Shared(shared.client, shared.sources - 1));
    }
  }

  private final class InfluxSource implements Source {
    private final String name;
    private final Relation relation;
    private final Server server;
    private final InfluxConnector connector;
    private final AtomicBoolean closed = new AtomicBoolean();

    InfluxSource(String name, Relation relation, Server server, InfluxConnector connector) {
      this.name = name;
      this.relation = relation;
      this.server = server;
      this.connector = connector;
    }

    @Override
    public Uni<List<SourceTable>> tables() {
      return schema()
          .map(ArrowTypes::fields)
          .map(fields -> List.of(InfluxTable.of(name, relation, fields, connector)));
    }

    @Override
    public Uni<Void> probe() {
      return schema().replaceWithVoid();
    }

    /** The server only plans for this, so it reads no data and meets no file limit. */
    private Uni<byte[]> schema() {
      return connector.client().schema(name, "SELECT * FROM " + relation.from() + " AS t");
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        release(server);
      }
    }
  }
}
