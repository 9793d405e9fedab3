package dev.tributary.api;

import io.netty.handler.codec.http2.Http2Error;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.concurrent.Flow;
import java.util.function.Consumer;

/** Writes chunks to a response, asking for each when the socket has taken the one before. */
final class ResponseWriter implements MultiSubscriber<Chunk> {
  static final String TRUNCATED = "X-Truncated";
  static final String TRAILER = "Trailer";

  private final HttpServerResponse response;
  private final Consumer<Chunk> head;
  private final Context context;
  private final UniEmitter<? super Void> outcome;
  private volatile Flow.Subscription subscription = Subscriptions.empty();
  private volatile boolean stopped;

  private ResponseWriter(
      HttpServerResponse response,
      Context context,
      Consumer<Chunk> head,
      UniEmitter<? super Void> outcome) {
    this.head = head;
    this.response = response;
    this.context = context;
    this.outcome = outcome;
  }

  /**
   * Completes when the last chunk is on its way. After a failure the response is still open. {@code
   * head} puts the headers, given the first chunk.
   */
  static Uni<Void> write(
      Multi<Chunk> body, HttpServerResponse response, Context context, Consumer<Chunk> head) {
    return Uni.createFrom()
        .emitter(
            outcome -> {
              ResponseWriter writer = new ResponseWriter(response, context, head, outcome);
              outcome.onTermination(writer::stop);
              body.subscribe().withSubscriber(writer);
            });
  }

  /** Breaks off the response if the caller has not taken it in this time. */
  static Uni<Void> within(Duration limit, RoutingContext http, Uni<Void> written) {
    long timer = http.vertx().setTimer(limit.toMillis(), _ -> abort(http.request()));
    return written.eventually(() -> http.vertx().cancelTimer(timer));
  }

  /** Breaks off a response that has begun, in a way that no client takes for its end. */
  static void abort(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2) {
      request.response().reset(Http2Error.INTERNAL_ERROR.code());
    } else {
      // The connection's own close would wait for a stalled caller to read what is queued.
      var _ = ((ConnectionBase) request.connection()).channelHandlerContext().close();
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription chunks) {
    subscription = chunks;
    chunks.request(1);
  }

  @Override
  public void onItem(Chunk chunk) {
    context.runOnContext(_ -> send(chunk));
  }

  @Override
  public void onFailure(Throwable failure) {
    context.runOnContext(_ -> outcome.fail(failure));
  }

  @Override
  public void onCompletion() {
    // The last chunk's write decides.
  }

  private void stop() {
    stopped = true;
    subscription.cancel();
  }

  private void send(Chunk chunk) {
    if (stopped) {
      chunk.release();
      return;
    }
    write(chunk)
        .onComplete(
            written -> {
              // Vert.x never releases a buffer that it is lent.
              chunk.release();
              if (written.failed()) {
                outcome.fail(ApiError.callerLeft());
              } else if (chunk.isLast()) {
                outcome.complete(null);
              } else {
                subscription.request(1);
              }
            });
  }

  @SuppressWarnings("deprecation") // The only way to send pooled memory without a copy.
  private Future<Void> write(Chunk chunk) {
    try {
      if (!response.headWritten()) {
        head.accept(chunk);
      } else if (chunk.isLast() && response.headers().contains(TRAILER)) {
        response.putTrailer(TRUNCATED, String.valueOf(chunk.truncated()));
      }
      Buffer bytes = Buffer.buffer(chunk.content());
      return chunk.isLast() ? response.end(bytes) : response.write(bytes);
    } catch (IllegalStateException closed) {
      return Future.failedFuture(closed);
    }
  }
}
