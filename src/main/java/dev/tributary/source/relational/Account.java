package dev.tributary.source.relational;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.ServerUrl;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.sqlclient.SqlConnectOptions;
import org.jspecify.annotations.Nullable;

/**
 * A database and who we are to it. Sources with equal accounts share connections and joins.
 *
 * @param database empty if the URL names none
 */
record Account(
    ServerUrl.Address address,
    String database,
    SslMode sslMode,
    Tls tls,
    Secret user,
    @Nullable Secret password,
    boolean receivesRows,
    CursorUse cursors) {

  static Account of(SourceDefinition definition, Product product, SourceServices services) {
    ServerUrl url = ServerUrl.of(definition, product.schemes(), SslMode.PARAMETERS);
    SslMode mode = SslMode.of(definition, url);
    Secret user = Secret.named(definition, "user", services);
    if (user == null) {
      throw definition.refuse("options.user_env", "is required, or else user_file");
    }
    boolean receivesRows = definition.flag("receive_rows", true);
    // It would end the name in the login message, and what follows would be read as settings.
    if (url.database().indexOf(0) >= 0) {
      throw definition.refuse("connection_string", "has a NUL in the database's name");
    }
    boolean secure = mode.isAtLeast(SslMode.REQUIRED);
    return new Account(
        url.onlyAddress(definition, product.defaultPort()),
        url.database(),
        mode,
        Tls.of(definition, secure, "an ssl_mode of required or stricter", services.vertx()),
        user,
        Secret.named(definition, "pass", services),
        receivesRows,
        CursorUse.of(definition));
  }

  /** Completes a product's options, with the credentials as they are now. */
  Future<SqlConnectOptions> complete(SqlConnectOptions options) {
    options
        .setHost(address.host())
        .setPort(address.port())
        .setDatabase(database)
        // A span would hold the statement, and so the request's values.
        .setTracingPolicy(TracingPolicy.IGNORE)
        .setTcpKeepAlive(true)
        .setTrustAll(!sslMode.isAtLeast(SslMode.VERIFY_CA))
        .setHostnameVerificationAlgorithm(sslMode == SslMode.VERIFY_FULL ? "HTTPS" : "");
    tls.configure(options);
    Uni<String> key = password == null ? Uni.createFrom().item("") : password.value();
    return Future.fromCompletionStage(
        user.value()
            .chain(name -> key.map(value -> options.setUser(name).setPassword(value)))
            .subscribeAsCompletionStage());
  }
}
