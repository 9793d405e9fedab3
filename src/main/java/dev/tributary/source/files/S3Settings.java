package dev.tributary.source.files;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.storage.S3Options;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A source's options for S3, which stand in for AWS's standard variables. */
final class S3Settings {
  private static final String ENDPOINT = "aws_endpoint";
  private static final String REGION = "aws_region";
  private static final String ACCESS_KEY = "aws_access_key_id_env";
  private static final String SECRET_KEY = "aws_secret_access_key_env";
  private static final String CA_FILE = "ca_file";

  static final List<String> OPTIONS = List.of(ENDPOINT, REGION, ACCESS_KEY, SECRET_KEY, CA_FILE);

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
    Secret access = Secret.fromEnvironment(source, ACCESS_KEY, services);
    Secret secret = Secret.fromEnvironment(source, SECRET_KEY, services);
    if (access != null && secret != null) {
      variables.put(S3Options.ACCESS_KEY, access.current());
      variables.put(S3Options.SECRET_KEY, secret.current());
      variables.remove(S3Options.SESSION_TOKEN);
    } else if (access != null || secret != null) {
      throw source.refuse(
          "options." + (access == null ? SECRET_KEY : ACCESS_KEY),
          ACCESS_KEY + " and " + SECRET_KEY + " go together");
    }
    String caFile = options.get(CA_FILE);
    if (caFile != null && !new File(caFile).isFile()) {
      throw source.refuse("options." + CA_FILE, "is not a file");
    }
    return new S3Options(variables, caFile);
  }
}
