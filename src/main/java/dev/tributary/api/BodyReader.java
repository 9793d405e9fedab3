package dev.tributary.api;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Locale;

/** Collects a request's JSON body, within the limits on its size and its time. */
final class BodyReader {
  /** Copies of a body's text: as it arrives, as values, and in a source's SQL. */
  private static final int HEAP_PER_BYTE = 4;

  /** The objects that stand for one item of a list, until the query ends. */
  private static final int HEAP_PER_ITEM = 128;

  private BodyReader() {}

  /** The body, and what will be made of it, is charged to {@code hold}. */
  static Uni<byte[]> read(RoutingContext http, ApiOptions options, RequestMemory.Hold hold) {
    return read(http, options, hold, List.of("application/json"));
  }

  /** A web page must be unable to send any of these types to another origin without its consent. */
  static Uni<byte[]> read(
      RoutingContext http, ApiOptions options, RequestMemory.Hold hold, List<String> types) {
    if (!types.contains(mediaType(http.request()))) {
      String message = "Content-Type must be " + String.join(" or ", types);
      return Uni.createFrom().failure(new ApiError(415, ApiError.INVALID_REQUEST, message));
    }
    return Uni.createFrom().emitter(outcome -> collect(http, options, hold, outcome));
  }

  /** In lower case and without parameters; empty if there is none. */
  static String mediaType(HttpServerRequest request) {
    String header = request.getHeader(HttpHeaders.CONTENT_TYPE);
    return header == null ? "" : header.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
  }

  private static void collect(
      RoutingContext http,
      ApiOptions options,
      RequestMemory.Hold hold,
      UniEmitter<? super byte[]> outcome) {
    HttpServerRequest request = http.request();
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
          try {
            if ((long) body.length() + piece.length() > options.maxBodyBytes()) {
              throw tooLarge(options);
            }
            hold.grow(heapFor(piece));
            body.appendBuffer(piece);
          } catch (ApiError refusal) {
            outcome.fail(refusal);
          }
        });
    request.endHandler(_ -> outcome.complete(body.getBytes())).resume();
  }

  private static long heapFor(Buffer piece) {
    long items = 0;
    for (byte symbol : piece.getBytes()) {
      items += symbol == ',' || symbol == '{' || symbol == '[' ? 1 : 0;
    }
    return items * HEAP_PER_ITEM + (long) piece.length() * HEAP_PER_BYTE;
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
