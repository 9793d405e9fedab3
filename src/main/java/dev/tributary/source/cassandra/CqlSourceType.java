package dev.tributary.source.cassandra;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sources of type {@code cassandra}. Those of one keyspace and login share their connections. */
public final class CqlSourceType implements SourceType {
  private static final List<String> CONSISTENCIES =
      List.of("ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_ONE", "LOCAL_QUORUM", "EACH_QUORUM");

  private final SourceServices services;
  private final Map<Contact, Cluster> clusters = new HashMap<>();
  private final Multiset<Contact> users = HashMultiset.create();
  private final Map<String, Writer.Lineage> lineages = new HashMap<>();

  public CqlSourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "cassandra";
  }

  @Override
  public synchronized Source create(SourceDefinition definition) {
    Options options = Options.of(definition, Contact.OPTIONS, CONSISTENCIES);
    Contact contact = Contact.of(definition, services);
    users.add(contact);
    Cluster cluster = clusters.computeIfAbsent(contact, _ -> new Cluster(contact, services));
    Backend backend =
        new CqlBackend(cluster, contact.keyspace(), options, () -> release(contact, cluster));
    Writer.Lineage lineage =
        lineages.computeIfAbsent(definition.name(), _ -> new Writer.Lineage(services.vertx()));
    return new CassandraSource(definition, options, backend, lineage);
  }

  private synchronized void release(Contact contact, Cluster cluster) {
    if (users.remove(contact, 1) == 1) {
      clusters.remove(contact);
      cluster.close();
    }
  }
}
