package dev.tributary.source.cassandra;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import com.datastax.oss.driver.api.core.connection.ClosedConnectionException;
import com.datastax.oss.driver.api.core.connection.FrameTooLongException;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.servererrors.CoordinatorException;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import dev.tributary.pipeline.OverloadedException;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Transport;
import dev.tributary.source.cassandra.Fault.Reach;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session, opened when it is first needed. One that has lost all its nodes is replaced, which
 * looks up the hosts again and says why they cannot be reached.
 */
final class Cluster implements AutoCloseable {
  /** How Cassandra words a statement that no longer fits its table. */
  private static final Pattern CHANGED =
      Pattern.compile(
          "Undefined column name|Cannot assign value|(?i:table|keyspace) \\S+ does not exist"
              + "|unconfigured table");

  private final Contact contact;
  private final SourceServices services;
  private @Nullable CompletableFuture<CqlSession> session;
  private boolean closed;

  Cluster(Contact contact, SourceServices services) {
    this.contact = contact;
    this.services = services;
  }

  /** Does work that changes nothing, and again on a new session if the old one had gone stale. */
  <T> Uni<T> read(Function<CqlSession, CompletionStage<T>> work) {
    return session()
        .chain(
            first ->
                attempt(first, work)
                    .onFailure(failure -> isLost(first, failure))
                    .recoverWithUni(() -> session().chain(second -> attempt(second, work))))
        .onFailure()
        .transform(this::fault);
  }

  /** Does the work once. */
  <T> Uni<T> write(Function<CqlSession, CompletionStage<T>> work) {
    return session().chain(open -> attempt(open, work)).onFailure().transform(this::fault);
  }

  Uni<Void> probe() {
    SimpleStatement ping = SimpleStatement.newInstance("SELECT key FROM system.local");
    return contact
        .refreshSecrets()
        .chain(() -> read(open -> open.executeAsync(ping.setIdempotent(true))))
        .replaceWithVoid();
  }

  /** Drops the session if this failure shows that it has no node left. */
  synchronized void heard(CqlSession failed, Throwable failure) {
    if (session != null
        && session.state() == Future.State.SUCCESS
        && session.resultNow().equals(failed)
        && isLost(failed, failure)) {
      drop();
    }
  }

  Fault fault(Throwable given) {
    Throwable failure = unwrapped(given);
    if (failure instanceof AllNodesFailedException all) {
      failure =
          causes(all)
              .filter(AuthenticationException.class::isInstance)
              .findAny()
              .or(() -> causes(all).findFirst())
              .orElse(all);
    }
    String text = String.valueOf(failure.getMessage());
    return switch (failure) {
      case Fault fault -> fault;
      case AuthenticationException _ ->
          fault(Reach.SETUP, "refused the login; check the user and the password, or the token");
      case UnauthorizedException _ -> fault(Reach.SETUP, "answered: " + text);
      case QueryValidationException _ ->
          fault(CHANGED.matcher(text).find() ? Reach.SCHEMA : Reach.REFUSED, "answered: " + text);
      case OverloadedException _ -> fault(Reach.SERVER, "answered: " + text);
      case CoordinatorException _ -> fault(Reach.STATEMENT, "answered: " + text);
      case FrameTooLongException _ ->
          fault(Reach.REFUSED, "gave an answer of over 64 MiB; lower page_size");
      case DriverTimeoutException _ -> fault(Reach.SERVER, "did not answer in time: " + text);
      default -> fault(Reach.SERVER, "cannot be reached: " + reason(failure));
    };
  }

  Fault fault(Reach reach, String what) {
    return new Fault(reach, contact.toString(), what);
  }

  @Override
  public synchronized void close() {
    closed = true;
    drop();
  }

  private <T> Uni<T> attempt(CqlSession open, Function<CqlSession, CompletionStage<T>> work) {
    return Uni.createFrom()
        .<T>completionStage(() -> work.apply(open))
        .onFailure()
        .invoke(failure -> heard(open, failure));
  }

  private Uni<CqlSession> session() {
    // A copy, so that one caller who leaves cancels nothing for the others.
    return Uni.createFrom().completionStage(() -> current().copy());
  }

  private synchronized CompletableFuture<CqlSession> current() {
    if (closed) {
      throw fault(Reach.SERVER, "is no longer configured");
    }
    if (session == null || session.isCompletedExceptionally()) {
      session =
          contact
              .refreshSecrets()
              .subscribeAsCompletionStage()
              .thenCompose(
                  _ ->
                      services
                          .vertx()
                          .executeBlocking(() -> Sessions.open(contact, services), false)
                          .toCompletionStage())
              .thenCompose(opening -> opening)
              .thenApply(this::inDatacenter);
    }
    return session;
  }

  /** The driver would only log this, and then have no node to ask. */
  private CqlSession inDatacenter(CqlSession opened) {
    List<String> known =
        opened.getMetadata().getNodes().values().stream()
            .map(node -> String.valueOf(node.getDatacenter()))
            .distinct()
            .toList();
    if (contact.datacenter() != null && !known.contains(contact.datacenter())) {
      var _ = opened.forceCloseAsync();
      throw fault(Reach.SETUP, "has no datacenter '" + contact.datacenter() + "', but " + known);
    }
    return opened;
  }

  private void drop() {
    if (session != null) {
      var _ = session.thenAccept(CqlSession::forceCloseAsync);
      session = null;
    }
  }

  /** Whether no node answered at all. An answer of "unavailable" shows that one is there. */
  private static boolean isLost(CqlSession session, Throwable given) {
    return switch (unwrapped(given)) {
      case AllNodesFailedException all ->
          causes(all).noneMatch(CoordinatorException.class::isInstance);
      // Another request has dropped the session meanwhile.
      case ClosedConnectionException _, IllegalStateException _ ->
          session.getMetadata().getNodes().size() == 1 || session.isClosed();
      default -> false;
    };
  }

  /** The driver gives a refused connection as a closed channel, and the refusal as suppressed. */
  private static String reason(Throwable failure) {
    Throwable[] suppressed = failure.getSuppressed();
    return Transport.reason(suppressed.length > 0 ? suppressed[0] : failure);
  }

  private static Stream<Throwable> causes(AllNodesFailedException failure) {
    return failure.getAllErrors().values().stream().flatMap(List::stream);
  }

  private static Throwable unwrapped(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
