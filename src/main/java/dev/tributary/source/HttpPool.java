package dev.tributary.source;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.StreamResetException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Keep-alive connections to one server. The server or a firewall may have dropped any number of the
 * idle ones, so a request that fails at once on a connection older than itself is sent again.
 */
public final class HttpPool implements AutoCloseable {
  /** The pool may hand out a connection just as it closes. Nothing has been sent by then. */
  private static final int CLOSED_LEASES = 16;

  private final HttpClient client;
  private final long retryNanos;
  private final Map<HttpConnection, Long> openedAt =
      Collections.synchronizedMap(new WeakHashMap<>());

  public HttpPool(SourceServices services, HttpClientOptions options, PoolOptions size) {
    this(services, options, size, _ -> {});
  }

  /** {@code setUp} sees each new connection. */
  public HttpPool(
      SourceServices services,
      HttpClientOptions options,
      PoolOptions size,
      Handler<HttpConnection> setUp) {
    long millis = Math.min(services.connectTimeout().toMillis(), Integer.MAX_VALUE);
    // A failure that takes longer than connecting may is the query's, not the connection's.
    retryNanos = TimeUnit.MILLISECONDS.toNanos(millis);
    client =
        services
            .vertx()
            .httpClientBuilder()
            .with(options.setConnectTimeout((int) millis).setTcpKeepAlive(true))
            .with(size)
            .withConnectHandler(
                connection -> {
                  openedAt.put(connection, System.nanoTime());
                  // Its requests report the failure, which Vert.x would log without a name.
                  setUp.handle(connection.exceptionHandler(_ -> {}));
                })
            .build();
  }

  /** The head of the response. {@code sender} is called for each attempt, and may throw. */
  public Future<HttpClientResponse> send(
      RequestOptions options, Function<HttpClientRequest, Future<HttpClientResponse>> sender) {
    return attempt(options, sender, System.nanoTime());
  }

  @Override
  public void close() {
    client.close();
  }

  private Future<HttpClientResponse> attempt(
      RequestOptions options,
      Function<HttpClientRequest, Future<HttpClientResponse>> sender,
      long startedAt) {
    return open(options, CLOSED_LEASES)
        .compose(
            request -> {
              HttpConnection connection = request.connection();
              boolean mayBeStale = openedAt.getOrDefault(connection, startedAt) - startedAt < 0;
              // Failures are taken from the response; without a handler Vert.x would log them too.
              return sender
                  .apply(request.exceptionHandler(_ -> {}))
                  .recover(
                      failure -> {
                        if (!mayBeStale
                            || failure instanceof StreamResetException
                            || System.nanoTime() - startedAt > retryNanos) {
                          return Future.failedFuture(failure);
                        }
                        openedAt.remove(connection);
                        return attempt(options, sender, startedAt);
                      });
            });
  }

  private Future<HttpClientRequest> open(RequestOptions options, int retries) {
    try {
      return client
          .request(options)
          .recover(
              failure ->
                  failure instanceof HttpClosedException && retries > 0
                      ? open(options, retries - 1)
                      : Future.failedFuture(failure));
    } catch (IllegalStateException closed) {
      return Future.failedFuture(closed);
    }
  }
}
