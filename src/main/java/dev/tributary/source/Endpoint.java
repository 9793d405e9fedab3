package dev.tributary.source;

import dev.tributary.config.SourceDefinition;
import java.util.List;

/**
 * A source's HTTP or HTTPS address. It holds no credentials, so it may be shown.
 *
 * @param host without the brackets of an IPv6 address
 * @param path empty, or a prefix that starts with a slash and does not end with one
 */
public record Endpoint(boolean secure, String host, int port, String path) {
  /** Checks a definition's {@code connection_string}. A refusal never repeats it. */
  public static Endpoint of(SourceDefinition definition) {
    ServerUrl url = ServerUrl.of(definition, List.of("http", "https"), List.of());
    boolean secure = url.scheme().equals("https");
    ServerUrl.Address address = url.onlyAddress(definition, secure ? 443 : 80);
    return new Endpoint(secure, address.host(), address.port(), url.path());
  }

  @Override
  public String toString() {
    return (secure ? "https://" : "http://") + new ServerUrl.Address(host, port) + path;
  }
}
