package dev.tributary.storage;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How S3 is reached.
 *
 * @param variables the environment, in which AWS's standard variables count
 * @param caFile PEM certificates to trust in place of the JVM's
 * @param changing variables that are asked for at each use, and which may block
 */
public record S3Options(
    Map<String, String> variables,
    @Nullable String caFile,
    Map<String, Supplier<String>> changing) {
  public static final String ENDPOINT = "AWS_ENDPOINT_URL_S3";
  public static final String REGION = "AWS_REGION";
  public static final String ACCESS_KEY = "AWS_ACCESS_KEY_ID";
  public static final String SECRET_KEY = "AWS_SECRET_ACCESS_KEY";
  public static final String SESSION_TOKEN = "AWS_SESSION_TOKEN";

  public static final String MAX_ATTEMPTS = "AWS_MAX_ATTEMPTS";

  /** What {@link #isEndpoint} asks for. */
  public static final String ENDPOINT_FORM =
      "must be http://host:port or https://host:port, without credentials or a query";

  public S3Options(Map<String, String> variables, @Nullable String caFile) {
    this(variables, caFile, Map.of());
  }

  public static boolean isEndpoint(String text) {
    try {
      URI url = new URI(text);
      return text.matches("https?://[^@?#]+") && url.getHost() != null && url.getPort() < 65536;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** The first of these variables that is set and not blank. */
  @Nullable String get(String... names) {
    for (String name : names) {
      Supplier<String> current = changing.get(name);
      String value = current == null ? variables.get(name) : current.get();
      if (value != null && !value.isBlank()) {
        return value.strip();
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return "S3Options";
  }
}
