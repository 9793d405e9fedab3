package dev.tributary.source.mongo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.connection.ServerMonitoringMode;
import com.mongodb.spi.dns.DnsClient;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.ServerUrl;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.bson.codecs.BsonValueCodecProvider;
import org.bson.codecs.configuration.CodecRegistries;
import org.jspecify.annotations.Nullable;

/** Where a deployment is, and how to connect to it. */
record Server(ServerUrl url, Tls tls) {
  private static final String KEY = "connection_string";
  private static final String SRV = "mongodb+srv";
  private static final String SOURCE = "authSource";
  private static final String MECHANISM = "authMechanism";
  private static final String X509 = "MONGODB-X509";
  private static final int PORT = 27017;

  /** The last two concern writes, and are taken because Atlas puts them in its URLs. */
  private static final List<String> PARAMETERS =
      List.of(
          SOURCE,
          MECHANISM,
          "replicaSet",
          "directConnection",
          "readPreference",
          "maxStalenessSeconds",
          "readConcernLevel",
          "tls",
          "ssl",
          "appName",
          "retryWrites",
          "w");

  /** A user and a password, as they are now. */
  record Login(String user, String password) {
    @Override
    public String toString() {
      return "Login";
    }
  }

  static Server of(SourceDefinition definition, Vertx vertx) {
    ServerUrl url = ServerUrl.of(definition, List.of("mongodb", SRV), PARAMETERS);
    Map<String, String> parameters = url.parameters();
    // The driver reads any other word as false.
    for (String flag : List.of("tls", "ssl", "directConnection")) {
      if (!parameters.getOrDefault(flag, "true").matches("true|false")) {
        throw definition.refuse(KEY, flag + " must be true or false");
      }
    }
    if (url.scheme().equals(SRV)
        && (url.onlyAddress(definition, 0).port() != 0
            || "true".equals(parameters.get("directConnection")))) {
      throw definition.refuse(KEY, SRV + ":// takes neither a port nor directConnection");
    }
    if (url.addresses().stream().anyMatch(address -> address.host().endsWith(".sock"))) {
      throw definition.refuse(KEY, "cannot name a Unix socket");
    }
    String secure = parameters.getOrDefault("tls", parameters.get("ssl"));
    boolean encrypted = secure == null ? url.scheme().equals(SRV) : secure.equals("true");
    Server server =
        new Server(url, Tls.of(definition, encrypted, "tls=true in the connection_string", vertx));
    try {
      // With the other scheme, parsing would ask DNS.
      MongoClientSettings.builder()
          .applyConnectionString(new ConnectionString(server.text("mongodb")));
    } catch (IllegalArgumentException e) {
      throw definition.refuse(KEY, String.valueOf(e.getMessage()));
    }
    return server;
  }

  /** Refuses a mechanism that we lack, or that does not suit the credentials. */
  void checkLogin(SourceDefinition definition, boolean hasPassword) {
    String mechanism = url.parameters().get(MECHANISM);
    String problem =
        switch (mechanism) {
          case null -> null;
          case "SCRAM-SHA-256", "SCRAM-SHA-1", "PLAIN" ->
              hasPassword ? null : "needs a user and a password in options";
          case X509 ->
              !hasPassword && tls.certificate() != null ? null : "needs cert_file and no password";
          default -> "must be SCRAM-SHA-256, SCRAM-SHA-1, PLAIN or " + X509;
        };
    if (problem != null) {
      throw definition.refuse(KEY, MECHANISM + " " + problem);
    }
  }

  /** It blocks while DNS is asked for the options of a {@code mongodb+srv} name. */
  MongoClientSettings.Builder settings(@Nullable Login login, SourceServices services) {
    DnsClient dns = new DnsRecords(services);
    long connect = services.connectTimeout().toMillis();
    MongoClientSettings.Builder settings =
        MongoClientSettings.builder()
            .applicationName("Tributary")
            .applyConnectionString(new ConnectionString(text(url.scheme()), dns))
            .dnsClient(dns)
            .codecRegistry(
                CodecRegistries.fromRegistries(
                    CodecRegistries.fromCodecs(new Documents()),
                    CodecRegistries.fromProviders(new BsonValueCodecProvider())))
            .applyToSocketSettings(socket -> socket.connectTimeout(connect, MILLISECONDS))
            .applyToServerSettings(
                server ->
                    server
                        .serverMonitoringMode(ServerMonitoringMode.POLL)
                        // How long reads wait for the next check, after one connection has broken.
                        .minHeartbeatFrequency(100, MILLISECONDS))
            .applyToConnectionPoolSettings(pool -> pool.maxConnectionIdleTime(1, MINUTES))
            .applyToSslSettings(
                ssl -> {
                  if (tls.authorities() != null || tls.certificate() != null) {
                    ssl.context(tls.sslContext(services.vertx()));
                  }
                });
    MongoCredential credential = credential(login);
    return credential == null ? settings : settings.credential(credential);
  }

  private @Nullable MongoCredential credential(@Nullable Login login) {
    String mechanism = url.parameters().get(MECHANISM);
    if (login == null) {
      return X509.equals(mechanism) ? MongoCredential.createMongoX509Credential() : null;
    }
    // Atlas's TXT records name admin, whichever database the URL has.
    String usual = url.database().isEmpty() || url.scheme().equals(SRV) ? "admin" : url.database();
    String source =
        Objects.requireNonNullElse(
            url.parameters().get(SOURCE), "PLAIN".equals(mechanism) ? "$external" : usual);
    MongoCredential credential =
        MongoCredential.createCredential(login.user(), source, login.password().toCharArray());
    return mechanism == null
        ? credential
        : credential.withMechanism(AuthenticationMechanism.fromMechanismName(mechanism));
  }

  /** For the driver, which takes the parameters of a login only beside its password. */
  private String text(String scheme) {
    Predicate<String> ofLogin = List.of(SOURCE, MECHANISM)::contains;
    return url.parameters().entrySet().stream()
        .filter(parameter -> !ofLogin.test(parameter.getKey()))
        .map(parameter -> parameter.getKey() + "=" + parameter.getValue())
        .collect(joining("&", scheme + "://" + this + "/?", ""));
  }

  /** The hosts. */
  @Override
  public String toString() {
    return url.scheme().equals(SRV)
        ? url.addresses().getFirst().host()
        : url.addresses(PORT).stream().map(Object::toString).collect(joining(","));
  }
}
