package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Request targets that Java's own client would not send. */
class TargetsIT {
  @ParameterizedTest
  @ValueSource(
      strings = {"/high_cpu/execute?x=%zz", "/q/health?x=%", "/%zz/execute", "/q\\metrics"})
  void badEncodingGetsTheEnvelope(String target) throws IOException {
    assertThat(get(target)).contains(" 400 ", "\"invalid_request\"", "not percent-encoded");
  }

  @Test
  void bracesMayStayAsABrowserSendsThem() throws IOException {
    String basket = "[{%22product_id%22:%22PROD002%22,%22quantity%22:2}]";
    assertThat(get("/price_basket/execute?basket:json=" + basket)).contains("\"rows\":1,");
  }

  private static String get(String target) throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), Tributary.examples().port())) {
      String request =
          "GET " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
