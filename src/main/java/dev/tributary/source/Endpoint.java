package dev.tributary.source;

import dev.tributary.config.SourceDefinition;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A source's HTTP or HTTPS address. It holds no credentials, so it may be shown.
 *
 * @param host without the brackets of an IPv6 address
 * @param path empty, or a prefix that starts with a slash and does not end with one
 */
public record Endpoint(boolean secure, String host, int port, String path) {
  private static final String KEY = "connection_string";

  // java.net.URI refuses the underscores that container host names often have.
  private static final Pattern URL =
      Pattern.compile(
          "(?i)http(?<secure>s)?://(?:(?<name>[a-z0-9_.-]+)|\\[(?<ipv6>[0-9a-f:.]+)])"
              + "(?::(?<port>[0-9]{1,5}))?(?<path>/[a-z0-9_.~%/-]*)?");

  /** Checks a definition's {@code connection_string}. A refusal never repeats it. */
  public static Endpoint of(SourceDefinition definition) {
    String given = definition.connectionString();
    if (given == null || given.isBlank()) {
      throw definition.refuse(KEY, "is required");
    }
    String text = given.strip();
    if (!text.matches("(?is)https?://.*")) {
      throw definition.refuse(KEY, "must start with http:// or https://");
    }
    if (text.contains("@")) {
      throw definition.refuse(KEY, "must not hold credentials; give them in options");
    }
    if (text.contains("?")) {
      throw definition.refuse(KEY, "must not have a query string; use options");
    }
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw definition.refuse(KEY, "is not a URL of the form http://host:port");
    }
    boolean secure = url.group("secure") != null;
    int defaultPort = secure ? 443 : 80;
    int port = url.group("port") == null ? defaultPort : Integer.parseInt(url.group("port"));
    if (port < 1 || port > 65_535) {
      throw definition.refuse(KEY, "has a port outside 1 to 65535");
    }
    String host = url.group("name") == null ? url.group("ipv6") : url.group("name");
    String path = url.group("path") == null ? "" : url.group("path").replaceFirst("/+$", "");
    return new Endpoint(secure, host.toLowerCase(Locale.ROOT), port, path);
  }

  @Override
  public String toString() {
    String name = host.contains(":") ? "[" + host + "]" : host;
    return (secure ? "https://" : "http://") + name + ":" + port + path;
  }
}
