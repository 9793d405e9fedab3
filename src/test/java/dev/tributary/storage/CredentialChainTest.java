package dev.tributary.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.davidmoten.aws.lw.client.Credentials;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every endpoint here is a fake on loopback, and every file is the test's own. */
class CredentialChainTest {
  @AutoClose private final Vertx vertx = Vertx.vertx();
  private final Transport transport = new Transport(vertx, null);
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private volatile Duration lifetime = Duration.ofHours(1);
  private volatile int status = 200;
  private volatile int failures;
  @TempDir Path home;

  private final String url =
      "http://127.0.0.1:"
          + vertx
              .createHttpServer()
              .requestHandler(request -> request.body().onSuccess(it -> answer(request, "" + it)))
              .listen(0, "127.0.0.1")
              .toCompletionStage()
              .toCompletableFuture()
              .join()
              .actualPort();

  private void answer(HttpServerRequest request, String body) {
    String session = request.getHeader("X-aws-ec2-metadata-token");
    String token = session == null ? request.getHeader("Authorization") : session;
    asked.add((request.method() + " " + request.path() + " " + token + " " + body).strip());
    String text =
        switch (request.path()) {
          case "/latest/api/token" -> "session";
          case "/latest/meta-data/iam/security-credentials/" -> "role\n";
          case "/sts" ->
              """
              <AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">
                <AssumeRoleWithWebIdentityResult>
                  <Credentials>
                    <AccessKeyId>id%s</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
                    <SessionToken>token</SessionToken><Expiration>%s</Expiration>
                  </Credentials>
                </AssumeRoleWithWebIdentityResult>
              </AssumeRoleWithWebIdentityResponse>
              """;
          default ->
              """
              {"AccessKeyId": "id%s", "SecretAccessKey": "secret", "Token": "token", "Expiration": "%s"}
              """;
        };
    request
        .response()
        .setStatusCode(asked.size() <= failures ? 503 : status)
        .end(text.formatted(asked.size(), Instant.now().plus(lifetime)));
  }

  private CredentialChain chain(String... pairs) {
    Map<String, String> variables = new HashMap<>();
    variables.put("AWS_EC2_METADATA_DISABLED", "true");
    variables.put("HOME", home.toString());
    for (int i = 0; i < pairs.length; i += 2) {
      variables.put(pairs[i], pairs[i + 1]);
    }
    return new CredentialChain(new S3Options(variables, null), transport);
  }

  private static String keys(CredentialChain chain) throws IOException {
    return text(chain.current("eu-west-1"));
  }

  private static String text(Credentials keys) {
    return keys.accessKey() + " " + keys.secretKey() + " " + keys.sessionToken().orElse("-");
  }

  @Test
  void variablesWinOverTheChosenProfile() throws IOException {
    Path aws = Files.createDirectory(home.resolve(".aws"));
    Files.writeString(
        aws.resolve("credentials"),
        "[default]\r\naws_access_key_id = a # mine\r\naws_secret_access_key=b/c=\r\n");
    Files.writeString(
        aws.resolve("config"),
        "[profile work]\naws_access_key_id=d\naws_secret_access_key=e\n[profile sso]\nsso_session=x");

    assertThat(keys(chain())).isEqualTo("a b/c= -");
    assertThat(keys(chain("AWS_PROFILE", "work"))).isEqualTo("d e -");
    assertThat(
            keys(
                chain(
                    "AWS_ACCESS_KEY_ID",
                    "f",
                    "AWS_SECRET_ACCESS_KEY",
                    "g\n",
                    "AWS_SESSION_TOKEN",
                    "h")))
        .isEqualTo("f g h");
    assertThatThrownBy(() -> keys(chain("AWS_PROFILE", "sso"))).hasMessageContaining("sso_session");
    assertThatThrownBy(() -> keys(chain("AWS_PROFILE", "typo"))).hasMessageContaining("'typo'");
  }

  @Test
  void aProfilesEndpointAndRegionAreUsedButNotThoseNestedUnderAnotherKey() throws IOException {
    Path config =
        Files.writeString(
            home.resolve("config"),
            """
            [profile default]
            region = here
            sts =
              region = elsewhere
            endpoint_url = %s
            [profile other]
            services = mine
            """
                .formatted(url));
    Map<String, String> variables = new HashMap<>(Map.of("AWS_CONFIG_FILE", config.toString()));
    variables.put("AWS_EC2_METADATA_DISABLED", "true");

    try (S3Client client = new S3Client("b", new S3Options(variables, null), vertx)) {
      assertThat(client.address()).isEqualTo(new S3Client.Address("here", url + "/b/"));
    }
    variables.put("AWS_PROFILE", "other");
    assertThatThrownBy(() -> Profile.endpoint(new S3Options(variables, null)))
        .hasMessageContaining("uses services");
  }

  @Test
  void aWebIdentityIsExchangedOnceWhileItsKeysLast() throws IOException {
    String file = Files.writeString(home.resolve("token"), "a+b\n").toString();
    CredentialChain chain =
        chain(
            "AWS_WEB_IDENTITY_TOKEN_FILE",
            file,
            "AWS_ROLE_ARN",
            "arn:aws:iam::1:role/r",
            "AWS_ENDPOINT_URL_STS",
            url + "/sts");

    assertThat(List.of(keys(chain), keys(chain))).containsOnly("id1 secret token");
    assertThat(asked)
        .singleElement()
        .asString()
        .contains("RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Fr", "WebIdentityToken=a%2Bb");
  }

  @Test
  void aContainersKeysAreRenewedEarlyAndOutliveAFailedRenewal() throws IOException {
    lifetime = Duration.ofMinutes(4);
    CredentialChain chain =
        chain(
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
            url + "/pod",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN",
            "pod-token");

    assertThat(keys(chain)).isEqualTo("id1 secret token");
    assertThat(keys(chain)).isEqualTo("id2 secret token");
    status = 500;
    assertThat(keys(chain)).isEqualTo("id2 secret token");
    assertThat(asked).hasSize(3).containsOnly("GET /pod pod-token");
  }

  @Test
  void theFirstFetchIsRepeatedAfterAPassingFailureButNotAfterARefusal() throws IOException {
    failures = 2;
    assertThat(keys(chain("AWS_CONTAINER_CREDENTIALS_FULL_URI", url + "/keys")))
        .isEqualTo("id3 secret token");

    status = 403;
    assertThatThrownBy(() -> keys(chain("AWS_CONTAINER_CREDENTIALS_FULL_URI", url + "/keys")))
        .hasMessageContaining("403");
    assertThat(asked).hasSize(4);
  }

  @Test
  void aContainersTokenCrossesNoNetworkInPlainText() {
    assertThat(List.of("https://keys.example/a", "http://127.0.0.1:80/a", "http://[::1]"))
        .allMatch(CredentialChain::isPrivate);
    assertThat(
            List.of(
                "http://keys.example", "http://localhost.example", "http://localhost@keys.example"))
        .noneMatch(CredentialChain::isPrivate);
  }

  @Test
  void anInstanceIsAskedForItsRoleWithinASession() throws IOException {
    assertThat(text(chain().instance(url).credentials())).isEqualTo("id3 secret token");
    assertThat(asked.getLast())
        .isEqualTo("GET /latest/meta-data/iam/security-credentials/role session");
  }

  @Test
  void withoutAnyTheErrorSaysWhatToSet() {
    assertThatThrownBy(() -> keys(chain())).hasMessageContaining("set AWS_ACCESS_KEY_ID");
    assertThatThrownBy(() -> keys(chain("AWS_ACCESS_KEY_ID", "a")))
        .hasMessageContaining("without its secret key");
  }
}
