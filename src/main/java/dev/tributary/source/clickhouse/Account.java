package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plans;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import dev.tributary.source.Transport;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server and who we are to it. Sources with equal accounts share connections and joins. */
record Account(
    Endpoint endpoint,
    Tls tls,
    @Nullable Secret user,
    @Nullable Secret password,
    boolean receivesRows) {
  static final List<String> OPTIONS = Plans.concat(Secret.LOGIN_OPTIONS, List.of("receive_rows"));

  static Account of(SourceDefinition definition, SourceServices services) {
    Endpoint endpoint = Endpoint.of(definition);
    return new Account(
        endpoint,
        Tls.of(definition, endpoint, services.vertx()),
        Secret.named(definition, "user", services),
        password(definition, services),
        definition.flag("receive_rows", true));
  }

  /** The headers that authenticate a request. */
  Uni<MultiMap> headers() {
    return value(user, "default").chain(name -> value(password, "").map(key -> headers(name, key)));
  }

  private MultiMap headers(String name, String key) {
    MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    if (user == null && password == null) {
      return headers;
    }
    // Basic takes any password, but ends the user's name at its first colon.
    if (name.contains(":")) {
      return headers.add("X-ClickHouse-User", name).add("X-ClickHouse-Key", key);
    }
    return headers.add("Authorization", Transport.basic(name, key));
  }

  private static Uni<String> value(@Nullable Secret secret, String otherwise) {
    return secret == null ? Uni.createFrom().item(otherwise) : secret.value();
  }

  /** A user may have no password, as ClickHouse's default one does. */
  private static @Nullable Secret password(SourceDefinition definition, SourceServices services) {
    String variable = definition.options().get("pass_env");
    boolean empty = variable != null && "".equals(services.environment().get(variable));
    return empty && !definition.options().containsKey("pass_file")
        ? null
        : Secret.named(definition, "pass", services);
  }
}
