package dev.tributary.job.parquet;

import dev.tributary.config.YamlMap;
import dev.tributary.storage.S3Options;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A destination's {@code s3}, whose keys stand in for AWS's standard variables. */
final class S3Block {
  private static final String ACCESS_KEY = "access_key_env";
  private static final String SECRET_KEY = "secret_key_env";

  private S3Block() {}

  static S3Options read(YamlMap destination, PathTemplate path, Map<String, String> environment) {
    if (destination.has("s3") && !path.isInS3()) {
      throw destination.refuse("s3", "needs a path that starts with s3://");
    }
    YamlMap s3 = destination.map("s3");
    s3.refuseKeysOtherThan(List.of("endpoint", "region", ACCESS_KEY, SECRET_KEY, "ca_file"));
    Map<String, String> variables = new HashMap<>(environment);
    if (s3.has("endpoint")) {
      if (!S3Options.isEndpoint(s3.text("endpoint"))) {
        throw s3.refuse("endpoint", S3Options.ENDPOINT_FORM);
      }
      variables.put(S3Options.ENDPOINT, s3.text("endpoint"));
    }
    if (s3.has("region")) {
      variables.put(S3Options.REGION, s3.text("region"));
    }
    if (s3.has(ACCESS_KEY) || s3.has(SECRET_KEY)) {
      variables.put(S3Options.ACCESS_KEY, secret(s3, ACCESS_KEY, environment));
      variables.put(S3Options.SECRET_KEY, secret(s3, SECRET_KEY, environment));
      variables.remove(S3Options.SESSION_TOKEN);
    }
    String caFile = s3.optionalText("ca_file");
    if (caFile != null && !Files.isRegularFile(Path.of(caFile))) {
      throw s3.refuse("ca_file", "is not a file");
    }
    return new S3Options(variables, caFile);
  }

  /** The refusal leaves the name out, since it may be the secret itself, put there by mistake. */
  private static String secret(YamlMap s3, String key, Map<String, String> environment) {
    String value = environment.get(s3.text(key));
    if (value == null || value.isBlank()) {
      throw s3.refuse(key, "must name an environment variable that is set and not blank");
    }
    return value;
  }
}
