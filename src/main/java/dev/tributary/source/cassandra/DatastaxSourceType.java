package dev.tributary.source.cassandra;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import dev.tributary.source.Tls;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sources of type {@code datastax}: a table behind Stargate's CQL-first GraphQL API. */
public final class DatastaxSourceType implements SourceType {
  private static final String URL = "DATASTAX_URL";

  private final SourceServices services;
  private final Map<String, Writer.Lineage> lineages = new HashMap<>();

  public DatastaxSourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "datastax";
  }

  @Override
  public synchronized Source create(SourceDefinition definition) {
    Options options =
        Options.of(definition, List.of(), List.of("LOCAL_ONE", "LOCAL_QUORUM", "ALL"));
    Endpoint endpoint = Endpoint.of(located(definition));
    GraphqlClient client =
        new GraphqlClient(
            endpoint,
            Tls.of(definition, endpoint, services.vertx()),
            Options.token(definition, services),
            options,
            services);
    Writer.Lineage lineage =
        lineages.computeIfAbsent(definition.name(), _ -> new Writer.Lineage(services.vertx()));
    return new CassandraSource(definition, options, new GraphqlBackend(client, options), lineage);
  }

  private SourceDefinition located(SourceDefinition definition) {
    if (definition.connectionString() != null) {
      return definition;
    }
    String url = services.environment().getOrDefault(URL, "");
    if (url.isBlank()) {
      throw definition.refuse("connection_string", "is required, unless " + URL + " is set");
    }
    return definition.withConnectionString(url);
  }
}
