package dev.tributary.api;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.RoutingContext;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/** One request's spans. They hold no SQL and no error text, which may carry the caller's values. */
final class Trace {
  private static final TextMapGetter<MultiMap> HEADERS =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(MultiMap headers) {
          return headers.names();
        }

        @Override
        public @Nullable String get(@Nullable MultiMap headers, String name) {
          return headers == null ? null : headers.get(name);
        }
      };

  private final Tracer tracer;
  private final Span request;

  Trace(OpenTelemetry telemetry, RoutingContext http, String pipeline) {
    Context caller =
        telemetry
            .getPropagators()
            .getTextMapPropagator()
            .extract(Context.root(), http.request().headers(), HEADERS);
    String method = http.request().method().name();
    tracer = telemetry.getTracer("dev.tributary");
    request =
        tracer
            .spanBuilder(method + " " + pipeline)
            .setParent(caller)
            .setSpanKind(SpanKind.SERVER)
            .setAttribute("http.request.method", method)
            .setAttribute("tributary.pipeline", pipeline)
            .setAttribute("tributary.request_id", FrontDoor.requestId(http))
            .startSpan();
    MDC.put("trace_id", request.getSpanContext().getTraceId());
  }

  Span sourceQuery(String source) {
    return tracer
        .spanBuilder("query " + source)
        .setParent(Context.root().with(request))
        .setSpanKind(SpanKind.CLIENT)
        .setAttribute("tributary.source", source)
        .startSpan();
  }

  static void end(Span sourceQuery, long rows, long bytes, boolean failed) {
    sourceQuery.setAttribute("tributary.rows", rows).setAttribute("tributary.bytes", bytes);
    if (failed) {
      sourceQuery.setStatus(StatusCode.ERROR);
    }
    sourceQuery.end();
  }

  void end(@Nullable ApiError error) {
    request.setAttribute("http.response.status_code", error == null ? 200 : error.status());
    if (error != null) {
      request.setAttribute("error.type", error.type());
      if (error.status() >= 500) {
        request.setStatus(StatusCode.ERROR);
      }
    }
    request.end();
  }
}
