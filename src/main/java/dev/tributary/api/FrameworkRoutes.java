package dev.tributary.api;

import io.smallrye.health.SmallRyeHealth;
import io.smallrye.health.SmallRyeHealthReporter;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;

/** Does for Quarkus's own routes under {@code /q/} what {@link Gate} does for ours. */
@Singleton
final class FrameworkRoutes {
  private final Instance<SmallRyeHealthReporter> health;

  FrameworkRoutes(Instance<SmallRyeHealthReporter> health) {
    this.health = health;
  }

  /** Passes the request on, answers it, or throws. A route not named here counts as metadata. */
  void guard(RoutingContext http, Caller caller) {
    // As the router sees it, without dot segments and needless escapes.
    String path = http.normalizedPath();
    if (!path.startsWith("/q/") || path.startsWith("/q/swagger-ui/")) {
      http.next();
      return;
    }
    switch (path.endsWith("/") ? path.substring(0, path.length() - 1) : path) {
      // These are ours, and so go on to the gate. The first two belong to a pipeline named q.
      case "/q/execute", "/q/explain", "/q/openapi", "/q/swagger-ui" -> {}
      case "/q/health/live", "/q/health/started" -> {}
      case "/q/metrics" -> caller.require(Right.METRICS);
      case "/q/health", "/q/health/ready" -> {
        if (!caller.may(Right.METADATA)) {
          sendStatus(health.get().getReadinessAsync(), http);
          return;
        }
      }
      default -> caller.require(Right.METADATA);
    }
    http.next();
  }

  /** A probe needs no more, and the checks' data names sources and their faults. */
  private static void sendStatus(Uni<SmallRyeHealth> report, RoutingContext http) {
    report
        .subscribe()
        .with(
            it -> {
              http.request().resume();
              http.response().setStatusCode(it.isDown() ? 503 : 200);
              http.json(JsonObject.of("status", it.isDown() ? "DOWN" : "UP"));
            },
            http::fail);
  }
}
