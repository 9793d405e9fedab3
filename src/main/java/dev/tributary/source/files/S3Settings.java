package dev.tributary.source.files;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.storage.S3Options;
import java.io.File;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A source's options for S3, which stand in for AWS's standard variables. */
final class S3Settings {
  private static final String ENDPOINT = "aws_endpoint";
  private static final String REGION = "aws_region";
  private static final String ACCESS_KEY = "aws_access_key_id";
  private static final String SECRET_KEY = "aws_secret_access_key";
  private static final String CA_FILE = "ca_file";

  static final List<String> OPTIONS =
      List.of(
          ENDPOINT,
          REGION,
          ACCESS_KEY + "_env",
          ACCESS_KEY + "_file",
          SECRET_KEY + "_env",
          SECRET_KEY + "_file",
          CA_FILE);

  /** A caller is waiting, so a source gives up sooner than a job does. */
  private static final String ATTEMPTS = "3";

  private S3Settings() {}

  static S3Options read(SourceDefinition source, SourceServices services) {
    Map<String, String> options = source.options();
    Map<String, String> variables = new HashMap<>(services.environment());
    variables.putIfAbsent(S3Options.MAX_ATTEMPTS, ATTEMPTS);
    String endpoint = options.get(ENDPOINT);
    if (endpoint != null) {
      if (!S3Options.isEndpoint(endpoint)) {
        throw source.refuse("options." + ENDPOINT, S3Options.ENDPOINT_FORM);
      }
      variables.put(S3Options.ENDPOINT, endpoint);
    }
    if (options.containsKey(REGION)) {
      variables.put(S3Options.REGION, options.get(REGION));
    }
    Secret access = Secret.named(source, ACCESS_KEY, services);
    Secret secret = Secret.named(source, SECRET_KEY, services);
    Map<String, Supplier<String>> keys = Map.of();
    if (access != null && secret != null) {
      keys =
          Map.of(
              S3Options.ACCESS_KEY,
              () -> latest(access),
              S3Options.SECRET_KEY,
              () -> latest(secret));
      variables.remove(S3Options.SESSION_TOKEN);
    } else if (access != null || secret != null) {
      throw source.refuse("options", "the access key's id and its secret key go together");
    }
    String caFile = options.get(CA_FILE);
    if (caFile != null && !new File(caFile).isFile()) {
      throw source.refuse("options." + CA_FILE, "is not a file");
    }
    return new S3Options(variables, caFile, keys);
  }

  /** A file is read on a worker, which a caller who is one must not wait for without end. */
  private static String latest(Secret secret) {
    return secret
        .value()
        .ifNoItem()
        .after(Duration.ofSeconds(1))
        .recoverWithItem(secret::current)
        .await()
        .indefinitely();
  }
}
