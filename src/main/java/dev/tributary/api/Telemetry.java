package dev.tributary.api;

import io.opentelemetry.api.OpenTelemetry;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts each request's {@link Observation}. */
@Singleton
final class Telemetry {
  private final Metrics metrics;
  private final Duration slowQuery;
  private final @Nullable OpenTelemetry tracing;

  Telemetry(Metrics metrics, ApiOptions options, Instance<OpenTelemetry> openTelemetry) {
    this.metrics = metrics;
    this.slowQuery = options.slowQuery();
    this.tracing = options.tracing() ? openTelemetry.get() : null;
  }

  Observation observe(RoutingContext http, String pipeline) {
    Trace trace = tracing == null ? null : new Trace(tracing, http, pipeline);
    return new Observation(metrics, trace, slowQuery, FrontDoor.requestId(http), pipeline);
  }
}
