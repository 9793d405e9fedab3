package dev.tributary.testing;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.reactivestreams.client.MongoClient;
import com.mongodb.reactivestreams.client.MongoClients;
import com.mongodb.reactivestreams.client.MongoCollection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** conda-forge's MongoDB 8, with authentication. {@link #USER} may only read. */
public final class MongoServer {
  public static final String USER = "reader";
  public static final String PASSWORD = "p:ä ss@word";
  public static final Map<String, String> ENVIRONMENT =
      Map.of("MONGO_USER", USER, "MONGO_PASSWORD", PASSWORD);

  private static final Logger DRIVER_LOG = Logger.getLogger("org.mongodb.driver");
  private static MongoServer shared;
  private static MongoServer replicaSet;

  private final int port;
  private final MongoClient admin;

  private MongoServer(String... options) {
    DRIVER_LOG.setLevel(Level.SEVERE);
    port = Ports.free();
    String data = Cleanup.temporaryDirectory().toString();
    BackendProcess.start(
        port,
        Stream.concat(
                Stream.of("mongo", "--port", String.valueOf(port), "--data", data, "--auth"),
                Stream.of(options))
            .toArray(String[]::new));
    MongoClientSettings.Builder settings =
        MongoClientSettings.builder()
            .applyConnectionString(new ConnectionString(url() + "/?directConnection=true"));
    try (MongoClient first = MongoClients.create(settings.build())) {
      if (List.of(options).contains("--replSet=rs")) {
        String members = "{members: [{_id: 0, host: '127.0.0.1:%d'}], _id: 'rs'}".formatted(port);
        run(first, "admin", "{replSetInitiate: " + members + "}");
        Eventually.holds(
            () -> run(first, "admin", "{hello: 1}").getBoolean("isWritablePrimary").getValue());
      }
      run(first, "admin", "{createUser: 'admin', pwd: 'admin', roles: ['root']}");
    }
    settings.credential(MongoCredential.createCredential("admin", "admin", "admin".toCharArray()));
    admin = MongoClients.create(settings.build());
    run(
        "admin",
        "{createUser: '%s', pwd: '%s', roles: ['readAnyDatabase']}".formatted(USER, PASSWORD));
  }

  public static synchronized MongoServer shared() {
    if (shared == null) {
      shared = new MongoServer();
    }
    return shared;
  }

  /** The one member of the set {@code rs}. It also speaks TLS, with the shared certificates. */
  public static synchronized MongoServer replicaSet() {
    if (replicaSet == null) {
      try {
        Certificates pem = Certificates.shared();
        Path directory = Cleanup.temporaryDirectory();
        Path identity =
            Files.writeString(
                directory.resolve("server.pem"),
                Files.readString(pem.serverCertificate()) + Files.readString(pem.serverKey()));
        // A temporary file has the narrow permissions that mongod demands.
        Path key = Files.writeString(Files.createTempFile(directory, "key", ""), "members");
        replicaSet =
            new MongoServer(
                "--replSet=rs",
                "--oplogSize=16",
                "--keyFile=" + key,
                "--setParameter=shutdownTimeoutMillisForSignaledShutdown=0",
                "--tlsMode=allowTLS",
                "--tlsAllowConnectionsWithoutCertificates",
                "--tlsCertificateKeyFile=" + identity,
                "--tlsCAFile=" + pem.ca());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return replicaSet;
  }

  public static String newDatabaseName() {
    return "tributary_test_" + UUID.randomUUID().toString().replace("-", "");
  }

  /** The options of a source of this collection, for use with {@link #ENVIRONMENT}. */
  public static Map<String, String> options(String database, String collection) {
    return Map.of(
        "database",
        database,
        "collection",
        collection,
        "user_env",
        "MONGO_USER",
        "pass_env",
        "MONGO_PASSWORD");
  }

  public int port() {
    return port;
  }

  public String url() {
    return "mongodb://127.0.0.1:" + port;
  }

  /** Runs a command, written in the shell's JSON, as the administrator. */
  public BsonDocument run(String database, String command) {
    return run(admin, database, command);
  }

  public void insert(String database, String collection, List<BsonDocument> documents) {
    if (documents.isEmpty()) {
      run(database, "{create: '" + collection + "'}");
    } else {
      all(collection(database, collection).insertMany(documents));
    }
  }

  public List<BsonDocument> find(String database, String collection, String filter) {
    return all(collection(database, collection).find(BsonDocument.parse(filter)));
  }

  public boolean isReading(String database) {
    return operations(database) > 0;
  }

  /** The commands that run, and the cursors that are open, in this database. */
  public int operations(String database) {
    List<BsonDocument> stages =
        List.of(
            BsonDocument.parse("{$currentOp: {allUsers: true, idleCursors: true}}"),
            BsonDocument.parse("{$match: {ns: /^" + database + "/}}"));
    return all(admin.getDatabase("admin").aggregate(stages)).size();
  }

  private MongoCollection<BsonDocument> collection(String database, String name) {
    return admin.getDatabase(database).getCollection(name, BsonDocument.class);
  }

  private static BsonDocument run(MongoClient client, String database, String command) {
    return all(client
            .getDatabase(database)
            .runCommand(BsonDocument.parse(command), BsonDocument.class))
        .getFirst();
  }

  private static <T> List<T> all(Publisher<T> results) {
    return Flux.from(results).collectList().block(Duration.ofMinutes(1));
  }
}
