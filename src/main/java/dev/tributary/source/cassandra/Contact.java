package dev.tributary.source.cassandra;

import com.google.common.base.Joiner;
import dev.tributary.algebra.Plans;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.ServerUrl;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a keyspace over CQL.
 *
 * @param addresses the contact points; none if there is a bundle
 * @param tls null without TLS, and with a bundle, which has its own
 * @param user null with an Astra token, which is then the password
 */
record Contact(
    List<ServerUrl.Address> addresses,
    @Nullable Path bundle,
    String keyspace,
    @Nullable String datacenter,
    @Nullable Tls tls,
    @Nullable Secret user,
    @Nullable Secret password) {
  static final List<String> OPTIONS =
      Plans.concat(List.of("keyspace", "secure_bundle", "datacenter", "tls"), Secret.LOGIN_OPTIONS);

  private static final int USUAL_PORT = 9042;
  private static final String BUNDLE = "options.secure_bundle";

  static Contact of(SourceDefinition definition, SourceServices services) {
    Map<String, String> given = definition.options();
    Path bundle = bundle(definition);
    ServerUrl url =
        bundle == null ? ServerUrl.of(definition, List.of("cassandra"), List.of()) : null;
    String inUrl = url == null ? "" : url.database();
    String keyspace = given.getOrDefault("keyspace", inUrl);
    if (keyspace.isBlank() || !(inUrl.isEmpty() || inUrl.equals(keyspace))) {
      throw definition.refuse(
          "options.keyspace",
          keyspace.isBlank() ? "is required" : "differs from the one in connection_string");
    }
    boolean secure = definition.flag("tls", false);
    Tls tls = Tls.of(definition, secure, "tls: true", services.vertx());
    Secret user = Secret.named(definition, "user", services);
    Secret password = Secret.named(definition, "pass", services);
    if ((user == null) != (password == null)) {
      throw definition.refuse("options", "needs both a user and a password, or neither");
    }
    boolean token = given.containsKey("token_env") || given.containsKey("token_file");
    if (token && user != null) {
      throw definition.refuse("options", "takes a token or a user and a password, not both");
    }
    return new Contact(
        url == null ? List.of() : url.addresses(USUAL_PORT),
        bundle,
        keyspace,
        given.get("datacenter"),
        secure ? tls : null,
        user,
        token || (bundle != null && user == null) ? Options.token(definition, services) : password);
  }

  private static @Nullable Path bundle(SourceDefinition definition) {
    String name = definition.options().get("secure_bundle");
    if (name == null) {
      return null;
    }
    if (definition.connectionString() != null
        || Stream.of("tls", "datacenter").anyMatch(definition.options()::containsKey)) {
      throw definition.refuse(BUNDLE, "takes the place of connection_string, tls and datacenter");
    }
    try (ZipFile zip = new ZipFile(name)) {
      if (zip.getEntry("config.json") != null) {
        return Path.of(name).toAbsolutePath();
      }
    } catch (IOException | InvalidPathException e) {
      throw definition.refuse(BUNDLE, "the file that it names cannot be read as a zip file");
    }
    throw definition.refuse(BUNDLE, "the zip file has no config.json");
  }

  /** Completes when the secrets' {@link Secret#current} values are those in their files. */
  Uni<Void> refreshSecrets() {
    Uni<?> nothing = Uni.createFrom().voidItem();
    return (user == null ? nothing : user.value())
        .chain(() -> password == null ? nothing : password.value())
        .replaceWithVoid();
  }

  @Override
  public String toString() {
    return bundle != null
        ? "Cassandra behind " + bundle.getFileName()
        : "Cassandra at " + Joiner.on(',').join(addresses);
  }
}
