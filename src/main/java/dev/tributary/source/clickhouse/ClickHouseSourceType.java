package dev.tributary.source.clickhouse;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sources of {@code type: clickhouse}. */
public final class ClickHouseSourceType implements SourceType {
  private final SourceServices services;
  private final Map<Account, Shared> servers = new HashMap<>();

  /** A server, which is closed with the last of its sources. */
  private record Shared(Server server, Set<Source> sources) {}

  public ClickHouseSourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "clickhouse";
  }

  @Override
  public synchronized Source create(SourceDefinition definition) {
    if (definition.writable()) {
      throw definition.refuse("access_mode", "must be read_only: ClickHouse sources cannot write");
    }
    Selection selection = Selection.of(definition);
    Account account = Account.of(definition, services);
    Shared shared =
        servers.computeIfAbsent(
            account,
            _ ->
                new Shared(
                    new Server(account, services),
                    Collections.newSetFromMap(new IdentityHashMap<>())));
    Source source = new ClickHouseSource(account, shared.server(), selection);
    shared.sources().add(source);
    return source;
  }

  private synchronized void release(Account account, Source source) {
    Shared shared = servers.get(account);
    if (shared != null && shared.sources().remove(source) && shared.sources().isEmpty()) {
      servers.remove(account);
      shared.server().close();
    }
  }

  private final class ClickHouseSource implements Source {
    private final Account account;
    private final Server server;
    private final Catalog catalog;

    ClickHouseSource(Account account, Server server, Selection selection) {
      this.account = account;
      this.server = server;
      this.catalog = new Catalog(server, selection);
    }

    @Override
    public Uni<List<SourceTable>> tables() {
      return server.readProfile().chain(catalog::tables);
    }

    @Override
    public Uni<Void> probe() {
      return server.control().probe().chain(catalog::requireTable);
    }

    @Override
    public void close() {
      release(account, this);
    }
  }
}
