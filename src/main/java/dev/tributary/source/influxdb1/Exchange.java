package dev.tributary.source.influxdb1;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Endpoint;
import dev.tributary.source.HttpPool;
import dev.tributary.source.Transport;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import org.jspecify.annotations.Nullable;

/**
 * One request and the bytes of its answer, which are read only a little ahead of the demand.
 * Leaving early closes the connection, on which the server stops the query. Its state belongs to
 * one Vert.x context.
 */
final class Exchange {
  private static final int CHUNKS_AHEAD = 8;
  private static final int MAX_ERROR_BYTES = 4 << 10;

  private final Context context;
  private final Endpoint endpoint;
  private @Nullable HttpClientRequest request;
  private @Nullable HttpClientResponse response;
  private boolean ended;

  Exchange(Vertx vertx, Endpoint endpoint) {
    this.context = vertx.getOrCreateContext();
    this.endpoint = endpoint;
  }

  /** For one subscriber. {@code authorization} is empty if there is none. */
  Multi<Buffer> post(HttpPool pool, String form, String authorization) {
    return Multi.createFrom()
        .<Buffer>emitter(out -> context.runOnContext(_ -> start(pool, form, authorization, out)))
        .invoke(() -> context.runOnContext(_ -> fetch(1)))
        .onCancellation()
        .invoke(() -> context.runOnContext(_ -> leave()));
  }

  private void start(
      HttpPool pool, String form, String authorization, MultiEmitter<? super Buffer> out) {
    pool.send(
            new RequestOptions().setMethod(HttpMethod.POST).setURI(endpoint.path() + "/query"),
            next -> send(next, form, authorization))
        .onSuccess(head -> read(head, out))
        .onFailure(
            cause ->
                fail(
                    out, Code.SOURCE_UNAVAILABLE, "cannot be reached: " + Transport.reason(cause)));
  }

  private Future<HttpClientResponse> send(
      HttpClientRequest next, String form, String authorization) {
    request = next;
    if (ended) {
      next.reset();
      return next.response();
    }
    if (!authorization.isEmpty()) {
      next.putHeader("Authorization", authorization);
    }
    return next.putHeader("Content-Type", "application/x-www-form-urlencoded")
        .send(form)
        .map(HttpClientResponse::pause);
  }

  private void read(HttpClientResponse head, MultiEmitter<? super Buffer> out) {
    response = head;
    head.exceptionHandler(_ -> fail(out, Code.SOURCE_FAILED, "broke off its answer"));
    if (head.statusCode() != 200) {
      Buffer text = Buffer.buffer();
      head.handler(
          chunk ->
              text.appendBuffer(
                  chunk, 0, Math.min(chunk.length(), MAX_ERROR_BYTES - text.length())));
      head.endHandler(_ -> refused(head.statusCode(), text, out));
      head.resume();
      return;
    }
    head.handler(out::emit);
    head.endHandler(
        _ -> {
          ended = true;
          out.complete();
        });
    fetch(CHUNKS_AHEAD);
  }

  private void refused(int status, Buffer text, MultiEmitter<? super Buffer> out) {
    String reason = Answer.errorIn(text.getBytes());
    fail(
        out,
        Transport.isPassing(status) ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED,
        "answered with HTTP status "
            + status
            + (reason == null ? "" : ": " + reason)
            + (status == 401 ? "; check user_env and pass_env" : ""));
  }

  private void fetch(int chunks) {
    if (response != null && !ended) {
      response.fetch(chunks);
    }
  }

  private void leave() {
    if (request != null && !ended) {
      ended = true;
      request.reset();
    }
    ended = true;
  }

  private void fail(MultiEmitter<? super Buffer> out, Code code, String what) {
    if (!ended && !out.isCancelled()) {
      out.fail(new QueryException(code, "InfluxDB at " + endpoint + " " + what));
    }
    ended = true;
  }
}
