package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Blocking HTTP on Vert.x, which the native image has anyway, and which gives up on a stalled write
 * as it does on a stalled read. It follows no redirect.
 */
final class Transport implements AutoCloseable {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int IDLE_SECONDS = 60;
  private static final int HURRIED_SECONDS = 3;
  private static final int CONNECTIONS = 32;
  private static final int GLANCE_MILLIS = 50;

  /** S3 closes a connection that has been idle for a little longer. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private final HttpClient client;
  private final Map<HttpConnection, Long> openedAt =
      Collections.synchronizedMap(new WeakHashMap<>());
  private volatile boolean hurried;

  record Answer(int status, MultiMap headers, Buffer body) {
    String text() {
      return body.toString(UTF_8);
    }
  }

  Transport(Vertx vertx, @Nullable String caFile) {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout(CONNECT_MILLIS)
            .setIdleTimeout(IDLE_SECONDS)
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS);
    if (caFile != null) {
      options.setTrustOptions(new PemTrustOptions().addCertPath(caFile));
    }
    client =
        vertx
            .httpClientBuilder()
            .with(options)
            .with(new PoolOptions().setHttp1MaxSize(CONNECTIONS))
            .withConnectHandler(connection -> openedAt.put(connection, System.nanoTime()))
            .build();
  }

  Answer send(String method, String url, Map<String, String> headers, byte[] body)
      throws IOException {
    return send(method, url, headers, body, Integer.MAX_VALUE);
  }

  /** Gives up after this many seconds. */
  @SuppressWarnings("deprecation") // No other way wraps an array without copying it.
  Answer send(String method, String url, Map<String, String> headers, byte[] body, int seconds)
      throws IOException {
    for (int stale = 0; ; stale++) {
      RequestOptions request = new RequestOptions().setMethod(HttpMethod.valueOf(method));
      Exchange exchange = new Exchange();
      Future<Answer> answer;
      try {
        headers.forEach(request.setAbsoluteURI(url)::putHeader);
        Buffer content = Buffer.buffer(Unpooled.wrappedBuffer(body));
        answer = client.request(request).compose(open -> exchange.run(open, content));
      } catch (RuntimeException e) {
        // Its message may quote a header.
        throw new IOException("a URL, key or token holds characters that HTTP does not allow");
      }
      try {
        return await(answer.toCompletionStage().toCompletableFuture(), url, seconds);
      } catch (IOException e) {
        // All of a pool's connections may have gone stale at once, which says nothing of the
        // server.
        boolean again =
            (answer.failed() && exchange.mayBeStale && method.equals("GET"))
                || (answer.cause() instanceof HttpClosedException && !exchange.opened);
        exchange.abandon();
        if (!again || stale == CONNECTIONS) {
          throw e;
        }
      }
    }
  }

  /** One request, which its caller may give up. */
  private final class Exchange {
    private final long startedAt = System.nanoTime();
    private volatile @Nullable HttpClientRequest request;
    private volatile boolean abandoned;

    /**
     * Whether nothing has come back on a connection that is older than the request. It need not
     * have been used: the pool keeps one that it opened for a request that then got another.
     */
    volatile boolean mayBeStale;

    /** Not if the pool handed out a connection just as it closed, so that nothing was sent. */
    volatile boolean opened;

    Future<Answer> run(HttpClientRequest open, Buffer content) {
      opened = true;
      request = open.exceptionHandler(_ -> {});
      if (abandoned) {
        open.reset();
        return Future.failedFuture("abandoned");
      }
      mayBeStale = openedAt.getOrDefault(open.connection(), startedAt) - startedAt < 0;
      return open.send(content)
          .compose(
              response -> {
                mayBeStale = false;
                return read(response).onSuccess(_ -> request = null);
              });
    }

    void abandon() {
      abandoned = true;
      HttpClientRequest open = request;
      if (open != null) {
        open.reset();
      }
    }
  }

  private static Future<Answer> read(HttpClientResponse response) {
    if (response.statusCode() >= 300 && response.request().getMethod().equals(HttpMethod.PUT)) {
      // MinIO drops a connection on which it has refused a body, and does not say so.
      response.request().connection().shutdown();
    }
    return response.body().map(body -> new Answer(response.statusCode(), response.headers(), body));
  }

  private Answer await(CompletableFuture<Answer> answer, String url, int seconds)
      throws IOException {
    for (int glances = 1; !Patience.isOver(); glances++) {
      try {
        return Uninterruptibles.getUninterruptibly(answer, GLANCE_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        int waited = glances / (1000 / GLANCE_MILLIS);
        if (waited >= (hurried ? Math.min(seconds, HURRIED_SECONDS) : seconds)) {
          throw new PassingException(server(url) + " did not answer in " + waited + " s", e);
        }
      } catch (ExecutionException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        throw new PassingException(
            "no answer from " + server(url) + ": " + cause.getMessage(), cause);
      }
    }
    throw new IOException("nobody waits for the answer of " + server(url));
  }

  private static String server(String url) {
    return url.replaceFirst("^\\w+://(?:[^/]*@)?([^/?]*).*", "$1");
  }

  void hurry() {
    hurried = true;
  }

  boolean mayRetry() {
    return !hurried && !Patience.isOver();
  }

  @Override
  public void close() {
    client.close();
  }
}
