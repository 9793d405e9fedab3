package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class FaultProxyTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private ServerSocket echo;
  private String target;

  @BeforeEach
  void startEcho() throws IOException {
    echo = new ServerSocket(0, 8, LOOPBACK);
    target = "http://127.0.0.1:" + echo.getLocalPort();
    Thread.startVirtualThread(
        () -> {
          while (!echo.isClosed()) {
            try (Socket socket = echo.accept()) {
              socket.getInputStream().transferTo(socket.getOutputStream());
            } catch (IOException ignored) {
              // The test has cut the connection, or is over.
            }
          }
        });
  }

  @AfterEach
  void stopEcho() throws IOException {
    echo.close();
  }

  @Test
  void comesBackOnTheSamePort() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(target);
        Socket before = new Socket(LOOPBACK, proxy.port())) {
      assertThat(exchange(before, "one", 3)).isEqualTo("one");
      proxy.down();
      assertThat(before.getInputStream().read()).isEqualTo(-1);
      assertThatThrownBy(() -> new Socket(LOOPBACK, proxy.port()).close())
          .isInstanceOf(ConnectException.class);
      proxy.up();
      try (Socket after = new Socket(LOOPBACK, proxy.port())) {
        assertThat(exchange(after, "two", 3)).isEqualTo("two");
      }
      assertThat(proxy.connections()).isEqualTo(2);
    }
  }

  @Test
  void cutCountsFromTheMomentItIsAskedFor() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(target);
        Socket socket = new Socket(LOOPBACK, proxy.port())) {
      assertThat(exchange(socket, "warm", 4)).isEqualTo("warm");
      proxy.cutAfter(3);
      assertThat(exchange(socket, "abcdef", 6)).isEqualTo("abc");
      assertThat(proxy.requestBytes()).isEqualTo(10);
      assertThat(proxy.responseBytes()).isEqualTo(7);
    }
  }

  @Test
  void stalledBytesArriveAfterHealing() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(target);
        Socket socket = new Socket(LOOPBACK, proxy.port())) {
      proxy.stallAfter(2);
      assertThat(exchange(socket, "abcdef", 2)).isEqualTo("ab");
      socket.setSoTimeout(200);
      assertThatThrownBy(() -> exchange(socket, "", 1)).isInstanceOf(SocketTimeoutException.class);
      socket.setSoTimeout(0);
      proxy.heal();
      assertThat(exchange(socket, "", 4)).isEqualTo("cdef");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"h2", "http/1.1"})
  void terminatesTls(String protocol) throws IOException {
    Certificates certificates = Certificates.shared();
    try (FaultProxy proxy = FaultProxy.mutualTls(target, certificates);
        SSLSocket socket = connect(certificates.clientContext(), proxy)) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setApplicationProtocols(new String[] {protocol});
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      assertThat(exchange(socket, "secret", 6)).isEqualTo("secret");
      assertThat(socket.getApplicationProtocol()).isEqualTo(protocol);
    }
  }

  @Test
  void mutualTlsRefusesACallerWithoutAClientCertificate() throws IOException {
    Certificates certificates = Certificates.shared();
    try (FaultProxy proxy = FaultProxy.mutualTls(target, certificates);
        SSLSocket socket = connect(certificates.serverContext(), proxy)) {
      try {
        assertThat(exchange(socket, "secret", 6)).isEmpty();
      } catch (IOException expected) {
        // The refusal shows as an alert or as the end of the stream, whichever arrives first.
      }
      assertThat(proxy.connections()).isOne();
      assertThat(proxy.requestBytes()).isZero();
    }
  }

  private static SSLSocket connect(SSLContext context, FaultProxy proxy) throws IOException {
    return (SSLSocket) context.getSocketFactory().createSocket(LOOPBACK, proxy.port());
  }

  private static String exchange(Socket socket, String request, int length) throws IOException {
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return new String(socket.getInputStream().readNBytes(length), UTF_8);
  }
}
