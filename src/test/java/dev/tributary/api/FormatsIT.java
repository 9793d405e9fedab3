package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.format.Format;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Pyarrow;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FormatsIT {
  private final Tributary server = Served.server();

  @AfterEach
  void nothingIsLeftBehind() {
    server.awaitIdle();
    Eventually.holds(() -> server.metric("tributary_spill_used_bytes") == 0);
    assertThat(server.log()).doesNotContain("ERROR");
  }

  private HttpRequest.Builder request(String path, Format format) {
    return server.request(path).header("Accept", format.mediaType());
  }

  private byte[] bytes(String path, Format format) throws IOException {
    return Served.bytes(server, request(path, format));
  }

  /** The whole exchange on a socket, since the JDK's client has neither trailers nor HTTP/1.0. */
  private String exchange(String head) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      String request = head + "\r\nHost: localhost\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text/csv                                    |               | text/csv; charset=utf-8
          TEXT/CSV; charset=utf-8, */*                |               | text/csv; charset=utf-8
          text/csv;q=0.5, application/x-ndjson        |               | application/x-ndjson
          text/csv;q=0.5, */*                         |               | application/json
          text/csv;q=0                                |               | application/json
          text/html, image/gif, *; q=.2               |               | application/json
          ;;/,q=                                      |               | application/json
          application/vnd.apache.arrow.stream         |               | application/vnd.apache.arrow.stream
          text/csv                                    | format=parquet | application/vnd.apache.parquet
          """)
  void theFormatIsTheNamedOneOrElseTheAcceptedOne(String accept, String query, String type) {
    String path = "/users/execute?" + (query == null ? "" : query);
    for (HttpRequest.Builder request :
        new HttpRequest.Builder[] {
          server.request(path + "&names=x"), server.request(path, "{\"names\": []}")
        }) {
      Reply reply = server.send(request.header("Accept", accept));
      assertThat(reply.status()).as(reply.text()).isEqualTo(200);
      assertThat(reply.header("Content-Type")).isEqualTo(type);
    }
  }

  @Test
  void csvGuardsAgainstFormulasUnlessRawAndV1SaysThatTimesAreUtc() {
    assertThat(server.send(request("/echo/execute?format==1%2B1", Format.CSV)).text())
        .isEqualTo("\"'=text\",time\r\n\"'=1+1\",2024-01-01T00:00:00\r\n");
    assertThat(server.send(request("/v1/echo/execute?format==1%2B1&raw=true", Format.CSV)).text())
        .isEqualTo("=text,time\r\n=1+1,2024-01-01T00:00:00Z\r\n");
  }

  @Test
  void adHocSqlHasTheFormatsToo() {
    Reply reply =
        server.post(
            "/query?format=ndjson",
            "{\"sql\": \"SELECT id FROM users ORDER BY 1\", \"max_rows\": 2}");
    assertThat(reply.text()).isEqualTo("{\"id\":1}\n{\"id\":2}\n");
    assertThat(reply.header("X-Truncated")).isEqualTo("true");
  }

  @Test
  void arrowAndParquetStreamTheSameRows() throws IOException {
    JsonNode read =
        Pyarrow.same(bytes("/many/execute", Format.ARROW), bytes("/many/execute", Format.PARQUET));
    assertThat(read.get("rows").asInt()).isEqualTo(Served.MANY);
    assertThat(read.get("batches").asInt()).isGreaterThan(1);
    assertThat(read.get("truncated")).hasToString("[false,false]");
  }

  @ParameterizedTest
  @EnumSource(names = {"NDJSON", "CSV"})
  void gzipGivesBackTheSameBytes(Format format) throws IOException {
    for (String path : new String[] {"/many/execute", "/capped/execute?below=3000"}) {
      HttpResponse<InputStream> response =
          server.stream(request(path, format).header("Accept-Encoding", "br, gzip;q=0.5"));
      assertThat(response.headers().firstValue("Content-Encoding")).hasValue("gzip");
      try (InputStream body = new GZIPInputStream(response.body())) {
        byte[] plain = bytes(path, format);
        assertThat(body.readAllBytes()).isEqualTo(plain);
      }
    }
    Reply refused =
        server.send(
            request("/capped/execute?below=99", format).header("Accept-Encoding", "gzip;q=0"));
    assertThat(refused.header("Content-Encoding")).isNull();
  }

  @ParameterizedTest
  @CsvSource({"40000, false", "40001, true"})
  void everyFormatSaysWhetherALargeResultWasCut(int below, boolean cut) throws IOException {
    String path = "/capped/execute?below=" + below;
    Reply json = server.get(path);
    assertThat(json.data()).hasSize(Served.CAP);
    assertThat(json.json().get("truncated").asBoolean()).isEqualTo(cut);

    JsonNode read = Pyarrow.same(bytes(path, Format.ARROW), bytes(path, Format.PARQUET));
    assertThat(read.get("rows").asInt()).isEqualTo(Served.CAP);
    assertThat(read.get("truncated")).hasToString("[" + cut + "," + cut + "]");

    for (Format format : new Format[] {Format.CSV, Format.NDJSON}) {
      Reply lines = server.send(request(path, format));
      assertThat(lines.header("X-Truncated")).isEqualTo(String.valueOf(cut));
      assertThat(lines.text().lines().count())
          .isEqualTo(Served.CAP + (format == Format.CSV ? 1 : 0));
    }

    double spilled = server.metric("tributary_spill_written_bytes_total");
    String trailed = exchange("GET " + path + "&format=csv HTTP/1.1\r\nTE: trailers");
    assertThat(trailed.substring(trailed.length() - 50))
        .endsWith("X-Truncated: " + cut + "\r\n\r\n");
    assertThat(server.metric("tributary_spill_written_bytes_total")).isEqualTo(spilled);
  }

  @ParameterizedTest
  @EnumSource
  void anEarlyFailureIsTheEnvelopeAndALateOneBreaksTheStream(Format format) {
    server.send(request("/capped/execute", format)).error(400, "parameter_validation_error");
    assertThatThrownBy(() -> bytes("/flawed/execute", format)).isInstanceOf(IOException.class);
  }
}
