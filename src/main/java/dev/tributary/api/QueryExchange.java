package dev.tributary.api;

import dev.tributary.api.ResultCache.Answer;
import dev.tributary.pipeline.Queries;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One HTTP request that runs a query: from its body to the last byte of its response. */
final class QueryExchange {
  /** What a request asks for, and in which form. */
  record Request(Order order, Representation form) {}

  static final String CACHE_STATUS = "X-Cache";

  private static final String SESSION_HEADER = "X-Skardi-Session-Id";
  private static final Pattern SESSION_ID = Pattern.compile("[!-~&&[^,]]{1,200}");

  private final RoutingContext http;
  private final Context context;
  private final Calls calls;
  private final CachedCalls cache;
  private final Observation observation;
  private boolean over;

  QueryExchange(RoutingContext http, Calls calls, CachedCalls cache, Observation observation) {
    this.http = http;
    this.context = http.vertx().getOrCreateContext();
    this.calls = calls;
    this.cache = cache;
    this.observation = observation;
  }

  /** Writes the whole response, an error too. Quarkus cancels the result if the caller leaves. */
  Uni<Void> serve(Uni<Request> request) {
    Uni<Void> work = request.chain(this::answer);
    return Uni.createFrom()
        .emitter(
            served -> {
              Cancellable running =
                  work.subscribe().with(_ -> end(null, served), failure -> end(failure, served));
              served.onTermination(
                  () -> {
                    // HTTP/2 closes every stream, so after the last write that write decides.
                    if (!over && !http.response().ended()) {
                      running.cancel();
                      end(ApiError.callerLeft(), served);
                    }
                  });
            });
  }

  private Uni<Void> answer(Request request) {
    Queries.Caller ids = new Queries.Caller(FrontDoor.requestId(http), sessionId());
    Calls.Run run = new Calls.Run(request.order(), ids, observation, context);
    Uni<Answer> cached = cache.answer(run, request.form());
    if (cached == null) {
      return stream(run, request);
    }
    return cached.chain(
        answer -> {
          observation.cached(answer.status());
          http.response().putHeader(CACHE_STATUS, answer.status().name());
          return answer.result() == null
              ? stream(run, request)
              : send(answer.result(), answer.age(), request);
        });
  }

  private Uni<Void> stream(Calls.Run run, Request request) {
    HttpServerResponse response = http.response();
    boolean trailer = request.form().trailers() && request.order().maxRows().isPresent();
    return calls.run(
        run,
        request.form(),
        chunks ->
            ResponseWriter.write(
                chunks,
                response,
                context,
                first -> {
                  describe(request, first);
                  response.putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
                  boolean chunked = first.bodyBytes().isEmpty() && !first.isLast();
                  response.setChunked(chunked);
                  first
                      .bodyBytes()
                      .ifPresent(
                          size ->
                              response.putHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(size)));
                  if (trailer && chunked) {
                    response.putHeader(ResponseWriter.TRAILER, ResponseWriter.TRUNCATED);
                  }
                }),
        response::headWritten);
  }

  private Uni<Void> send(CachedResult result, Duration age, Request request) {
    HttpServerResponse response = http.response();
    MultiMap headers = response.headers();
    // Only this process knows of reloads and rights, so every use of a copy is checked with it.
    headers.set(HttpHeaders.CACHE_CONTROL, "private, no-cache");
    headers.set(HttpHeaders.ETAG, result.etag());
    headers.set("Age", Long.toString(age.toSeconds()));
    List<String> known = http.request().headers().getAll(HttpHeaders.IF_NONE_MATCH);
    if (!known.isEmpty() && result.matches(known)) {
      headers.add(HttpHeaders.VARY, Representation.VARY);
      var _ = response.setStatusCode(304).end();
      return Uni.createFrom().voidItem();
    }
    boolean gzip = request.form().gzip();
    int length = result.length(gzip);
    headers.set(HttpHeaders.CONTENT_LENGTH, Integer.toString(length));
    Uni<Void> written =
        ResponseWriter.write(
            result.chunks(gzip), response, context, first -> describe(request, first));
    if (length <= CachedResult.PIECE_BYTES) {
      return written;
    }
    // A reader who stalls would keep the result in memory after the cache has dropped it.
    return ResponseWriter.within(calls.timeLimit(request.order()), http, written);
  }

  private void describe(Request request, Chunk first) {
    String name = request.order().label();
    request
        .form()
        .describe(
            http.response().headers(),
            name.equals(Metrics.AD_HOC) ? "query" : name,
            first.isCompressed(),
            first.truncated());
  }

  private @Nullable String sessionId() {
    List<String> values = http.request().headers().getAll(SESSION_HEADER);
    if (values.isEmpty()) {
      return null;
    }
    if (values.size() > 1 || !SESSION_ID.matcher(values.getFirst()).matches()) {
      throw new ApiError(
          400,
          ApiError.INVALID_PARAMETER,
          SESSION_HEADER + " must be sent once, as 1 to 200 visible ASCII characters but no comma",
          Map.of("header", SESSION_HEADER));
    }
    return values.getFirst();
  }

  private void end(@Nullable Throwable failure, UniEmitter<? super Void> served) {
    if (over) {
      return;
    }
    over = true;
    ApiError error = failure == null ? null : ApiError.of(failure, http);
    observation.ended(error);
    if (error == null) {
      served.complete(null);
    } else if (http.response().headWritten() || http.response().closed()) {
      // Completing would have Quarkus end the response properly.
      ResponseWriter.abort(http.request());
    } else {
      error.send(http);
      served.complete(null);
    }
  }
}
