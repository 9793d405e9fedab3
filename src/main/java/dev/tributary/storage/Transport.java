package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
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

  /** S3 closes a connection that has been idle for a little longer. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private final HttpClient client;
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
    client = vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(CONNECTIONS));
  }

  Answer send(String method, String url, Map<String, String> headers, byte[] body)
      throws IOException {
    return send(method, url, headers, body, Integer.MAX_VALUE);
  }

  /** Gives up after this many seconds. */
  @SuppressWarnings("deprecation") // No other way wraps an array without copying it.
  Answer send(String method, String url, Map<String, String> headers, byte[] body, int seconds)
      throws IOException {
    RequestOptions request = new RequestOptions().setMethod(HttpMethod.valueOf(method));
    Future<Answer> answer;
    try {
      headers.forEach(request.setAbsoluteURI(url)::putHeader);
      Buffer content = Buffer.buffer(Unpooled.wrappedBuffer(body));
      answer =
          client
              .request(request)
              .compose(
                  open -> open.exceptionHandler(_ -> {}).send(content).compose(Transport::read));
    } catch (RuntimeException e) {
      // Its message may quote a header.
      throw new IOException("a URL, key or token holds characters that HTTP does not allow");
    }
    return await(answer.toCompletionStage().toCompletableFuture(), url, seconds);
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
    for (int waited = 1; ; waited++) {
      try {
        return Uninterruptibles.getUninterruptibly(answer, 1, SECONDS);
      } catch (TimeoutException e) {
        if (waited >= (hurried ? Math.min(seconds, HURRIED_SECONDS) : seconds)) {
          throw new IOException(server(url) + " did not answer in " + waited + " s", e);
        }
      } catch (ExecutionException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        throw new IOException("no answer from " + server(url) + ": " + cause.getMessage(), cause);
      }
    }
  }

  private static String server(String url) {
    return url.replaceFirst("^\\w+://(?:[^/]*@)?([^/?]*).*", "$1");
  }

  void hurry() {
    hurried = true;
  }

  boolean isHurried() {
    return hurried;
  }

  @Override
  public void close() {
    client.close();
  }
}
