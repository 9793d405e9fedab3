package dev.tributary.api;

import io.netty.util.NetUtil;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Set;

/** Keeps a web page from using its visitor's place on the machine or in the network. */
final class BrowserGuard {
  /** Pages that run nothing until someone acts on them, so other sites may link to them. */
  private static final Set<String> PAGES = Set.of("/", "/q/swagger-ui", "/q/swagger-ui/");

  private final ApiOptions options;

  BrowserGuard(ApiOptions options) {
    this.options = options;
  }

  void check(HttpServerRequest request) {
    if ((options.loopback() || !options.allowedHosts().isEmpty()) && !hasOwnName(request)) {
      throw forbidden(
          "This listener answers only to localhost, its addresses and the names in"
              + " tributary.http.allowed-hosts");
    }
    if (!isFromOwnPage(request) && !followsLink(request)) {
      throw forbidden(
          "A page of another site may not call this service; see tributary.http.allowed-origins");
    }
  }

  /** A web page whose name has been pointed at this machine still sends that name. */
  private boolean hasOwnName(HttpServerRequest request) {
    HostAndPort authority = request.authority();
    if (authority == null) {
      return !request.headers().contains(HttpHeaders.HOST);
    }
    String host = authority.host().toLowerCase(Locale.ROOT);
    if (host.equals("localhost") || options.allowedHosts().contains(host)) {
      return true;
    }
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal != null && (literal.isLoopbackAddress() || !options.loopback());
  }

  /** Programs send neither header, and a page can neither set nor drop them. */
  private boolean isFromOwnPage(HttpServerRequest request) {
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    if (origin != null && options.allowedOrigins().contains(origin)) {
      return true;
    }
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return site.equals("same-origin") || site.equals("none");
    }
    // Browsers send that header only to HTTPS and to loopback.
    HostAndPort own = request.authority();
    return origin == null
        || (own != null && origin.replaceFirst("^https?://", "").equalsIgnoreCase(text(own)));
  }

  private static String text(HostAndPort authority) {
    return authority.port() < 0 ? authority.host() : authority.host() + ":" + authority.port();
  }

  private static boolean followsLink(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET)
        && "document".equals(request.getHeader("Sec-Fetch-Dest"))
        && PAGES.contains(String.valueOf(request.path()));
  }

  private static ApiError forbidden(String message) {
    return new ApiError(403, "forbidden", message);
  }
}
