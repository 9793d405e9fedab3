package dev.tributary.source.clickhouse;

import dev.tributary.source.SourceServices;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.StreamResetException;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** A pool of keep-alive connections to one server. Its callbacks run on the caller's event loop. */
final class Http {
  /** Below the shortest keep_alive_timeout of the supported versions. */
  private static final int IDLE_SECONDS = 8;

  private static final int MAX_CHUNK_BYTES = 64 << 10;

  /** With send_progress_in_http_headers, a slow query sends ten headers a second. */
  private static final int MAX_HEADER_BYTES = 4 << 20;

  private static final int MAX_RETRIES = 2;

  private final Account account;
  private final HttpClient client;
  private final Set<HttpConnection> used =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** One statement to be sent, perhaps more than once. */
  interface Exchange {
    /** Called before each attempt. Gives its URL parameters, or throws to give up. */
    String starting(HttpClientRequest request);

    /** The attempt got no response, though the server may have started the statement. */
    default void lost() {}
  }

  Http(Account account, SourceServices services, int connections) {
    this.account = account;
    HttpClientOptions options =
        account
            .tls()
            .clientOptions(account.endpoint())
            .setConnectTimeout((int) services.connectTimeout().toMillis())
            .setKeepAliveTimeout(IDLE_SECONDS)
            .setTcpKeepAlive(true)
            .setMaxChunkSize(MAX_CHUNK_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    client =
        services.vertx().createHttpClient(options, new PoolOptions().setHttp1MaxSize(connections));
  }

  /** Posts a statement. The response is paused. */
  Future<HttpClientResponse> post(MultiMap headers, Body body, Exchange exchange) {
    return attempt(headers, body, exchange, MAX_RETRIES);
  }

  /** Whether a response is a result. With progress headers, an error can have the status 200. */
  static boolean succeeded(HttpClientResponse response) {
    return response.statusCode() == 200
        && response.getHeader("X-ClickHouse-Exception-Code") == null;
  }

  void close() {
    client.close();
  }

  private Future<HttpClientResponse> attempt(
      MultiMap headers, Body body, Exchange exchange, int retries) {
    return client
        .request(new RequestOptions().setMethod(HttpMethod.POST).setHeaders(headers))
        .compose(
            request -> {
              boolean reused = !used.add(request.connection());
              request.exceptionHandler(_ -> {});
              request.setURI(
                  account.endpoint().path()
                      + "/?"
                      + exchange.starting(request)
                      + body.parameters());
              return request
                  .putHeader("Content-Type", body.contentType())
                  .send(body.bytes())
                  .map(HttpClientResponse::pause)
                  .recover(
                      failure -> {
                        exchange.lost();
                        // The server may have closed an idle connection just as we wrote to it.
                        return reused && retries > 0 && !isOurs(failure)
                            ? attempt(headers, body, exchange, retries - 1)
                            : Future.failedFuture(failure);
                      });
            });
  }

  private static boolean isOurs(Throwable failure) {
    return failure instanceof StreamResetException;
  }
}
