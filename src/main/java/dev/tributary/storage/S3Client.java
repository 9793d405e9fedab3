package dev.tributary.storage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.davidmoten.aws.lw.client.Client;
import com.github.davidmoten.aws.lw.client.HttpClient;
import com.github.davidmoten.aws.lw.client.HttpMethod;
import com.github.davidmoten.aws.lw.client.MaxAttemptsExceededException;
import com.github.davidmoten.aws.lw.client.Request;
import com.github.davidmoten.aws.lw.client.ResponseInputStream;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.tributary.storage.Transport.Answer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Signed requests to one bucket, which are sent again after a passing failure. */
final class S3Client implements AutoCloseable {
  /** With pauses that double from a fifth of a second, these span about 25 seconds. */
  private static final int ATTEMPTS = 8;

  private static final int FIRST_PAUSE_MILLIS = 200;
  private static final Set<Integer> PASSING = Set.of(408, 409, 429, 500, 502, 503, 504);

  /** The refusals of keys that may have been replaced where they came from. */
  private static final Set<String> STALE_KEYS =
      Set.of(
          "ExpiredToken",
          "InvalidToken",
          "TokenRefreshRequired",
          "InvalidAccessKeyId",
          "SignatureDoesNotMatch");

  private final String bucket;
  private final S3Options options;
  private final Transport transport;
  private final CredentialChain credentials;
  private @Nullable Address address;

  /** The region, and the URL that keys are appended to. */
  record Address(String region, String url) {}

  S3Client(String bucket, S3Options options, Vertx vertx) {
    this.bucket = bucket;
    this.options = options;
    this.transport = new Transport(vertx, options.caFile());
    this.credentials = new CredentialChain(options, transport);
  }

  static String awsHost(String service, String region) {
    return service + "." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : "");
  }

  synchronized Address address() throws IOException {
    if (address == null) {
      String region = options.get(S3Options.REGION, "AWS_DEFAULT_REGION");
      region = region != null ? region : Profile.read(options).getOrDefault("region", "us-east-1");
      if (!region.matches("[A-Za-z0-9_-]+")) {
        throw new IOException("the region must be a name such as eu-west-1");
      }
      address = new Address(region, url(region));
    }
    return address;
  }

  private String url(String region) throws IOException {
    String endpoint = options.get(S3Options.ENDPOINT, "AWS_ENDPOINT_URL");
    endpoint = endpoint != null ? endpoint : Profile.endpoint(options);
    if (endpoint != null && !S3Options.isEndpoint(endpoint)) {
      throw new IOException("the endpoint " + S3Options.ENDPOINT_FORM);
    }
    if (endpoint != null) {
      return endpoint.replaceFirst("/*$", "/") + bucket + "/";
    }
    // Amazon's certificate covers one label, so a name with dots goes into the path.
    return bucket.contains(".")
        ? "https://" + awsHost("s3", region) + "/" + bucket + "/"
        : "https://" + bucket + "." + awsHost("s3", region) + "/";
  }

  /** The last answer, whatever its status. The key is empty for the bucket itself. */
  Answer send(HttpMethod method, String key, UnaryOperator<Request> details) throws IOException {
    Answer answer = sendSigned(method, key, details);
    if (answer.status() / 100 != 4 || !STALE_KEYS.contains(Xml.refusal(answer).text("Code"))) {
      return answer;
    }
    credentials.forget();
    return sendSigned(method, key, details);
  }

  /** Writes content. A bucket with Object Lock takes none without a checksum of this kind. */
  @SuppressWarnings("deprecation") // S3 names the hash.
  Answer put(String key, byte[] content, UnaryOperator<Request> details) throws IOException {
    String md5 = Base64.getEncoder().encodeToString(Hashing.md5().hashBytes(content).asBytes());
    return send(
        HttpMethod.PUT,
        key,
        request -> details.apply(request.requestBody(content).header("Content-MD5", md5)));
  }

  private Answer sendSigned(HttpMethod method, String key, UnaryOperator<Request> details)
      throws IOException {
    Address to = address();
    Attempts attempts = new Attempts();
    Integer most =
        Ints.tryParse(Objects.requireNonNullElse(options.get(S3Options.MAX_ATTEMPTS), ""));
    Client client =
        Client.s3()
            .region(to.region)
            .credentials(credentials.current(to.region))
            .httpClient(attempts)
            .retryMaxAttempts(most == null ? ATTEMPTS : Math.max(1, most))
            .retryInitialInterval(FIRST_PAUSE_MILLIS, MILLISECONDS)
            .retryJitter(0.1)
            .retryCondition(_ -> transport.mayRetry() && isPassing(attempts.last()))
            .retryException(failure -> transport.mayRetry() && failure instanceof IOException)
            .build();
    try {
      Request request = client.url(to.url + (key.isEmpty() ? "" : Names.toPath(key)));
      details.apply(request.method(method)).responseInputStream().close();
      return attempts.last();
    } catch (UncheckedIOException | MaxAttemptsExceededException e) {
      throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }

  static boolean isPassing(Answer answer) {
    return PASSING.contains(answer.status())
        || (answer.status() == 400 && Xml.refusal(answer).text("Code").equals("RequestTimeout"));
  }

  /** The answer if it is a success, and otherwise an exception that says what was refused. */
  Answer require(Answer answer, String action) throws IOException {
    if (answer.status() / 100 == 2) {
      return answer;
    }
    String region = answer.headers().get("x-amz-bucket-region");
    boolean elsewhere = region != null && !region.equals(address().region);
    throw new IOException(
        "S3 refused to %s: %s%s"
            .formatted(
                action, Xml.error(answer), elsewhere ? " (set the region to " + region + ")" : ""));
  }

  void hurry() {
    transport.hurry();
  }

  @Override
  public void close() {
    transport.close();
  }

  /** Sends what the library has signed, and keeps the answer. */
  private final class Attempts implements HttpClient {
    private @Nullable Answer last;

    Answer last() {
      return Objects.requireNonNull(last);
    }

    @Override
    public ResponseInputStream request(
        URL url,
        String method,
        Map<String, String> headers,
        byte @Nullable [] body,
        int connectMillis,
        int readMillis)
        throws IOException {
      Answer answer =
          transport.send(method, url.toString(), headers, body == null ? new byte[0] : body);
      // Completing an upload can fail after the status has been sent. The body is then an error, or
      // only the blanks that kept the connection alive.
      boolean late =
          method.equals("POST")
              && answer.status() == 200
              && !answer.text().contains("MultipartUploadResult>");
      last = late ? new Answer(500, answer.headers(), answer.body()) : answer;
      return new ResponseInputStream(
          () -> {}, last.status(), Map.of(), InputStream.nullInputStream());
    }
  }
}
