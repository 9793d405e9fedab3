package dev.tributary.testing;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Stands before MinIO on loopback, and does to each request what a test says. */
public final class S3Proxy implements AutoCloseable {
  /** What becomes of a request. */
  public enum Fate {
    PASS,
    SLOW_DOWN,
    DENY,
    /** The status 200 with an error in the body, as S3 may answer a completion. */
    LATE_ERROR,
    /** The connection is cut before MinIO sees the request. */
    CUT,
    /** MinIO carries the request out, and then the connection is cut. */
    LOSE_ANSWER,
    /** MinIO's refusal of a condition becomes a success. */
    IGNORE_CONDITION,
    /** It is never answered. */
    STALL
  }

  /** A request, such as {@code PUT /bucket/key?partNumber=1&uploadId=x}. */
  public record Call(String line, MultiMap headers) {
    public boolean isAboutLease() {
      return line.endsWith("/lease");
    }

    public boolean writesManifest() {
      return line.matches("PUT .*/manifest.json");
    }

    public boolean isPart() {
      return line.contains("partNumber=");
    }

    public boolean completes() {
      return line.matches("POST .*uploadId=.*");
    }

    public boolean deletesFile() {
      return line.matches("DELETE .*\\.parquet");
    }
  }

  private final Vertx vertx = Vertx.vertx();
  private final HttpClient client =
      vertx.createHttpClient(new HttpClientOptions().setKeepAlive(false));
  private final AtomicInteger underWay = new AtomicInteger();
  private final int port;
  private volatile Function<Call, Fate> rule = _ -> Fate.PASS;

  public S3Proxy() {
    String target = MinioServer.shared().url();
    port =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> request.body().onSuccess(body -> serve(request, body, target)))
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join()
            .actualPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** The rule may block, and is asked about several requests at once. */
  public void decide(Function<Call, Fate> next) {
    rule = next;
  }

  /** Waits until no request is under way. */
  public void awaitQuiet() {
    Eventually.holds(() -> underWay.get() == 0);
  }

  /** Passes every request from now on, once those under way have ended. */
  public void heal() {
    awaitQuiet();
    rule = _ -> Fate.PASS;
  }

  private void serve(HttpServerRequest request, Buffer body, String target) {
    underWay.incrementAndGet();
    Call call = new Call(request.method() + " " + request.uri(), request.headers());
    Function<Call, Fate> current = rule;
    vertx
        .executeBlocking(() -> current.apply(call), false)
        .compose(
            fate ->
                switch (fate) {
                  case SLOW_DOWN -> refuse(request, 503, "SlowDown");
                  case DENY -> refuse(request, 403, "AccessDenied");
                  case LATE_ERROR -> refuse(request, 200, "InternalError");
                  case CUT -> request.connection().close();
                  case STALL -> Future.<Void>succeededFuture();
                  case PASS, LOSE_ANSWER, IGNORE_CONDITION -> forward(request, body, target, fate);
                })
        .onFailure(_ -> request.connection().close())
        .onComplete(_ -> underWay.decrementAndGet());
  }

  private static Future<Void> refuse(HttpServerRequest request, int status, String code) {
    String error = "<Error><Code>" + code + "</Code><Message>By the test.</Message></Error>";
    return request.response().setStatusCode(status).end(error);
  }

  private Future<Void> forward(HttpServerRequest request, Buffer body, String target, Fate fate) {
    RequestOptions options =
        new RequestOptions()
            .setMethod(request.method())
            .setAbsoluteURI(target + request.uri())
            .setHeaders(request.headers());
    return client
        .request(options)
        .compose(open -> open.send(body).compose(answer -> answer.body().map(answer)))
        .compose(
            answer -> {
              if (fate == Fate.LOSE_ANSWER) {
                return request.connection().close();
              }
              request
                  .response()
                  .setStatusCode(answer.statusCode())
                  .headers()
                  .addAll(answer.headers())
                  .remove("Connection");
              if (fate == Fate.IGNORE_CONDITION && answer.statusCode() == 412) {
                request.response().setStatusCode(200).putHeader("ETag", "\"ignored\"");
              }
              return request.response().end(answer.body().result());
            });
  }

  @Override
  public void close() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }
}
