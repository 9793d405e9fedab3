package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.testing.Certificates;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.S3Proxy;
import dev.tributary.testing.S3Proxy.Fate;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class S3StoreTest {
  @AutoClose private static final Vertx VERTX = Vertx.vertx();
  private static final byte[] CONTENT = "content".getBytes(UTF_8);

  private final MinioServer minio = MinioServer.shared();
  private final String bucket = minio.createBucket();
  @AutoClose private final S3Proxy proxy = new S3Proxy();
  @AutoClose private final Store store = open(bucket, proxy.url(), Map.of(), null);

  private static Store open(String path, String url, Map<String, String> more, String caFile) {
    Map<String, String> variables = new HashMap<>(MinioServer.environment(url));
    variables.putAll(more);
    return Location.parse("s3://" + path).open(new S3Options(variables, caFile), VERTX);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLOW_DOWN", "CUT", "LOSE_ANSWER", "LATE_ERROR"})
  void everyRequestSurvivesOnePassingFailure(Fate fate) throws IOException {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    proxy.decide(
        call ->
            (fate != Fate.LATE_ERROR || call.completes()) && seen.add(call.line())
                ? fate
                : Fate.PASS);

    Upload upload = store.create("f");
    upload.write(CONTENT);
    upload.seal();
    upload.publish();
    String version = store.replace("m", CONTENT, null);

    assertThat(store.read(store.find("f"), 0, CONTENT.length)).isEqualTo(CONTENT);
    assertThat(store.read("m").version()).isEqualTo(version);
  }

  @Test
  void aBucketWithObjectLockTakesEveryWrite() throws IOException {
    Set<String> checksums = ConcurrentHashMap.newKeySet();
    proxy.decide(
        call -> {
          if (call.line().startsWith("PUT")) {
            checksums.add(String.valueOf(call.headers().get("Content-MD5")));
          }
          return Fate.PASS;
        });
    try (Store locked = open(minio.createLockedBucket(), proxy.url(), Map.of(), null)) {
      Upload upload = locked.create("f");
      upload.write(CONTENT);
      upload.seal();
      upload.publish();
      locked.replace("m", CONTENT, null);

      assertThat(locked.list()).hasSize(2);
      assertThat(checksums).containsExactly("mgNkuembtIDdJeHwKEyFVQ==");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAnswerThatBreaksOffAtAnyByteIsAskedForAgain(FaultProxy.Break how) throws IOException {
    Random random = new Random(1);
    try (FaultProxy network = FaultProxy.to(minio.url());
        Store far = open(bucket, network.url(), Map.of(), null)) {
      for (int i = 0; i < 3; i++) {
        network.breakOnce(1 + random.nextInt(2500), how);
        Upload upload = far.create("f" + i);
        upload.write(CONTENT);
        upload.seal();
        upload.publish();

        assertThat(far.read(far.find("f" + i), 0, CONTENT.length)).isEqualTo(CONTENT);
        assertThat(far.list()).hasSize(i + 1);
      }
    }
  }

  @Test
  void keysThatWereReplacedInAProfileAreFoundOnceTheOldOnesAreRefused(@TempDir Path home)
      throws IOException {
    String profile = "[default]\naws_access_key_id=" + MinioServer.KEY + "\naws_secret_access_key=";
    Path file = Files.writeString(home.resolve("credentials"), profile + "old");
    Map<String, String> variables =
        Map.of(
            "AWS_ACCESS_KEY_ID",
            "",
            "AWS_SHARED_CREDENTIALS_FILE",
            file.toString(),
            "HOME",
            home.toString());
    try (Store rotated = open(bucket, minio.url(), variables, null)) {
      assertThatThrownBy(rotated::list).hasMessageContaining("SignatureDoesNotMatch");

      Files.writeString(file, profile + MinioServer.KEY);

      assertThat(rotated.list()).isEmpty();
    }
  }

  @Test
  void aReadThatNobodyWaitsForIsGivenUp() {
    AtomicBoolean asked = new AtomicBoolean();
    proxy.decide(_ -> asked.getAndSet(true) ? Fate.PASS : Fate.STALL);

    assertThatThrownBy(() -> Patience.until(asked::get, store::list))
        .hasMessageContaining("nobody waits");
  }

  @Test
  void aListingGoesOnPastItsFirstPage() throws IOException {
    try (Store direct = open(bucket, minio.url(), Map.of(), null)) {
      IntStream.range(0, 1001)
          .parallel()
          .forEach(
              i -> {
                try {
                  direct.replace("f" + i, CONTENT, null);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });

      assertThat(direct.list()).doesNotHaveDuplicates().hasSize(1001);
    }
  }

  @Test
  void otherPeoplesUploadsAreLeftAlone() throws IOException {
    store.create("in/ours").seal();
    store.create("in/theirs").seal();
    store.create("out/ours").seal();

    try (Store inside = open(bucket + "/in", minio.url(), Map.of(), null)) {
      inside.discardUploads(name -> name.endsWith("ours"));
    }

    assertThat(minio.openUploads(bucket)).isEqualTo(2);
  }

  @Test
  void aSilentHolderLosesTheLeaseAndLearnsOfIt() throws IOException {
    try (Lease first = store.lease(Duration.ofSeconds(1), () -> {});
        Store other = open(bucket, minio.url(), Map.of(), null)) {
      proxy.decide(_ -> Fate.DENY);
      proxy.awaitQuiet();
      try (Lease second = other.lease(Duration.ofSeconds(1), () -> {})) {
        proxy.heal();

        Eventually.holds(first::isLost);
        assertThat(second.isLost()).isFalse();
      }
    }
  }

  @Test
  void aServerThatIgnoresConditionsIsRefused() {
    proxy.decide(_ -> Fate.IGNORE_CONDITION);

    assertThatThrownBy(() -> store.lease(Duration.ofSeconds(30), () -> {}))
        .hasMessageContaining("ignores If-Match");
  }

  @Test
  void aRefusalNamesItsCauseAndNoSecret() {
    Map<String, String> wrong = Map.of("AWS_SECRET_ACCESS_KEY", "hunter2-hunter2");
    try (Store badKey = open(bucket, minio.url(), wrong, null);
        Store noBucket = open("no-such-bucket", minio.url(), Map.of(), null)) {
      assertThatThrownBy(() -> badKey.read("m"))
          .hasMessageContaining("403 SignatureDoesNotMatch")
          .hasMessageNotContaining("hunter2");
      assertThatThrownBy(() -> noBucket.read("m")).hasMessageContaining("404 NoSuchBucket");
    }
  }

  @Test
  void aServerIsTrustedOnlyWithItsCertificateAuthority() throws IOException {
    Certificates certificates = Certificates.shared();
    Map<String, String> once = Map.of("AWS_MAX_ATTEMPTS", "1");
    try (FaultProxy tls = FaultProxy.tls(minio.url(), certificates);
        Store trusting = open(bucket, tls.url(), once, certificates.ca().toString());
        Store wary = open(bucket, tls.url(), once, null)) {
      assertThat(trusting.replace("m", CONTENT, null)).isNotNull();
      assertThatThrownBy(() -> wary.read("m")).hasMessageContaining("SSL");
    }
  }

  @Test
  void amazonIsAddressedByRegionAndBucket() throws IOException {
    Map<String, String> urls =
        Map.of(
            "archive", "https://archive.s3.eu-west-1.amazonaws.com/",
            "my.archive", "https://s3.eu-west-1.amazonaws.com/my.archive/");
    S3Options options =
        new S3Options(Map.of("AWS_REGION", "eu-west-1", "AWS_EC2_METADATA_DISABLED", "true"), null);
    for (Map.Entry<String, String> url : urls.entrySet()) {
      // Nothing is sent.
      try (S3Client client = new S3Client(url.getKey(), options, VERTX)) {
        assertThat(client.address().url()).isEqualTo(url.getValue());
      }
    }
  }
}
