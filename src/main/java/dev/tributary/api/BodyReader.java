package dev.tributary.api;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** Collects a request's JSON body, within the limits on its size and its time. */
final class BodyReader {
  private BodyReader() {}

  static Uni<byte[]> read(RoutingContext http, ApiOptions options) {
    return Uni.createFrom().emitter(outcome -> collect(http, options, outcome));
  }

  private static void collect(
      RoutingContext http, ApiOptions options, UniEmitter<? super byte[]> outcome) {
    HttpServerRequest request = http.request();
    requireJson(request.getHeader(HttpHeaders.CONTENT_TYPE));
    String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (declared != null && Long.parseLong(declared) > options.maxBodyBytes()) {
      throw tooLarge(options);
    }
    if ("100-continue".equalsIgnoreCase(request.getHeader(HttpHeaders.EXPECT))) {
      request.response().writeContinue();
    }
    long millis = options.bodyTimeout().toMillis();
    long timer = http.vertx().setTimer(millis, _ -> outcome.fail(tooSlow(millis)));
    outcome.onTermination(
        () -> {
          http.vertx().cancelTimer(timer);
          if (!request.isEnded()) {
            request.handler(null).endHandler(null);
          }
        });
    Buffer body = Buffer.buffer();
    request.handler(
        piece -> {
          if ((long) body.length() + piece.length() > options.maxBodyBytes()) {
            outcome.fail(tooLarge(options));
          } else {
            body.appendBuffer(piece);
          }
        });
    request.endHandler(_ -> outcome.complete(body.getBytes())).resume();
  }

  /** A web page cannot send this type to another origin without that origin's consent. */
  private static void requireJson(@Nullable String contentType) {
    if (contentType == null
        || !contentType.split(";", 2)[0].strip().equalsIgnoreCase("application/json")) {
      throw new ApiError(415, ApiError.INVALID_REQUEST, "Content-Type must be application/json");
    }
  }

  private static ApiError tooLarge(ApiOptions options) {
    String message = "The request body is larger than " + options.maxBodyBytes() + " bytes";
    return new ApiError(413, ApiError.INVALID_REQUEST, message);
  }

  private static ApiError tooSlow(long millis) {
    String message = "The request body did not arrive within " + millis + " ms";
    return new ApiError(408, ApiError.INVALID_REQUEST, message);
  }
}
