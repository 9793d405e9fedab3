package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.InfluxSourceTest.assertFails;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Source;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Endings that the stand-in never gives, from a fake server. */
class GrpcStatusTest {
  private static void assertEnding(Handler<HttpServerResponse> answer, Code code, String text) {
    HttpServer server =
        InfluxFixture.VERTX
            .createHttpServer()
            .requestHandler(
                request ->
                    answer.handle(request.response().putHeader("content-type", "application/grpc")))
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    var definition =
        InfluxFixture.definition(
            "m", "http://127.0.0.1:" + server.actualPort(), Map.of("database", "d", "table", "m"));
    try (Source source = InfluxFixture.type(Map.of(), Duration.ofMinutes(1)).create(definition)) {
      assertFails(() -> InfluxFixture.table(source), code, text);
    } finally {
      server.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "7, Permission denied, SOURCE_FAILED, expired",
    "8, grpc-timeout%20elapsed, TIMEOUT, grpc-timeout elapsed",
    "8, Resources exhausted: 1+1 %C3%A9, SOURCE_FAILED, 1+1 é",
    "14, shutting down 100%, SOURCE_UNAVAILABLE, shutting down 100%",
    "ok, none, SOURCE_FAILED, without a status"
  })
  void aStatusIsReadFromHeadersOrTrailers(String status, String message, Code code, String text) {
    assertEnding(
        response ->
            response.putHeader("grpc-status", status).putHeader("grpc-message", message).end(),
        code,
        text);
    assertEnding(
        response ->
            response.putTrailer("grpc-status", status).putTrailer("grpc-message", message).end("x"),
        code,
        text);
  }

  @Test
  void anAnswerWithoutAnOkStatusIsAFailure() {
    assertEnding(
        response -> response.end(Buffer.buffer(new byte[5])),
        Code.SOURCE_FAILED,
        "without a status");
    assertEnding(
        response -> response.putTrailer("grpc-status", "0").end("x"),
        Code.SOURCE_FAILED,
        "no schema");
    assertEnding(
        response -> response.setStatusCode(503).end("busy"), Code.SOURCE_UNAVAILABLE, "HTTP 503");
    assertEnding(
        response -> response.putHeader("content-type", "text/html").end("<p>"),
        Code.SOURCE_FAILED,
        "not Flight");
  }
}
