package dev.tributary.api;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.quarkus.vertx.http.runtime.security.SecurityHandlerPriorities;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jboss.logging.MDC;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** What holds for every route: a request id, a known caller, and errors in the envelope. */
@Singleton
final class FrontDoor {
  private static final String REQUEST_ID = "X-Request-Id";
  private static final Pattern SANE_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

  private final BrowserGuard browsers;
  private final Authenticator authenticator;
  private final FrameworkRoutes frameworkRoutes;
  private final Counter unauthorized;
  private final Counter forbidden;

  FrontDoor(
      ApiOptions options,
      Authenticator authenticator,
      FrameworkRoutes frameworkRoutes,
      MeterRegistry meters) {
    this.browsers = new BrowserGuard(options);
    this.authenticator = authenticator;
    this.frameworkRoutes = frameworkRoutes;
    this.unauthorized = refusals(meters, "401");
    this.forbidden = refusals(meters, "403");
  }

  private static Counter refusals(MeterRegistry meters, String status) {
    return Counter.builder("tributary.access.refusals")
        .description("Requests refused for their credential, rights, host or origin")
        .tag("status", status)
        .register(meters);
  }

  static String requestId(RoutingContext http) {
    return Objects.requireNonNullElse(http.get(REQUEST_ID), "none");
  }

  void register(@Observes Filters filters) {
    filters.register(this::admit, Integer.MAX_VALUE - 1);
    // After CORS, so that an allowed page can read why its token is refused.
    filters.register(this::identify, SecurityHandlerPriorities.CORS - 1);
  }

  private void admit(RoutingContext http) {
    String offered = http.request().getHeader(REQUEST_ID);
    String id = offered != null && SANE_ID.matcher(offered).matches() ? offered : newId();
    http.put(REQUEST_ID, id);
    http.response().putHeader(REQUEST_ID, id);
    MDC.put("request_id", id);
    http.addHeadersEndHandler(_ -> finishHeaders(http));
    try {
      checkTarget(http.request().uri());
      browsers.check(http.request());
    } catch (ApiError refusal) {
      refusal.send(http);
      return;
    }
    ignoreAccept(http);
    http.next();
  }

  /**
   * In place of Quarkus's check, which answers without an envelope and refuses the braces that
   * browsers leave in a query string.
   */
  private static void checkTarget(String target) {
    int query = target.indexOf('?');
    try {
      var _ = new URI(query < 0 ? target : target.substring(0, query));
    } catch (URISyntaxException e) {
      throw new ApiError(400, ApiError.INVALID_REQUEST, "The path is not percent-encoded");
    }
    if (query >= 0 && target.indexOf('%', query) >= 0) {
      var _ = QueryString.of(target);
    }
  }

  private void identify(RoutingContext http) {
    authenticator
        .identify(http.request().headers())
        .invoke(
            caller -> {
              caller.attachTo(http);
              frameworkRoutes.guard(http, caller);
            })
        .subscribe()
        .with(_ -> {}, failure -> ApiError.of(failure, http).send(http));
  }

  private void finishHeaders(RoutingContext http) {
    MultiMap headers = http.response().headers();
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cross-Origin-Resource-Policy", "same-origin");
    // A shared cache knows that Authorization makes a response personal, but not X-API-Key.
    if (Caller.of(http).name() != null && !headers.contains(HttpHeaders.CACHE_CONTROL)) {
      headers.set(HttpHeaders.CACHE_CONTROL, "private, no-store");
    }
    switch (http.response().getStatusCode()) {
      case 401 -> {
        headers.set("WWW-Authenticate", "Bearer");
        unauthorized.increment();
      }
      case 403 -> forbidden.increment();
      case 429, 503 -> headers.set(HttpHeaders.RETRY_AFTER, "1");
      default -> {}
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
            : ApiError.of(failure, http);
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
