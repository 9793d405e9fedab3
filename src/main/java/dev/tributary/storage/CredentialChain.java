package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.davidmoten.aws.lw.client.Credentials;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tributary.storage.Transport.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * AWS's standard places for credentials, in its order: variables, a web identity, a profile, the
 * container's endpoint and the instance's. Temporary ones are fetched again before they expire.
 */
final class CredentialChain {
  private static final Pattern NEARBY =
      Pattern.compile(
          "http://(localhost|127(\\.\\d+){3}|\\[::1]|169\\.254\\.170\\.23?|\\[fd00:ec2::23])(:\\d+)?(/.*)?");

  private static final Duration EARLY = Duration.ofMinutes(5);
  private static final int ATTEMPTS = 4;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);

  /** What STS answers with the status 400, though a later request may succeed. */
  private static final Set<String> PASSING_CODES = Set.of("Throttling", "IDPCommunicationError");

  private static final int NEARBY_SECONDS = 2;
  private static final int REMOTE_SECONDS = 20;
  private static final byte[] NO_BODY = {};

  private final S3Options options;
  private final Transport transport;
  private @Nullable Keys keys;

  record Keys(Credentials credentials, Instant expiry) {}

  CredentialChain(S3Options options, Transport transport) {
    this.options = options;
    this.transport = transport;
  }

  Credentials current(String region) throws IOException {
    String id = options.get(S3Options.ACCESS_KEY);
    return id == null
        ? remembered(region)
        : lasting(id, options.get(S3Options.SECRET_KEY), options.get(S3Options.SESSION_TOKEN))
            .credentials;
  }

  /** S3 has refused the keys, so they are looked for again. */
  synchronized void forget() {
    keys = null;
  }

  private synchronized Credentials remembered(String region) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Instant now = Instant.now();
      try {
        if (keys == null || now.plus(EARLY).isAfter(keys.expiry)) {
          keys = find(region);
        }
        return keys.credentials;
      } catch (IOException e) {
        if (keys != null && now.isBefore(keys.expiry)) {
          return keys.credentials;
        }
        boolean passing = e instanceof PassingException || e.getCause() instanceof PassingException;
        if (!passing || attempt == ATTEMPTS || !transport.mayRetry()) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
      }
    }
  }

  private static IOException refusal(Answer answer, String message) {
    boolean passing =
        S3Client.isPassing(answer) || PASSING_CODES.contains(Xml.refusal(answer).text("Code"));
    return passing ? new PassingException(message, null) : new IOException(message);
  }

  private Keys find(String region) throws IOException {
    String tokenFile = options.get("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (tokenFile != null) {
      return webIdentity(tokenFile, region);
    }
    Map<String, String> profile = Profile.read(options);
    for (String key : List.of("role_arn", "sso_session", "sso_start_url", "credential_process")) {
      if (profile.containsKey(key)) {
        throw new IOException(
            "the AWS profile uses %s, which is not supported; set %s and %s"
                .formatted(key, S3Options.ACCESS_KEY, S3Options.SECRET_KEY));
      }
    }
    String id = profile.get("aws_access_key_id");
    if (id != null) {
      return lasting(id, profile.get("aws_secret_access_key"), profile.get("aws_session_token"));
    }
    String relative = options.get("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    String container =
        relative == null
            ? options.get("AWS_CONTAINER_CREDENTIALS_FULL_URI")
            : "http://169.254.170.2" + relative;
    return container == null ? instanceOrNone() : container(container);
  }

  private static Keys lasting(String id, @Nullable String secret, @Nullable String token)
      throws IOException {
    if (secret == null) {
      throw new IOException("an AWS access key is given without its secret key");
    }
    return new Keys(
        token == null ? Credentials.of(id, secret) : Credentials.of(id, secret, token),
        Instant.MAX);
  }

  private Keys webIdentity(String tokenFile, String region) throws IOException {
    String role = options.get("AWS_ROLE_ARN");
    if (role == null) {
      throw new IOException("AWS_WEB_IDENTITY_TOKEN_FILE is set without AWS_ROLE_ARN");
    }
    String session = Objects.requireNonNullElse(options.get("AWS_ROLE_SESSION_NAME"), "tributary");
    String form =
        "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=%s&RoleSessionName=%s"
                .formatted(Names.toValue(role), Names.toValue(session))
            + "&WebIdentityToken="
            + Names.toValue(Files.readString(Path.of(tokenFile)).strip());
    String url =
        Objects.requireNonNullElse(
            options.get("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"),
            "https://" + S3Client.awsHost("sts", region));
    Map<String, String> headers = Map.of("Content-Type", "application/x-www-form-urlencoded");
    Answer answer = transport.send("POST", url, headers, form.getBytes(UTF_8), REMOTE_SECONDS);
    if (answer.status() != 200) {
      throw refusal(answer, "STS refused the web identity: " + Xml.error(answer));
    }
    Xml given = Xml.of(answer).child("AssumeRoleWithWebIdentityResult").child("Credentials");
    return temporary(given::text, "SessionToken");
  }

  /** Whether a token and keys travel encrypted, or stay on this machine. */
  static boolean isPrivate(String url) {
    return url.startsWith("https://") || NEARBY.matcher(url).matches();
  }

  private Keys container(String url) throws IOException {
    if (!isPrivate(url)) {
      throw new IOException(
          "the container credentials URI must be https, loopback, or ECS's or EKS's own address");
    }
    Map<String, String> headers = new HashMap<>();
    String file = options.get("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    String token =
        file == null
            ? options.get("AWS_CONTAINER_AUTHORIZATION_TOKEN")
            : Files.readString(Path.of(file)).strip();
    if (token != null) {
      headers.put("Authorization", token);
    }
    return fromJson(fetch("GET", url, headers, REMOTE_SECONDS));
  }

  private Keys instanceOrNone() throws IOException {
    String none =
        "there are no AWS credentials; set %s and %s"
            .formatted(S3Options.ACCESS_KEY, S3Options.SECRET_KEY);
    if ("true".equalsIgnoreCase(options.get("AWS_EC2_METADATA_DISABLED"))) {
      throw new IOException(none);
    }
    String endpoint = options.get("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    try {
      return instance(Objects.requireNonNullElse(endpoint, "http://169.254.169.254"));
    } catch (IOException e) {
      throw new IOException(none + " (the instance gave none: " + e.getMessage() + ")", e);
    }
  }

  Keys instance(String endpoint) throws IOException {
    String base = endpoint.replaceFirst("/?$", "/latest/");
    Map<String, String> lifetime = Map.of("X-aws-ec2-metadata-token-ttl-seconds", "60");
    Map<String, String> token =
        Map.of(
            "X-aws-ec2-metadata-token", fetch("PUT", base + "api/token", lifetime, NEARBY_SECONDS));
    String roles = base + "meta-data/iam/security-credentials/";
    String role = fetch("GET", roles, token, NEARBY_SECONDS);
    return fromJson(fetch("GET", roles + role, token, NEARBY_SECONDS));
  }

  private String fetch(String method, String url, Map<String, String> headers, int seconds)
      throws IOException {
    Answer answer = transport.send(method, url, headers, NO_BODY, seconds);
    if (answer.status() != 200) {
      throw refusal(answer, "the endpoint for AWS credentials answered " + answer.status());
    }
    return answer.text().strip();
  }

  private static Keys fromJson(String text) throws IOException {
    try {
      JsonNode given = new ObjectMapper().readTree(text);
      return temporary(name -> given.path(name).asText(), "Token");
    } catch (JacksonException e) {
      throw unreadable();
    }
  }

  private static Keys temporary(UnaryOperator<String> field, String token) throws IOException {
    try {
      return new Keys(
          Credentials.of(
              field.apply("AccessKeyId"), field.apply("SecretAccessKey"), field.apply(token)),
          Instant.parse(field.apply("Expiration")));
    } catch (DateTimeParseException e) {
      throw unreadable();
    }
  }

  /** It has no cause, since a parser's message quotes its input. */
  private static IOException unreadable() {
    return new IOException("the temporary AWS credentials that were given cannot be read");
  }
}
