package dev.tributary.testing;

import com.github.davidmoten.aws.lw.client.Client;
import com.github.davidmoten.aws.lw.client.HttpMethod;
import java.util.Map;
import java.util.UUID;

/** A real MinIO on loopback, which all tests share. */
public final class MinioServer {
  /** What MinIO takes for both keys when it is given none. */
  public static final String KEY = "minioadmin";

  private static MinioServer shared;

  private final String url;
  private final Client client =
      Client.s3().region("us-east-1").accessKey(KEY).secretKey(KEY).retryMaxAttempts(1).build();

  private MinioServer() {
    int port = Ports.free();
    url = "http://127.0.0.1:" + port;
    String data = Cleanup.temporaryDirectory().toString();
    BackendProcess.start(port, "minio", "server", data, "--address", "127.0.0.1:" + port);
    Eventually.holds(() -> client.url(url + "/").response().isOk());
  }

  public static synchronized MinioServer shared() {
    if (shared == null) {
      shared = new MinioServer();
    }
    return shared;
  }

  public String url() {
    return url;
  }

  /** The variables that lead a client to {@code endpoint}, and to no other place. */
  public static Map<String, String> environment(String endpoint) {
    return Map.of(
        "AWS_ENDPOINT_URL_S3",
        endpoint,
        "AWS_ACCESS_KEY_ID",
        KEY,
        "AWS_SECRET_ACCESS_KEY",
        KEY,
        "AWS_SESSION_TOKEN",
        "",
        "AWS_REGION",
        "us-east-1",
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  public String createBucket() {
    String bucket = "test-" + UUID.randomUUID();
    client.url(url + "/" + bucket).method(HttpMethod.PUT).execute();
    return bucket;
  }

  /** A bucket with Object Lock, which keeps each version for a day. */
  public String createLockedBucket() {
    String bucket = "test-" + UUID.randomUUID();
    client
        .url(url + "/" + bucket)
        .method(HttpMethod.PUT)
        .header("x-amz-bucket-object-lock-enabled", "true")
        .execute();
    client
        .url(url + "/" + bucket)
        .query("object-lock", "")
        .method(HttpMethod.PUT)
        .requestBody(
            "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>"
                + "<Mode>GOVERNANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>")
        .execute();
    return bucket;
  }

  /** How many multipart uploads of a bucket are neither completed nor aborted. */
  public int openUploads(String bucket) {
    return client
        .url(url + "/" + bucket)
        .query("uploads", "")
        .responseAsXml()
        .childrenWithName("Upload")
        .size();
  }
}
