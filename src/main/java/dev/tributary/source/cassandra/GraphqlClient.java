package dev.tributary.source.cassandra;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.tributary.source.Endpoint;
import dev.tributary.source.HttpPool;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import dev.tributary.source.Transport;
import dev.tributary.source.cassandra.Fault.Reach;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;

/** Posts GraphQL requests to one keyspace. */
final class GraphqlClient implements AutoCloseable {
  /** Writes a request's variables, as the fields of an object. */
  interface Variables {
    Variables NONE = _ -> {};

    void write(JsonGenerator json) throws IOException;
  }

  /** What a connection is for. Each has its own, so that none waits behind another. */
  enum Lane {
    CONTROL,
    READ,
    WRITE
  }

  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();
  private static final int CONTROL_CONNECTIONS = 2;
  private static final int IDLE_SECONDS = 20;

  private final Endpoint endpoint;
  private final Secret token;
  private final Duration timeout;
  private final Vertx vertx;
  private final Map<Lane, HttpPool> pools;

  GraphqlClient(
      Endpoint endpoint, Tls tls, Secret token, Options options, SourceServices services) {
    this.endpoint = endpoint;
    this.token = token;
    this.timeout = options.timeout();
    this.vertx = services.vertx();
    this.pools =
        Maps.immutableEnumMap(
            Maps.transformValues(
                Map.of(
                    Lane.CONTROL,
                    CONTROL_CONNECTIONS,
                    Lane.READ,
                    services.maxConnections(),
                    Lane.WRITE,
                    options.writing().inFlight()),
                size ->
                    new HttpPool(
                        services,
                        tls.clientOptions(endpoint)
                            .setKeepAliveTimeout(IDLE_SECONDS)
                            .setMaxChunkSize(64 << 10),
                        new PoolOptions().setHttp1MaxSize(size))));
  }

  /** The body of an answer with status 200, for {@link #parse}. */
  Uni<Buffer> post(Lane lane, String document, Variables variables) {
    Buffer body = request(document, variables);
    return token
        .value()
        .chain(
            secret ->
                Uni.createFrom()
                    .<Buffer>emitter(
                        out ->
                            vertx.runOnContext(
                                _ -> exchange(requireNonNull(pools.get(lane)), secret, body, out))))
        .ifNoItem()
        .after(timeout)
        .failWith(() -> fault(Reach.SERVER, "did not answer in " + timeout.toMillis() + " ms"));
  }

  /** An answer that has {@code data} or {@code errors}. */
  JsonNode parse(Buffer body) {
    JsonNode answer = tree(body);
    if (!answer.path("data").isObject() && answer.path("errors").isEmpty()) {
      throw fault(
          Reach.SERVER, "gave no GraphQL answer; the URL should end in /graphql/<keyspace>");
    }
    return answer;
  }

  /** A proxy's error may quote the request's headers. */
  Fault fault(Reach reach, String what) {
    return new Fault(reach, "GraphQL at " + endpoint, what.replace(token.current(), "<token>"));
  }

  @Override
  public void close() {
    pools.values().forEach(HttpPool::close);
  }

  /** A JSON object of these fields. */
  static byte[] object(Variables fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static Buffer request(String document, Variables variables) {
    return Buffer.buffer(
        object(
            json -> {
              json.writeStringField("query", document);
              json.writeObjectFieldStart("variables");
              variables.write(json);
              json.writeEndObject();
            }));
  }

  private void exchange(HttpPool pool, String secret, Buffer body, UniEmitter<? super Buffer> out) {
    if (!CharMatcher.inRange('!', '~').matchesAllOf(secret)) {
      out.fail(fault(Reach.SETUP, "cannot be sent a token with spaces or non-ASCII characters"));
      return;
    }
    // It succeeds if the answer is given up, and fails once the connection is free for another.
    Promise<Void> left = Promise.promise();
    Context context = vertx.getOrCreateContext();
    out.onTermination(() -> context.runOnContext(_ -> left.tryComplete()));
    RequestOptions post =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setURI(endpoint.path().isEmpty() ? "/" : endpoint.path())
            .putHeader("Content-Type", "application/json")
            .putHeader("Accept", "application/json")
            .putHeader("X-Cassandra-Token", secret);
    pool.send(
            post,
            request -> {
              left.future().onSuccess(_ -> request.reset());
              return left.future().isComplete() ? request.response() : request.send(body);
            })
        .onSuccess(response -> collect(response, left, out))
        .onFailure(
            cause ->
                out.fail(fault(Reach.SERVER, "cannot be reached: " + Transport.reason(cause))));
  }

  private void collect(
      HttpClientResponse response, Promise<Void> left, UniEmitter<? super Buffer> out) {
    Buffer body = Buffer.buffer();
    response.exceptionHandler(_ -> out.fail(fault(Reach.SERVER, "broke off its answer")));
    response.handler(
        chunk -> {
          if (body.length() + chunk.length() > Backend.MAX_ANSWER_BYTES) {
            out.fail(fault(Reach.REQUEST, "gave an answer of over 64 MiB; lower page_size"));
          } else {
            body.appendBuffer(chunk);
          }
        });
    response.endHandler(
        _ -> {
          left.tryFail("answered");
          if (response.statusCode() == 200) {
            out.complete(body);
          } else {
            out.fail(refusal(response.statusCode(), body));
          }
        });
  }

  private Fault refusal(int status, Buffer body) {
    JsonNode answer = tree(body);
    String reason = answer.at("/errors/0/message").asText(answer.path("description").asText());
    // Stargate 2 reports an overload, and a keyspace that it does not know, with status 500.
    Reach reach =
        reason.contains("Unknown keyspace")
            ? Reach.SETUP
            : status >= 500 || status == 429 || status == 408
                ? Reach.SERVER
                : status == 413 ? Reach.REQUEST : Reach.SETUP;
    return fault(
        reach,
        "answered with HTTP status "
            + status
            + (reason.isEmpty() ? "" : ": " + reason)
            + (status == 401 ? "; check the token" : ""));
  }

  private static JsonNode tree(Buffer body) {
    try {
      return JSON.readTree(body.getBytes());
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }
}
