package dev.tributary.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.config.SourceDefinition;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A source's {@code connection_string}: {@code scheme://host:port,host:port/path?name=value}. It
 * holds no credentials, so it may be shown.
 *
 * @param scheme in lower case
 * @param addresses at least one; a port that was left out is 0
 * @param path empty, or starts with a slash and does not end with one; still percent-encoded
 */
public record ServerUrl(
    String scheme, List<Address> addresses, String path, Map<String, String> parameters) {
  private static final String KEY = "connection_string";

  // java.net.URI refuses the underscores that container host names often have.
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?<hosts>[^/?]+)(?<path>/(?:[a-z0-9_.~$/-]|%[0-9a-f]{2})*+)?(?:\\?(?<query>.*))?");
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i)(?:(?<name>[a-z0-9_.-]+)|\\[(?<ipv6>[0-9a-f:.]+)])(?::(?<port>[0-9]{1,5}))?");

  /**
   * A host and a port.
   *
   * @param host in lower case, and without the brackets of an IPv6 address
   */
  public record Address(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  /**
   * Checks a definition's {@code connection_string}. A refusal never repeats it.
   *
   * @param known the parameters that its query string may have
   */
  public static ServerUrl of(
      SourceDefinition definition, List<String> schemes, List<String> known) {
    String given = definition.connectionString();
    if (given == null || given.isBlank()) {
      throw definition.refuse(KEY, "is required");
    }
    String[] parts = given.strip().split("://", 2);
    String scheme = parts[0].toLowerCase(Locale.ROOT);
    if (parts.length < 2 || !schemes.contains(scheme)) {
      throw definition.refuse(KEY, "must start with " + String.join(":// or ", schemes) + "://");
    }
    if (parts[1].contains("@")) {
      throw definition.refuse(KEY, "must not hold credentials; give them in options");
    }
    if (parts[1].contains("?") && known.isEmpty()) {
      throw definition.refuse(KEY, "must not have a query string; use options");
    }
    String malformed = "is not a URL of the form " + schemes.getFirst() + "://host:port";
    Matcher url = URL.matcher(parts[1]);
    if (!url.matches()) {
      throw definition.refuse(KEY, malformed);
    }
    List<Address> addresses = new ArrayList<>();
    for (String text : url.group("hosts").split(",", -1)) {
      Matcher address = ADDRESS.matcher(text);
      if (!address.matches()) {
        throw definition.refuse(KEY, malformed);
      }
      int port = address.group("port") == null ? 0 : Integer.parseInt(address.group("port"));
      if (address.group("port") != null && (port < 1 || port > 65_535)) {
        throw definition.refuse(KEY, "has a port outside 1 to 65535");
      }
      String host = address.group(address.group("name") == null ? "ipv6" : "name");
      addresses.add(new Address(host.toLowerCase(Locale.ROOT), port));
    }
    Map<String, String> parameters = new HashMap<>();
    for (String pair : url.group("query") == null ? new String[0] : url.group("query").split("&")) {
      String[] sides = pair.split("=", 2);
      if (sides.length < 2
          || !known.contains(sides[0])
          || parameters.put(sides[0], sides[1]) != null) {
        throw definition.refuse(
            KEY, "may have only these parameters, each once: " + String.join(", ", known));
      }
    }
    String path = url.group("path") == null ? "" : url.group("path").replaceFirst("/+$", "");
    return new ServerUrl(scheme, List.copyOf(addresses), path, Map.copyOf(parameters));
  }

  /** The addresses, with this port where none was given. */
  public List<Address> addresses(int defaultPort) {
    return addresses.stream()
        .map(address -> address.port == 0 ? new Address(address.host, defaultPort) : address)
        .toList();
  }

  /** The address of a source that takes only one. */
  public Address onlyAddress(SourceDefinition definition, int defaultPort) {
    if (addresses.size() > 1) {
      throw definition.refuse(KEY, "must name one host");
    }
    return addresses(defaultPort).getFirst();
  }

  /** The path as a name: decoded, and without its slash. Empty if there is none. */
  public String database() {
    return path.isEmpty() ? "" : URLDecoder.decode(path.substring(1), UTF_8);
  }
}
