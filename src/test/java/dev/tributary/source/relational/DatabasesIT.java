package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Certificates;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** The entries on the two reference pages, joined in the packaged process. */
class DatabasesIT {
  private static final DatabaseServer POSTGRES = DatabaseServer.POSTGRES;
  private static final DatabaseServer MYSQL = DatabaseServer.MYSQL;

  @Test
  void theDocumentedSourcesJoinWithAndWithoutTls() throws IOException {
    POSTGRES.execute(
        """
        CREATE SCHEMA shop;
        CREATE TABLE shop.users (id int, email citext, tags text[], score real, seen timestamptz);
        INSERT INTO shop.users VALUES (1, 'Zoë@example.com', '{a,b}', 0.1, '2024-02-29 12:00+01'),
          (2, 'zoe@example.com', NULL, NULL, NULL)
        """);
    // A user who has never logged in must encrypt the password with the server's RSA key.
    MYSQL.execute(
        """
        CREATE SCHEMA shop; CREATE USER clerk IDENTIFIED BY 'clerk'; GRANT SELECT ON shop.* TO clerk;
        CREATE TABLE shop.orders (email varchar(40) CHARACTER SET utf8mb4, total decimal(8, 2));
        INSERT INTO shop.orders VALUES ('Zoë@example.com', 1.25), ('Zoë@example.com', 2), ('ZOE@example.com', 50)
        """);
    Certificates files = Certificates.shared();
    String[] mutual = {
      "allowed_schemas",
      "shop",
      "cursors",
      "always",
      "ca_file",
      files.ca().toString(),
      "cert_file",
      files.clientCertificate().toString(),
      "key_file",
      files.clientKey().toString()
    };
    Deployment deployment =
        new Deployment()
            .source(
                "users",
                documented("postgres", "localhost:5432/mydb", POSTGRES.port() + "/postgres"))
            .source(
                "orders",
                documented(
                    "mysql", "localhost:3306/shop", MYSQL.port() + "/shop?ssl-mode=DISABLED"))
            .source("pg", POSTGRES.source(POSTGRES.port(), mutual))
            .asCatalog("pg")
            .source("my", MYSQL.source(MYSQL.port(), mutual))
            .asCatalog("my");
    String join =
        "SELECT u.*, o.spent FROM %s u JOIN (SELECT email, sum(total) AS spent FROM %s GROUP BY email) o USING (email) WHERE id <= {id}";
    deployment
        .pipeline("tables", join.formatted("users", "orders"))
        .pipeline("catalogs", join.formatted("pg.shop.users", "my.shop.orders"));
    Map<String, String> environment =
        Map.of(
            "PG_USER",
            "reader",
            "PG_PASSWORD",
            "reader",
            "MYSQL_USER",
            "clerk",
            "MYSQL_PASSWORD",
            "clerk");
    try (Tributary tributary = deployment.launchAlone().environment(environment).start()) {
      for (String pipeline : List.of("tables", "catalogs")) {
        assertThat(tributary.execute(pipeline, "{\"id\": 2}").data())
            .isEqualTo(
                Reply.parse(
                    """
                    [{"id": 1, "email": "Zoë@example.com", "tags": ["a", "b"], "score": 0.1,
                      "seen": "2024-02-29T11:00:00Z", "spent": 3.25}]
                    """));
      }
      assertThat(tributary.query("SELECT id * 9223372036854775807 FROM users").status())
          .isEqualTo(400);
    }
  }

  private static Map<String, ?> documented(String page, String address, String portAndPath)
      throws IOException {
    String block = Files.readString(Path.of("docs", page + ".md")).split("```(yaml)?", -1)[1];
    List<Map<String, ?>> entries =
        new Yaml().load(block.replace(address, "127.0.0.1:" + portAndPath));
    entries.getFirst().remove("name");
    return entries.getFirst();
  }
}
