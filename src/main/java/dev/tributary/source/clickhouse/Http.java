package dev.tributary.source.clickhouse;

import dev.tributary.source.HttpPool;
import dev.tributary.source.SourceServices;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;

/** A pool of keep-alive connections to one server. Its callbacks run on the caller's event loop. */
final class Http {
  /** Below the shortest keep_alive_timeout of the supported versions. */
  private static final int IDLE_SECONDS = 8;

  private static final int MAX_CHUNK_BYTES = 64 << 10;

  /** With send_progress_in_http_headers, a slow query sends ten headers a second. */
  private static final int MAX_HEADER_BYTES = 4 << 20;

  private final Account account;
  private final HttpPool pool;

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
            .setKeepAliveTimeout(IDLE_SECONDS)
            .setMaxChunkSize(MAX_CHUNK_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    pool = new HttpPool(services, options, new PoolOptions().setHttp1MaxSize(connections));
  }

  /** Posts a statement. The response is paused. */
  Future<HttpClientResponse> post(MultiMap headers, Body body, Exchange exchange) {
    return pool.send(
        new RequestOptions().setMethod(HttpMethod.POST).setHeaders(headers),
        request ->
            request
                .setURI(
                    account.endpoint().path()
                        + "/?"
                        + exchange.starting(request)
                        + body.parameters())
                .putHeader("Content-Type", body.contentType())
                .send(body.bytes())
                .map(HttpClientResponse::pause)
                .andThen(
                    head -> {
                      if (head.failed()) {
                        exchange.lost();
                      }
                    }));
  }

  /** Whether a response is a result. With progress headers, an error can have the status 200. */
  static boolean succeeded(HttpClientResponse response) {
    return response.statusCode() == 200
        && response.getHeader("X-ClickHouse-Exception-Code") == null;
  }

  void close() {
    pool.close();
  }
}
