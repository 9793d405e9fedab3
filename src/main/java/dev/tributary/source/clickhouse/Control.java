package dev.tributary.source.clickhouse;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.SourceServices;
import dev.tributary.source.clickhouse.dialect.Literals;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;

/**
 * Small statements about the server: schemas, probes and kills. They have connections of their own,
 * so that they never wait behind the queries that they concern.
 */
final class Control {
  static final int CONNECTIONS = 4;

  private static final Logger LOG = Logger.getLogger(Control.class);
  private static final Duration SCHEMA_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration KILL_AGAIN_AFTER = Duration.ofMillis(500);

  private final Account account;
  private final SourceServices services;
  private final Http http;

  private final AtomicInteger holders = new AtomicInteger(1);

  Control(Account account, SourceServices services) {
    this.account = account;
    this.services = services;
    this.http = new Http(account, services, CONNECTIONS);
  }

  /** The rows of a statement, as text. {@code settings} are as {@link Profile} gives them. */
  Uni<List<List<String>>> rows(String sql, String settings) {
    return rows(sql, settings, SCHEMA_TIMEOUT);
  }

  /** The first contact: a server that is silent for this long counts as unavailable. */
  Uni<List<List<String>>> rowsPromptly(String sql, String settings) {
    return rows(sql, settings, services.connectTimeout());
  }

  Uni<Void> probe() {
    return rowsPromptly("SELECT 1", "").replaceWithVoid();
  }

  /** Stops a query. It is tried twice if nothing matches, since a kill can overtake its query. */
  void kill(String queryId) {
    String sql = "KILL QUERY WHERE query_id = " + Literals.string(queryId) + " ASYNC";
    Uni<List<List<String>>> again =
        Uni.createFrom()
            .emitter(due -> services.vertx().setTimer(KILL_AGAIN_AFTER.toMillis(), due::complete))
            .chain(() -> rowsPromptly(sql, ""));
    hold();
    rowsPromptly(sql, "")
        .call(killed -> killed.isEmpty() ? again : Uni.createFrom().voidItem())
        .eventually(this::release)
        .subscribe()
        .with(
            _ -> {},
            failure ->
                LOG.warnf("Query %s may still be running. %s", queryId, failure.getMessage()));
  }

  /** Keeps the connections open for a kill, even if the source is closed first. */
  void hold() {
    holders.incrementAndGet();
  }

  /** Ends a {@link #hold}, or the server's own. The connections close with the last. */
  void release() {
    if (holders.decrementAndGet() == 0) {
      http.close();
    }
  }

  private Uni<List<List<String>>> rows(String sql, String settings, Duration timeout) {
    // Waiting makes a late failure an error status.
    String parameters = "default_format=JSONCompactStringsEachRow&wait_end_of_query=1" + settings;
    return account
        .headers()
        .chain(
            headers ->
                Uni.createFrom()
                    .completionStage(
                        () -> send(headers, sql, parameters, timeout).toCompletionStage()))
        .onFailure()
        .transform(failure -> Errors.unreachable(account.endpoint(), failure));
  }

  private Future<List<List<String>>> send(
      MultiMap headers, String sql, String parameters, Duration timeout) {
    AtomicReference<HttpClientRequest> current = new AtomicReference<>();
    return http.post(
            headers,
            Body.of(sql),
            request -> {
              current.set(request.idleTimeout(timeout.toMillis()));
              return parameters;
            })
        .compose(response -> response.resume().body().map(body -> parse(response, body)))
        .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .onFailure(
            failure -> {
              HttpClientRequest request = current.get();
              if (request != null && !(failure instanceof QueryException)) {
                request.reset();
              }
            });
  }

  private List<List<String>> parse(HttpClientResponse response, Buffer body) {
    if (!Http.succeeded(response)) {
      throw Errors.of(account.endpoint(), response.statusCode(), body.toString());
    }
    try {
      return body.toString()
          .lines()
          // With the setting extremes, an empty line and two more rows follow the result.
          .takeWhile(line -> !line.isEmpty())
          .map(line -> new JsonArray(line).stream().map(String::valueOf).toList())
          .toList();
    } catch (DecodeException e) {
      throw new QueryException(
          Code.SOURCE_FAILED, "What answers at " + account.endpoint() + " is not ClickHouse");
    }
  }
}
