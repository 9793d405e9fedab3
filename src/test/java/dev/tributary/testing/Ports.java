package dev.tributary.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports for servers that bind later, or again. They lie below the range from which the kernel
 * serves port 0 and outgoing connections, so that no connection takes one meanwhile.
 */
final class Ports {
  private static final int FIRST = 12_000;
  private static final int COUNT = 20_000;

  // Random, to keep test runs on one machine apart.
  private static int next = ThreadLocalRandom.current().nextInt(COUNT);

  private Ports() {}

  static synchronized int free() {
    for (int tries = 0; tries < COUNT; tries++) {
      int port = FIRST + next++ % COUNT;
      if (isFree(port)) {
        return port;
      }
    }
    throw new IllegalStateException("No port is free");
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
