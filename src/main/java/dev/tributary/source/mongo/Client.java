package dev.tributary.source.mongo;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoTimeoutException;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.TransportSettings;
import com.mongodb.reactivestreams.client.MongoClient;
import com.mongodb.reactivestreams.client.MongoClients;
import dev.tributary.source.SourceServices;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.util.retry.Retry;

/**
 * The connections to one deployment.
 *
 * @param control so that long reads never keep a probe or a cancellation waiting
 * @param threads not Vert.x's, since the driver resolves names and hashes passwords on them
 */
record Client(MongoClient results, MongoClient control, EventLoopGroup threads, Duration patience) {
  private static final int MAX_THREADS = 4;
  private static final int CONTROL_CONNECTIONS = 4;
  private static final Duration ONE_WAIT = Duration.ofMillis(2500);

  /** It blocks, and does not wait for the server. */
  static Client open(Server server, Server.@Nullable Login login, SourceServices services) {
    MongoClientSettings.Builder settings = server.settings(login, services);
    EventLoopGroup threads =
        new NioEventLoopGroup(
            Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS),
            new DefaultThreadFactory("mongo", true));
    settings.transportSettings(TransportSettings.nettyBuilder().eventLoopGroup(threads).build());
    int patience = (int) services.connectTimeout().toMillis();
    long wait = patience * 4L / 5 / waits(services.connectTimeout());
    settings.applyToClusterSettings(
        cluster -> cluster.serverSelectionTimeout(wait, TimeUnit.MILLISECONDS));
    MongoClient results = create(settings, services.maxConnections());
    settings.applyToSocketSettings(socket -> socket.readTimeout(patience, TimeUnit.MILLISECONDS));
    return new Client(
        results, create(settings, CONTROL_CONNECTIONS), threads, services.connectTimeout());
  }

  /**
   * The driver waits for a server even if all refuse. So its wait is short, and is repeated while
   * there is hope. Together the waits end before a probe's own limit, to give the driver's reason.
   */
  Retry whileConnecting() {
    return Retry.max(waits(patience) - 1)
        .filter(failure -> failure instanceof MongoTimeoutException && whyAllFail() == null)
        .onRetryExhaustedThrow((_, last) -> last.failure());
  }

  private static long waits(Duration patience) {
    return Math.max(1, patience.dividedBy(ONE_WAIT));
  }

  /** One server's failure, if the last check of every server failed. */
  @Nullable Throwable whyAllFail() {
    for (MongoClient client : List.of(results, control)) {
      List<ServerDescription> servers = client.getClusterDescription().getServerDescriptions();
      if (!servers.isEmpty() && servers.stream().allMatch(one -> one.getException() != null)) {
        return servers.getFirst().getException();
      }
    }
    return null;
  }

  private static MongoClient create(MongoClientSettings.Builder settings, int connections) {
    // A negative wait has no limit: the query's deadline is the limit.
    return MongoClients.create(
        settings
            .applyToConnectionPoolSettings(
                pool -> pool.maxSize(connections).maxWaitTime(-1, TimeUnit.SECONDS))
            .build());
  }

  /**
   * It blocks while the driver ends its sessions. Stopping the threads closes the connections that
   * still wait for an answer, which the driver would leave open.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  void close() {
    Runnable stop = () -> threads.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    threads.schedule(stop, patience.toMillis(), TimeUnit.MILLISECONDS);
    try (results;
        control) {
      // Both close here.
    } finally {
      stop.run();
    }
  }
}
