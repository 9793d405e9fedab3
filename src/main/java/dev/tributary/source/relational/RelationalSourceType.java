package dev.tributary.source.relational;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sources of one {@link Product}. */
public final class RelationalSourceType implements SourceType {
  private final Product product;
  private final SourceServices services;
  private final List<Opened> opened = new ArrayList<>();

  public RelationalSourceType(Product product, SourceServices services) {
    this.product = product;
    this.services = services;
  }

  @Override
  public String name() {
    return product.type();
  }

  @Override
  public synchronized Source create(SourceDefinition definition) {
    if (definition.writable()) {
      throw definition.refuse(
          "access_mode", "must be read_only: " + product.title() + " sources cannot write");
    }
    Selection.checkKeys(definition);
    Account account = Account.of(definition, product, services);
    Selection selection = Selection.of(definition, product.defaultSchema(account.database()));
    Server server = serverOf(account).orElseGet(() -> new Server(product, account, services));
    opened.add(new Opened(account, server, new Catalog(server, selection)));
    return opened.getLast();
  }

  private Optional<Server> serverOf(Account account) {
    return opened.stream().filter(s -> s.account.equals(account)).map(s -> s.server).findAny();
  }

  /** A server is closed with the last of its sources. */
  private synchronized void release(Opened source) {
    if (opened.remove(source) && serverOf(source.account).isEmpty()) {
      source.server.close();
    }
  }

  private final class Opened implements Source {
    private final Account account;
    private final Server server;
    private final Catalog catalog;

    Opened(Account account, Server server, Catalog catalog) {
      this.account = account;
      this.server = server;
      this.catalog = catalog;
    }

    @Override
    public Uni<List<SourceTable>> tables() {
      return catalog.tables();
    }

    @Override
    public Uni<Void> probe() {
      return server.ask("SELECT 1").replaceWithVoid();
    }

    @Override
    public void close() {
      release(this);
    }
  }
}
