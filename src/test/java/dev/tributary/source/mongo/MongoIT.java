package dev.tributary.source.mongo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Certificates;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.MongoServer;
import dev.tributary.testing.Tributary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

class MongoIT {
  private static final String DOCUMENT =
      """
      {_id: ObjectId('ff00112233445566778899aa'), sku: 'a1', price: NumberDecimal('9.90'), n: 3,
       at: ISODate('2024-02-29T12:00:00.123Z'), key: UUID('ffffffff-0000-4000-8000-0123456789ab'),
       size: {w: 1.5, tags: ['x', null]}, other: /a/i}""";

  private final MongoServer server = MongoServer.replicaSet();
  private final String database = MongoServer.newDatabaseName();

  private Map<String, ?> entry(String parameters, Map<String, String> options) {
    return Map.of(
        "type", "mongo", "connection_string", server.url() + parameters, "options", options);
  }

  @Test
  void aReplicaSetIsReadAndJoinedWithEachKindOfLogin() {
    server.insert(database, "products", List.of(BsonDocument.parse(DOCUMENT)));
    // A schema read asks for the plan of each index.
    server.run(database, "{createIndexes: 'products', indexes: [{key: {sku: 1}, name: 'sku'}]}");
    Certificates pem = Certificates.shared();
    Map<String, String> password = MongoServer.options(database, "products");
    Map<String, String> trusting = new HashMap<>(password);
    trusting.put("ca_file", pem.ca().toString());
    Map<String, String> certificate =
        Map.of(
            "database", database,
            "collection", "products",
            "ca_file", pem.ca().toString(),
            "cert_file", pem.clientCertificate().toString(),
            "key_file", pem.clientKey().toString());
    server.run(
        "$external",
        "{createUser: 'CN=Tributary test client', roles: [{role: 'read', db: '"
            + database
            + "'}]}");
    String discovered = "mongodb+srv://" + FakeDns.NAME + "/?retryWrites=true&w=majority";
    try (FakeDns dns = new FakeDns(server.port());
        Tributary tributary =
            new Deployment()
                .source("products", entry("/?replicaSet=rs&readPreference=nearest", password))
                .source("encrypted", entry("/?tls=true&authMechanism=SCRAM-SHA-1", trusting))
                .source("certified", entry("/?tls=true&authMechanism=MONGODB-X509", certificate))
                .source(
                    "found",
                    Map.of("type", "mongo", "connection_string", discovered, "options", trusting))
                .csv("stock", "sku,left\na1,4\nb2,5\n")
                .pipeline("product", "SELECT * FROM products WHERE _id = {id}")
                .launchAlone()
                .environment(MongoServer.ENVIRONMENT)
                .set("quarkus.vertx.resolver.servers", dns.address())
                .start()) {
      assertThat(tributary.execute("product", "{\"id\": \"ff00112233445566778899aa\"}").text())
          .contains(
              """
              [{"_id":"ff00112233445566778899aa","sku":"a1","price":9.90,"n":3,\
              "at":"2024-02-29T12:00:00.123Z","key":"ffffffff-0000-4000-8000-0123456789ab",\
              "size":{"w":1.5,"tags":["x",null]},"other":"{\\"$regularExpression""");
      assertThat(
              tributary
                  .query("SELECT n * stock.\"left\" AS n FROM encrypted JOIN stock USING (sku)")
                  .data())
          .hasToString("[{\"n\":12}]");
      assertThat(tributary.query("SELECT count(*) AS n FROM certified WHERE n > 2").data())
          .hasToString("[{\"n\":1}]");
      assertThat(tributary.query("SELECT sku FROM found").data()).hasToString("[{\"sku\":\"a1\"}]");

      server.insert(database, "products", List.of(BsonDocument.parse("{_id: 'odd', n: 'many'}")));
      assertThat(tributary.query("SELECT n FROM products").text())
          .contains("field 'n' of the document with _id \\\"odd\\\"");
      assertThat(tributary.log())
          .doesNotContain(MongoServer.PASSWORD)
          .doesNotContain("org.mongodb");
    }
  }
}
