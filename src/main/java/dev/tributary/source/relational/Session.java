package dev.tributary.source.relational;

import dev.tributary.source.SourceServices;
import io.netty.channel.Channel;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.sqlclient.SqlConnectOptions;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.spi.ConnectionFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection, which runs one request at a time. Any thread may call it. */
public final class Session {
  /** The time that a statement is given if it does next to nothing. */
  static final int SHORT_SECONDS = 10;

  private final Product product;
  private final Context context;
  private final ConnectionFactory factory;
  private final SqlConnection connection;
  private final Channel channel;
  private final InetSocketAddress peer;
  private final Wire wire;
  private volatile List<String> identity = List.of();
  private volatile @Nullable Throwable broken;

  /** What waits for {@link #resume}. Only the event loop touches it. */
  private @Nullable Runnable held;

  private Session(
      Product product, Context context, ConnectionFactory factory, SqlConnection connection) {
    this.product = product;
    this.context = context;
    this.factory = factory;
    this.connection = connection;
    this.wire = product.wire();
    this.channel = Channels.tap(connection, wire);
    this.peer = (InetSocketAddress) channel.remoteAddress();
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
    Context context = VertxContext.getRootContext(services.vertx().getOrCreateContext());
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
    return run(sql, _ -> {}).timeout(SHORT_SECONDS, TimeUnit.SECONDS).onFailure(_ -> abort());
  }

  /**
   * Sends this session's server one message on a new, unencrypted socket, and leaves it a second to
   * close that first.
   */
  public Future<Void> signal(Buffer message) {
    NetClient client = context.owner().createNetClient();
    return client
        .connect(peer.getPort(), peer.getAddress().getHostAddress())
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
    return run(client -> client.query(sql).execute(), reader);
  }

  /** Starts {@code work} on the event loop. The rows that it causes go to {@code reader}. */
  Future<Void> run(Function<SqlConnection, Future<?>> work, Consumer<Rows> reader) {
    Promise<Void> done = Promise.promise();
    context.runOnContext(
        _ -> {
          wire.expect(reader);
          work.apply(connection)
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
    context.runOnContext(
        _ -> {
          channel.config().setAutoRead(true);
          Runnable next = held;
          held = null;
          if (next != null) {
            next.run();
          }
        });
  }

  /** Takes the next step of some work now, or at the end of a {@link #pause}. */
  void whenResumed(Runnable step) {
    if (channel.config().isAutoRead()) {
      step.run();
    } else {
      held = step;
    }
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
