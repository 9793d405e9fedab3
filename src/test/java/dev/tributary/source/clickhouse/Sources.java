package dev.tributary.source.clickhouse;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.ClickHouseServer.User;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Opens ClickHouse sources as one user, and closes them all. */
final class Sources implements AutoCloseable {
  static final Vertx VERTX = Vertx.vertx();

  /** The kinds of user whose results must not differ. */
  enum Role {
    NORMAL(ClickHouseServer::user),
    READ_ONLY(ClickHouseServer::readOnlyUser),
    COMPATIBLE(ClickHouseServer::compatibilityUser),
    READ_ONLY_COMPATIBLE(ClickHouseServer::readOnlyCompatibilityUser),
    COMPILING(server -> server.restricted("tributary_compiling")),
    UNUSUAL(server -> server.restricted("tributary_unusual")),
    READ_ONLY_UNUSUAL(server -> server.restricted("tributary_readonly_unusual"));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<ClickHouseServer, User> user;

    Role(Function<ClickHouseServer, User> user) {
      this.user = user;
    }
  }

  private final String url;
  private final ClickHouseSourceType type;
  private final List<Source> opened = new ArrayList<>();

  Sources(Role role) {
    this(ClickHouseServer.shared().url(), role);
  }

  Sources(String url, Role role) {
    this(url, role.user.apply(ClickHouseServer.shared()));
  }

  Sources(String url, User user) {
    this.url = url;
    this.type = type(Map.of("CH_USER", user.name(), "CH_PASS", user.password()));
  }

  static ClickHouseSourceType type(Map<String, String> environment) {
    return new ClickHouseSourceType(
        new SourceServices(VERTX, environment, Duration.ofSeconds(20), 256));
  }

  /** Takes the options as keys and values in turn. */
  static SourceDefinition definition(String name, String url, boolean catalog, String... options) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    return new SourceDefinition(
        name, "clickhouse", null, url, map, catalog, false, false, null, "ctx.yaml", Map.of());
  }

  static List<SourceTable> tablesOf(Source source) {
    return source.tables().await().indefinitely();
  }

  Source open(String name, boolean catalog, String... options) {
    List<String> all = new ArrayList<>(List.of("user_env", "CH_USER", "pass_env", "CH_PASS"));
    all.addAll(List.of(options));
    opened.add(type.create(definition(name, url, catalog, all.toArray(String[]::new))));
    return opened.getLast();
  }

  /** Each table as a source of the same name. */
  List<SourceTable> tables(String database, String... names) {
    List<SourceTable> tables = new ArrayList<>();
    for (String name : names) {
      tables.addAll(tablesOf(open(name, false, "database", database, "table", name)));
    }
    return tables;
  }

  Queries queries(String database, String... names) {
    return new Queries(tables(database, names));
  }

  @Override
  public void close() {
    opened.forEach(Source::close);
  }
}
