package dev.tributary.source.relational;

import dev.tributary.source.SourceServices;
import io.netty.channel.Channel;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.SocketAddress;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionBase;
import io.vertx.sqlclient.spi.ConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection, which runs one request at a time. Any thread may call it. */
public final class Session {
  private final Product product;
  private final Context context;
  private final ConnectionFactory factory;
  private final SqlConnection connection;
  private final Channel channel;
  private final SocketAddress peer;
  private final Wire wire;
  private volatile List<String> identity = List.of();
  private volatile @Nullable Throwable broken;

  private Session(
      Product product, Context context, ConnectionFactory factory, SqlConnection connection) {
    this.product = product;
    this.context = context;
    this.factory = factory;
    this.connection = connection;
    // The client has no public way to stop reading, other than a cursor with its round trips.
    var socket = (SocketConnectionBase) ((SqlConnectionBase<?>) connection).unwrap();
    this.channel = socket.socket().channelHandlerContext().channel();
    this.peer = socket.socket().remoteAddress();
    this.wire = product.wire();
    String first = channel.pipeline().get("packetDecoder") == null ? "codec" : "packetDecoder";
    channel.pipeline().addBefore(first, "rows", wire);
    connection.exceptionHandler(
        failure -> {
          broken = failure;
          abort();
        });
  }

  /** Connects, logs in and sets the session up, all within the connect timeout. */
  static Future<Session> open(Product product, Account account, SourceServices services) {
    return open(product, account, account.sslMode(), services)
        .recover(
            failure ->
                account.sslMode() == SslMode.PREFERRED && product.declinesTls(failure)
                    ? open(product, account, SslMode.DISABLED, services)
                    : Future.failedFuture(failure));
  }

  private static Future<Session> open(
      Product product, Account account, SslMode mode, SourceServices services) {
    // The connection outlives the request that opens it, so it must not keep that one's context.
    Context context = ((VertxInternal) services.vertx()).createEventLoopContext();
    Future<SqlConnectOptions> options = account.complete(product.options(mode));
    // Only closing its factory ends a login that hangs, so each connection has its own.
    ConnectionFactory factory =
        product.driver().createConnectionFactory(services.vertx(), () -> options);
    return factory
        .connect(context)
        .compose(connection -> new Session(product, context, factory, connection).setUp())
        .timeout(services.connectTimeout().toMillis(), TimeUnit.MILLISECONDS)
        .onFailure(_ -> factory.close(Promise.promise()));
  }

  private Future<Session> setUp() {
    String setup = product.setup();
    if (setup == null) {
      return Future.succeededFuture(this);
    }
    List<Rows> parts = new ArrayList<>();
    return run(setup, parts::add)
        .map(
            _ -> {
              identity = Rows.texts(parts, 0).getFirst();
              return this;
            });
  }

  public SqlConnection connection() {
    return connection;
  }

  /** The row that {@link Product#setup} gave. */
  public List<String> identity() {
    return identity;
  }

  /** Runs a short statement that gives no rows. */
  public Future<Void> execute(String sql) {
    return run(sql, _ -> {}).timeout(10, TimeUnit.SECONDS).onFailure(_ -> abort());
  }

  /**
   * Sends this session's server one message on a new, unencrypted socket, and leaves it a second to
   * close that first.
   */
  public Future<Void> signal(Buffer message) {
    NetClient client = context.owner().createNetClient();
    return client
        .connect(peer.port(), peer.hostAddress())
        .compose(
            socket -> {
              Promise<Void> closed = Promise.promise();
              socket.closeHandler(closed::tryComplete).exceptionHandler(closed::tryFail);
              return socket.write(message).compose(_ -> closed.future());
            })
        .timeout(1, TimeUnit.SECONDS)
        .onComplete(_ -> client.close());
  }

  /** Succeeds only once the server has said that every result is whole. */
  Future<Void> run(String sql, Consumer<Rows> reader) {
    Promise<Void> done = Promise.promise();
    context.runOnContext(
        _ -> {
          wire.expect(reader);
          connection
              .query(sql)
              .execute()
              .onComplete(
                  outcome -> {
                    wire.rest();
                    // An idle connection reads on, to notice that the server has closed it.
                    channel.config().setAutoRead(true);
                    if (outcome.succeeded() && broken == null) {
                      done.complete();
                    } else {
                      done.fail(Objects.requireNonNullElse(broken, outcome.cause()));
                    }
                  });
        });
    return done.future();
  }

  /** Stops reading, so that the server has to wait. For a reader of {@link #run} to call. */
  void pause() {
    channel.config().setAutoRead(false);
  }

  void resume() {
    context.runOnContext(_ -> channel.config().setAutoRead(true));
  }

  boolean isOpen() {
    return broken == null && channel.isActive();
  }

  /** Drops the socket, which fails the request. */
  void abort() {
    var _ = channel.close();
  }

  /** Says goodbye, if the socket is still there, and frees the client. */
  public void close() {
    connection.close().onComplete(_ -> factory.close(Promise.promise()));
  }
}
