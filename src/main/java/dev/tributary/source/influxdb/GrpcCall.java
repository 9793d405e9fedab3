package dev.tributary.source.influxdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.source.Transport;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpVersion;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.concurrent.Flow;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call's stream. Its state, but for {@code cancelled}, is touched only on its context. */
final class GrpcCall implements Flow.Subscription {
  private static final long HTTP2_CANCEL = 8;
  private static final String STATUS = "grpc-status";

  private final Context context;
  private final long patienceMillis;
  private final Flow.Subscriber<? super Buffer> subscriber;
  private @Nullable HttpClientRequest request;
  private @Nullable HttpClientResponse response;
  private long earlyDemand;
  private boolean ended;
  private volatile boolean cancelled;

  GrpcCall(Context context, Duration patience, Flow.Subscriber<? super Buffer> subscriber) {
    this.context = context;
    this.patienceMillis = Math.max(1, patience.toMillis());
    this.subscriber = subscriber;
  }

  /** Finds a connection, and has the sender use it. */
  interface Opener {
    Future<HttpClientResponse> send(Function<HttpClientRequest, Future<HttpClientResponse>> sender);
  }

  void start(Opener opener, Buffer body) {
    subscriber.onSubscribe(this);
    Transport.onContext(
        context,
        () ->
            opener
                .send(opened -> send(opened, body))
                .onSuccess(this::receive)
                .onFailure(this::broke));
  }

  @Override
  public void request(long count) {
    Transport.onContext(
        context,
        () -> {
          if (response == null) {
            earlyDemand = earlyDemand + count < 0 ? Long.MAX_VALUE : earlyDemand + count;
          } else if (!ended) {
            response.fetch(count);
          }
        });
  }

  @Override
  public void cancel() {
    cancelled = true;
    Transport.onContext(context, this::abandon);
  }

  private Future<HttpClientResponse> send(HttpClientRequest opened, Buffer body) {
    request = opened;
    if (ended) {
      opened.reset(HTTP2_CANCEL);
    } else if (opened.version() != HttpVersion.HTTP_2) {
      fail(new GrpcStatus(Code.UNIMPLEMENTED, "the server does not speak HTTP/2", null));
    }
    if (ended) {
      return opened.response();
    }
    long watch = context.owner().setTimer(patienceMillis, _ -> closeIfDead(opened.connection()));
    return opened
        .send(body)
        .map(
            answer -> {
              context.owner().cancelTimer(watch);
              return answer;
            });
  }

  /** A connection that a network dropped in silence would otherwise stay in the pool. */
  private void closeIfDead(HttpConnection connection) {
    long deadline = context.owner().setTimer(patienceMillis, _ -> connection.close());
    connection
        .ping(Buffer.buffer(new byte[8]))
        .onSuccess(_ -> context.owner().cancelTimer(deadline));
  }

  private void receive(HttpClientResponse answer) {
    answer.exceptionHandler(this::broke);
    String type = answer.getHeader("content-type");
    if (answer.headers().contains(STATUS)) {
      finish(answer.headers());
    } else if (answer.statusCode() != 200 || type == null || !type.startsWith("application/grpc")) {
      int http = answer.statusCode();
      fail(
          new GrpcStatus(
              Transport.isPassing(http) ? Code.UNAVAILABLE : Code.UNKNOWN,
              "the answer is HTTP " + http + ", not Flight",
              null));
    } else if (!ended) {
      response = answer;
      answer.pause().handler(this::deliver).endHandler(_ -> finish(answer.trailers()));
      if (earlyDemand > 0) {
        answer.fetch(earlyDemand);
      }
    }
  }

  private void deliver(Buffer chunk) {
    if (!ended) {
      subscriber.onNext(chunk);
    }
  }

  private void finish(MultiMap trailers) {
    String status = trailers.get(STATUS);
    request = null;
    if (status == null || !status.matches("[0-9]{1,2}")) {
      fail(new GrpcStatus(Code.DATA_LOSS, "the answer ended without a status", null));
    } else if (!status.equals("0")) {
      Code code = Status.fromCodeValue(Integer.parseInt(status)).getCode();
      fail(new GrpcStatus(code, decode(trailers.get("grpc-message"), code), null));
    } else if (!ended) {
      ended = true;
      subscriber.onComplete();
    }
  }

  private static String decode(@Nullable String message, Code code) {
    try {
      return message == null ? code.name() : URLDecoder.decode(message.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      return String.valueOf(message);
    }
  }

  private void broke(Throwable cause) {
    String reason = Transport.reason(cause);
    fail(
        response == null
            ? new GrpcStatus(Code.UNAVAILABLE, reason, cause)
            : new GrpcStatus(Code.DATA_LOSS, "the answer broke off: " + reason, cause));
  }

  private void fail(GrpcStatus status) {
    if (!ended) {
      abandon();
      // A caller's timeout often ends with the connection's, and Mutiny logs a late failure.
      if (!cancelled) {
        subscriber.onError(status);
      }
    }
  }

  private void abandon() {
    if (!ended) {
      ended = true;
      if (request != null) {
        request.reset(HTTP2_CANCEL);
      }
    }
  }
}
