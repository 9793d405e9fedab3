package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/** A request on a socket of its own, for callers who are slow, leave, or speak HTTP/1.0. */
public final class RawCall implements AutoCloseable {
  private final Socket socket = new Socket();

  /** Sends this text, and reads nothing yet. The socket takes little of an unread response. */
  public RawCall(Tributary server, String request) {
    try {
      socket.setReceiveBufferSize(64 << 10);
      socket.setSoTimeout(120_000);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
      socket.getOutputStream().write(request.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code headers} are whole lines, without their ends. */
  public static RawCall post(Tributary server, String path, String json, String... headers) {
    StringBuilder request = new StringBuilder("POST " + path + " HTTP/1.1\r\nHost: localhost\r\n");
    for (String header : headers) {
      request.append(header).append("\r\n");
    }
    request.append("Content-Type: application/json\r\nContent-Length: ");
    return new RawCall(server, request + "" + json.getBytes(UTF_8).length + "\r\n\r\n" + json);
  }

  /** The next bytes of the response, or fewer if the server closes the connection. */
  public String read(int count) {
    try {
      return new String(socket.getInputStream().readNBytes(count), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int status() {
    return Integer.parseInt(read(12).substring(9));
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
