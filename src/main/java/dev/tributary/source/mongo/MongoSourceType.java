package dev.tributary.source.mongo;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;

/** Sources of type {@code mongo}. */
public final class MongoSourceType implements SourceType {
  private final SourceServices services;
  private final Clients clients;

  public MongoSourceType(SourceServices services) {
    this.services = services;
    this.clients = new Clients(services);
  }

  @Override
  public String name() {
    return "mongo";
  }

  @Override
  public Source create(SourceDefinition definition) {
    return new MongoSource(Options.of(definition, services), clients);
  }
}
