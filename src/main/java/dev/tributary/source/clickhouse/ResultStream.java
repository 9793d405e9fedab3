package dev.tributary.source.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Transport;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.net.URLEncoder;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a statement, as the bytes of its result. The socket is read only a little ahead of the
 * demand, and the query is killed if it is left before its end.
 */
final class ResultStream implements Http.Exchange {
  private static final int READ_AHEAD_BYTES = 256 << 10;

  /** An error's text is the end of its response, which may start with a megabyte of the result. */
  private static final int ERROR_BYTES = 32 << 10;

  private final Server server;
  private final Body body;
  private final String settings;
  private final String requestId;
  private final LongConsumer received;
  private final Context context;
  private final AtomicLong unread = new AtomicLong();

  /** The id of the query that the server may be running. */
  private final AtomicReference<@Nullable String> running = new AtomicReference<>();

  private volatile boolean left;

  // The rest belongs to the context.
  private @Nullable HttpClientRequest request;
  private @Nullable HttpClientResponse response;
  private Buffer errorText = Buffer.buffer(0);
  private boolean ended;

  ResultStream(Server server, Body body, String settings, String requestId, LongConsumer received) {
    this.server = server;
    this.body = body;
    this.settings = settings;
    this.requestId = requestId;
    this.received = received;
    this.context = server.vertx().getOrCreateContext();
  }

  /**
   * For one subscriber. It fails with a {@link QueryException} if no result started, and with the
   * transport's own exception if one broke off.
   */
  Multi<Buffer> bytes() {
    return Multi.createFrom()
        .<Buffer>emitter(
            emitter ->
                server
                    .account()
                    .headers()
                    .subscribe()
                    .with(
                        headers -> Transport.onContext(context, () -> send(headers, emitter)),
                        emitter::fail))
        .invoke(this::consumed)
        .onCancellation()
        .invoke(this::leave);
  }

  /** The failure of a result that is not whole, given its last bytes. */
  QueryException explain(String tail, @Nullable Throwable cause) {
    QueryException reported = Errors.find(tail);
    if (reported != null) {
      running.set(null);
      return reported;
    }
    kill();
    return new QueryException(
        Code.SOURCE_FAILED,
        "The result from ClickHouse at "
            + server.account().endpoint()
            + " broke off before its end",
        cause);
  }

  @Override
  public String starting(HttpClientRequest next) {
    if (left) {
      next.reset();
      throw new QueryException(Code.CANCELLED, "The query was cancelled");
    }
    request = next;
    String id = requestId + "-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    running.set(id);
    return "default_format=ArrowStream&query_id=" + URLEncoder.encode(id, UTF_8) + settings;
  }

  @Override
  public void lost() {
    kill();
  }

  private void send(MultiMap headers, MultiEmitter<? super Buffer> emitter) {
    server
        .http()
        .post(headers, body, this)
        .onSuccess(head -> read(head, emitter))
        .onFailure(failure -> fail(emitter, failure));
  }

  private void fail(MultiEmitter<? super Buffer> emitter, Throwable failure) {
    ended = true;
    if (!left) {
      emitter.fail(Errors.unreachable(server.account().endpoint(), failure));
    }
  }

  private void read(HttpClientResponse head, MultiEmitter<? super Buffer> emitter) {
    response = head;
    boolean result = Http.succeeded(head);
    head.handler(
        chunk -> {
          received.accept(chunk.length());
          if (!result) {
            keepErrorText(chunk);
            return;
          }
          if (unread.addAndGet(chunk.length()) > READ_AHEAD_BYTES && !ended) {
            head.pause();
          }
          emitter.emit(chunk);
        });
    head.endHandler(
        _ -> {
          running.set(null);
          end(head, emitter, null);
        });
    head.exceptionHandler(
        failure -> {
          // What arrived before the connection closed may hold the server's error.
          ended = true;
          head.resume();
          context.runOnContext(_ -> end(head, emitter, failure));
        });
    head.resume();
  }

  private void end(
      HttpClientResponse head, MultiEmitter<? super Buffer> emitter, @Nullable Throwable failure) {
    ended = true;
    if (left || emitter.isCancelled()) {
      return;
    }
    if (!Http.succeeded(head)) {
      emitter.fail(Errors.of(server.account().endpoint(), head.statusCode(), errorText.toString()));
    } else if (failure == null) {
      emitter.complete();
    } else {
      emitter.fail(failure);
    }
  }

  private void keepErrorText(Buffer chunk) {
    int length = errorText.appendBuffer(chunk).length();
    if (length > ERROR_BYTES) {
      errorText = errorText.getBuffer(length - ERROR_BYTES, length);
    }
  }

  private void consumed(Buffer chunk) {
    long after = unread.addAndGet(-chunk.length());
    if (after <= READ_AHEAD_BYTES / 2 && after + chunk.length() > READ_AHEAD_BYTES / 2) {
      context.runOnContext(_ -> resume());
    }
  }

  private void resume() {
    if (response != null && !ended) {
      response.resume();
    }
  }

  private void leave() {
    left = true;
    server.control().hold();
    // Later, so that an end that has already arrived is seen first and the connection is kept.
    context.runOnContext(
        _ -> {
          if (request != null && !ended) {
            request.reset();
          }
          kill();
          server.control().release();
        });
  }

  private void kill() {
    String id = running.getAndSet(null);
    if (id != null) {
      server.control().kill(id);
    }
  }
}
