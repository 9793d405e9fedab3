package dev.tributary.source.mongo;

import com.mongodb.ClientSessionOptions;
import com.mongodb.reactivestreams.client.ClientSession;
import com.mongodb.reactivestreams.client.MongoDatabase;
import com.mongodb.session.ServerSession;
import dev.tributary.batch.Batch;
import dev.tributary.source.Secret;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One source's way to its database, under the login that its secrets hold now. */
final class Access implements AutoCloseable {
  /** The documents that the server is asked for at a time. It also stops at 16 MiB. */
  static final int BATCH = Batch.TARGET_ROWS;

  private static final int CHUNK_BYTES = 1 << 20;
  private static final int KILL_RETRIES = 5;
  private static final Duration KILL_PAUSE = Duration.ofMillis(200);

  private final Options options;
  private final Clients clients;

  /** Keeps the client open between reads. */
  private Clients.@Nullable Shared held;

  private volatile boolean closed;

  Access(Options options, Clients clients) {
    this.options = options;
    this.clients = clients;
  }

  /**
   * A cursor's documents, in chunks that follow demand. The driver repeats a failed read once, and
   * only before its first batch.
   */
  Multi<List<byte[]>> read(BiFunction<MongoDatabase, ClientSession, Publisher<byte[]>> cursor) {
    return using(
        (shared, client) -> {
          FullChunk chunks = new FullChunk();
          return Flux.usingWhen(
              client
                  .results()
                  .startSession(ClientSessionOptions.builder().causallyConsistent(false).build()),
              session ->
                  Flux.from(cursor.apply(client.results().getDatabase(database()), session))
                      .bufferUntil(chunks),
              // A dirty session lost a connection, and the cursor of its first try may be open.
              session -> end(session, session.getServerSession().isMarkedDirty()),
              (session, failure) -> end(session, Failures.isBreak(failure)),
              session -> cancel(session, chunks.started, shared));
        });
  }

  /** The answer to a small question, or null if there is none. */
  <T> Uni<T> ask(Function<MongoDatabase, Publisher<T>> question) {
    return this.<T>using((_, client) -> question.apply(client.control().getDatabase(database())))
        .collect()
        .last();
  }

  private Mono<Void> end(ClientSession session, boolean broken) {
    if (broken) {
      kill(session.getServerSession(), () -> {}).subscribe().with(_ -> session.close());
    } else {
      session.close();
    }
    return Mono.empty();
  }

  private Mono<Void> cancel(ClientSession session, boolean started, Clients.Shared shared) {
    ServerSession id = session.getServerSession();
    // If the server is silent, the driver would wait for ever on the read's connection.
    Uni<Void> killed = kill(id, shared::retire).invoke(session::close);
    if (!started) {
      // The kill can overtake the command, which a closed session no longer sends.
      id.markDirty();
      killed = killed.onItem().delayIt().by(KILL_PAUSE).chain(() -> kill(id, shared::retire));
    }
    killed.subscribe().with(_ -> {});
    return Mono.empty();
  }

  /**
   * The driver closes a cursor only between batches, of which one can take a scan of the whole
   * collection, and not at all after a broken connection. Killing the session covers both, and
   * needs no privilege. It never fails.
   *
   * @param unanswered run if the server does not answer
   */
  private Uni<Void> kill(ServerSession session, Runnable unanswered) {
    BsonDocument command =
        new BsonDocument("killSessions", new BsonArray(List.of(session.getIdentifier())));
    return this.<BsonDocument>using(
            (_, client) -> {
              MongoDatabase admin = client.control().getDatabase("admin");
              return admin.runCommand(command, admin.getReadPreference(), BsonDocument.class);
            })
        .onItem()
        .ignoreAsUni()
        .onFailure(Failures::isUnavailable)
        .invoke(
            () -> {
              // A dirty session is not used again, so a late kill meets no other query.
              session.markDirty();
              unanswered.run();
            })
        .onFailure(failure -> Failures.isUnavailable(failure) && !closed)
        .retry()
        .withBackOff(KILL_PAUSE)
        .atMost(KILL_RETRIES)
        .onFailure()
        .recoverWithNull();
  }

  private <T> Multi<T> using(BiFunction<Clients.Shared, Client, Publisher<T>> work) {
    return login()
        .onItem()
        .transformToMulti(
            login ->
                FlowAdapters.toFlowPublisher(
                    Flux.using(
                        () -> acquire(login.orElse(null)),
                        shared -> run(shared, work),
                        Clients.Shared::release)));
  }

  private <T> Flux<T> run(
      Clients.Shared shared, BiFunction<Clients.Shared, Client, Publisher<T>> work) {
    return Mono.fromFuture(shared.client())
        .doOnError(_ -> shared.retire())
        .onErrorMap(failure -> Failures.of(failure, options, null))
        .flatMapMany(
            client ->
                Flux.defer(() -> work.apply(shared, client))
                    .retryWhen(client.whileConnecting())
                    .onErrorMap(failure -> Failures.of(failure, options, client)));
  }

  private Uni<Optional<Server.Login>> login() {
    Secret user = options.user();
    Secret password = options.password();
    return user == null || password == null
        ? Uni.createFrom().item(Optional.empty())
        : Uni.combine()
            .all()
            .unis(user.value(), password.value())
            .with((name, word) -> Optional.of(new Server.Login(name, word)));
  }

  private synchronized Clients.Shared acquire(Server.@Nullable Login login) {
    Clients.Shared shared = clients.acquire(options.server(), login);
    hold(closed ? null : shared.retain());
    return shared;
  }

  private void hold(Clients.@Nullable Shared shared) {
    if (held != null) {
      held.release();
    }
    held = shared;
  }

  private String database() {
    return options.namespace().getDatabaseName();
  }

  @Override
  public synchronized void close() {
    closed = true;
    hold(null);
  }

  /** Says of each document whether it fills its chunk. */
  private static final class FullChunk implements Predicate<byte[]> {
    private volatile boolean started;
    private int documents;
    private long bytes;

    @Override
    public boolean test(byte[] document) {
      if (documents == 0) {
        started = true;
      }
      bytes += document.length;
      // A chunk ends with each full batch, and so never waits for the next.
      boolean full = ++documents % BATCH == 0 || bytes >= CHUNK_BYTES;
      if (full) {
        bytes = 0;
      }
      return full;
    }
  }
}
