package dev.tributary.source.influxdb1;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.source.HttpPool;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Transport;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import java.net.URLEncoder;
import java.util.List;

/** One source's connections. */
final class Client implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int IDLE_SECONDS = 8;
  private static final int CONTROL_CONNECTIONS = 4;

  private final Options options;
  private final Vertx vertx;
  private final HttpPool results;

  /** So that long results never keep a probe waiting. */
  private final HttpPool control;

  Client(Options options, SourceServices services) {
    this.options = options;
    HttpClientOptions http = options.tls().clientOptions(options.endpoint());
    http.setMaxChunkSize(CHUNK_BYTES).setKeepAliveTimeout(IDLE_SECONDS);
    vertx = services.vertx();
    results =
        new HttpPool(services, http, new PoolOptions().setHttp1MaxSize(services.maxConnections()));
    control = new HttpPool(services, http, new PoolOptions().setHttp1MaxSize(CONTROL_CONNECTIONS));
  }

  /** The bytes of a SELECT's answer, which {@link Answer} reads. They follow demand. */
  Multi<Buffer> select(String statement) {
    return send(results, statement);
  }

  /** The rows of a SHOW statement. */
  Uni<List<List<String>>> show(String statement) {
    return send(control, statement)
        .collect()
        .in(Buffer::buffer, Buffer::appendBuffer)
        .map(body -> Answer.texts(body.getBytes()));
  }

  private Multi<Buffer> send(HttpPool pool, String statement) {
    // An unchunked answer is silently cut at the server's max-row-limit.
    String form =
        "epoch=ns&chunked=true&db=%s&q=%s"
            .formatted(
                URLEncoder.encode(options.database(), UTF_8), URLEncoder.encode(statement, UTF_8));
    return authorization()
        .onItem()
        .transformToMulti(login -> new Exchange(vertx, options.endpoint()).post(pool, form, login));
  }

  /** Empty if there is no login. Version 1.6 takes no other scheme for a password. */
  private Uni<String> authorization() {
    Options.Login login = options.login();
    return login == null
        ? Uni.createFrom().item("")
        : Uni.combine()
            .all()
            .unis(login.user().value(), login.password().value())
            .with(Transport::basic);
  }

  @Override
  public void close() {
    results.close();
    control.close();
  }
}
