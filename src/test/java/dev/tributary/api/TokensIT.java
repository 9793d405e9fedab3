package dev.tributary.api;

import static dev.tributary.api.Guarded.ISSUER;
import static dev.tributary.api.Guarded.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Issuer;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TokensIT {
  private static Tributary holder(Map<String, ?> claims) {
    return SERVER.as(ISSUER.token(claims));
  }

  @Test
  void eachTokenSeesOnlyTheRowsOfItsClaim() {
    assertThat(holder(Map.of("tenant", "acme")).execute("sales", "{\"tenant\":\"globex\"}").data())
        .hasToString("[{\"amount\":1}]");
    assertThat(holder(Map.of("tenant", "globex")).execute("sales", "{}").data())
        .hasToString("[{\"amount\":2}]");
    assertThat(holder(Map.of("tenant", "' OR ''='")).execute("sales", "{}").data()).isEmpty();
    holder(Map.of()).execute("sales", "{\"tenant\":\"acme\"}").error(403, "forbidden");
    holder(Map.of("tenant", Map.of("a", 1))).execute("sales", "{}").error(403, "forbidden");
  }

  @Test
  void listClaimGivesTheRowsOfEachItemAndAnEmptyOneNone() {
    for (List<String> tenants : List.of(List.of("acme", "globex"), List.<String>of())) {
      assertThat(holder(Map.of("tenants", tenants)).execute("sales_of_several", "{}").data())
          .hasSameSizeAs(tenants);
    }
  }

  @Test
  void nestedNumericClaimKeepsEveryDigit() {
    Tributary caller = holder(Map.of("org", Map.of("account", 9007199254740993L)));
    assertThat(caller.execute("sales_by_account", "{}").data()).hasToString("[{\"amount\":1}]");
  }

  @Test
  void rightsClaimIsAListOrAScopeString() {
    holder(Map.of("scope", "sql")).query("SELECT 1").error(403, "forbidden");
    for (Object roles : List.of(List.of("staff", "sql"), "openid sql")) {
      Tributary caller = holder(Map.of("access", Map.of("roles", roles)));
      assertThat(caller.query("SELECT 1").data()).hasSize(1);
      assertThat(caller.get("/data_source").error(403, "forbidden")).contains("'ada'");
    }
  }

  static List<Arguments> badTokens() throws IOException {
    long now = Instant.now().getEpochSecond();
    String[] good = ISSUER.token(Map.of()).split("\\.", -1);
    String[] better = ISSUER.token(Map.of("tenant", "acme")).split("\\.", -1);
    String unsigned = Issuer.encode("{\"alg\":\"none\"}") + "." + good[1] + ".";
    try (Issuer other = new Issuer()) {
      return List.of(
          arguments("has expired", ISSUER.token(Map.of("iat", now - 900, "exp", now - 600))),
          arguments("no expiry", ISSUER.token(Map.of("exp", ""))),
          arguments("not valid yet", ISSUER.token(Map.of("nbf", now + 3000))),
          arguments("another audience", ISSUER.token(Map.of("aud", "billing"))),
          arguments("another audience", ISSUER.token(Map.of("aud", ""))),
          arguments("another issuer", ISSUER.token(Map.of("iss", other.url()))),
          arguments("not signed", other.token(Map.of("iss", ISSUER.url()))),
          arguments("not signed", good[0] + "." + better[1] + "." + good[2]),
          arguments("not known", unsigned),
          arguments("not signed", unsigned + good[2]),
          arguments("not signed", "a.b.c"));
    }
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("badTokens")
  void badTokenIsRefusedAndGoesNowhere(String reason, String token) {
    assertThat(SERVER.as(token).get("/pipelines").error(401, "unauthorized")).contains(reason);
    assertThat(SERVER.log()).doesNotContain(token, "\"sub\"");
    assertThat(ISSUER.requests()).doesNotContain("/introspect");
  }

  @Test
  void issuerMayBeDownAtTheStartAndMayRotateItsKey() throws IOException {
    try (Issuer issuer = new Issuer()) {
      issuer.setUp(false);
      try (Tributary server = trusting(issuer.url()).start()) {
        Tributary caller = server.as(issuer.token(Map.of()));
        caller.execute("one", "{}").error(503, "issuer_unavailable");
        issuer.setUp(true);
        Eventually.holds(() -> caller.execute("one", "{}").status() == 200);

        issuer.rotate();
        assertThat(server.as(issuer.token(Map.of())).execute("one", "{}").data()).hasSize(1);
        issuer.setUp(false);
        assertThat(caller.execute("one", "{}").data()).hasSize(1);
      }
    }
  }

  @Test
  void publicKeyStandsInForDiscoveryAndAnonymousRightsAreEveryones() throws IOException {
    try (Issuer issuer = new Issuer();
        Tributary server =
            trusting("in-house")
                .set("tributary.access.oidc.public-key", issuer.publicKeyPem())
                .set("tributary.access.anonymous", "metrics, metadata")
                .start()) {
      Tributary caller = server.as(issuer.token(Map.of("iss", "in-house")));
      assertThat(caller.execute("one", "{}").data()).hasSize(1);
      assertThat(List.of(caller, server)).allMatch(it -> it.get("/data_source").status() == 200);
      server.execute("one", "{}").error(401, "unauthorized");
      for (String bad :
          List.of(
              issuer.token(Map.of()),
              issuer.token(Map.of("iss", "in-house", "aud", "billing")),
              ISSUER.token(Map.of("iss", "in-house")))) {
        server.as(bad).get("/data_source").error(401, "unauthorized");
      }
      assertThat(issuer.requests()).isEmpty();
    }
  }

  private static Tributary.Launch trusting(String issuer) {
    return new Deployment()
        .csv("numbers", "n\n1\n")
        .pipeline("one", "SELECT n FROM numbers")
        .launch()
        .set("tributary.access.oidc.issuer", issuer)
        .set("tributary.access.oidc.audience", Issuer.AUDIENCE)
        .set("tributary.access.oidc.rights", "pipeline:one");
  }
}
