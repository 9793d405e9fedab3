package dev.tributary.api;

import io.netty.util.NetUtil;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jboss.logging.MDC;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** What holds for every route: a request id, a check of the host, and errors in the envelope. */
@Singleton
final class FrontDoor {
  private static final String REQUEST_ID = "X-Request-Id";
  private static final Pattern SANE_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

  private final ApiOptions options;

  FrontDoor(ApiOptions options) {
    this.options = options;
  }

  static String requestId(RoutingContext http) {
    return Objects.requireNonNullElse(http.get(REQUEST_ID), "none");
  }

  void register(@Observes Filters filters) {
    filters.register(this::admit, Integer.MAX_VALUE - 1);
  }

  private void admit(RoutingContext http) {
    String offered = http.request().getHeader(REQUEST_ID);
    String id = offered != null && SANE_ID.matcher(offered).matches() ? offered : newId();
    http.put(REQUEST_ID, id);
    http.response().putHeader(REQUEST_ID, id);
    MDC.put("request_id", id);
    if (options.loopback() && !isOwn(http.request())) {
      String message =
          "A loopback listener answers only to localhost, loopback addresses and the names in"
              + " tributary.http.allowed-hosts";
      new ApiError(403, "forbidden", message).send(http);
    } else {
      Caller.anonymous(Rights.ALL).attachTo(http);
      ignoreAccept(http);
      http.next();
    }
  }

  /**
   * Quarkus would label JSON as whatever type is asked for, HTML included, and fail on a malformed
   * one. Only its own routes, and those that write their own response, have a choice to make.
   */
  private static void ignoreAccept(RoutingContext http) {
    HttpServerRequest request = http.request();
    String path = Objects.requireNonNullElse(request.path(), "");
    if (!request.method().equals(HttpMethod.POST)
        && !path.startsWith("/q/")
        && !path.endsWith("/execute")) {
      request.headers().remove(HttpHeaders.ACCEPT);
    }
  }

  /** A web page whose name has been pointed at 127.0.0.1 still sends that name. */
  private boolean isOwn(HttpServerRequest request) {
    HostAndPort authority = request.authority();
    if (authority == null) {
      return !request.headers().contains(HttpHeaders.HOST);
    }
    String host = authority.host().toLowerCase(Locale.ROOT);
    if (host.equals("localhost") || options.allowedHosts().contains(host)) {
      return true;
    }
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal != null && literal.isLoopbackAddress();
  }

  private static String newId() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    HexFormat hex = HexFormat.of();
    return hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextLong());
  }

  @ServerExceptionMapper
  Response failed(Throwable failure, RoutingContext http) {
    ApiError error =
        failure instanceof WebApplicationException routing
            ? unrouted(routing.getResponse().getStatusInfo())
            : ApiError.of(failure, requestId(http));
    return Response.status(error.status())
        .type("application/json")
        .entity(error.envelope(http).encode())
        .build();
  }

  private static ApiError unrouted(Response.StatusType status) {
    String type = status.getStatusCode() == 404 ? "not_found" : ApiError.INVALID_REQUEST;
    return new ApiError(status.getStatusCode(), type, status.getReasonPhrase());
  }
}
