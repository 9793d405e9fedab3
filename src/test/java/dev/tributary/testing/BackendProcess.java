package dev.tributary.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One run of {@code scripts/backend}. It ends with this JVM, because its stdin then closes. */
final class BackendProcess {
  // The first run on a machine downloads the backend.
  private static final Duration START_LIMIT = Duration.ofMinutes(15);

  private BackendProcess() {}

  /** Starts a backend and waits until it listens on {@code port}. Gives a way to stop it early. */
  static Runnable start(int port, String... arguments) {
    try {
      Path log = Cleanup.temporaryDirectory().resolve("log");
      List<String> command = new ArrayList<>(List.of("scripts/backend"));
      command.addAll(List.of(arguments));
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      Cleanup.atExit(() -> stop(process));
      Instant limit = Instant.now().plus(START_LIMIT);
      while (!listens(port)) {
        if (process.waitFor(50, TimeUnit.MILLISECONDS) || Instant.now().isAfter(limit)) {
          throw new IllegalStateException(command + " did not start:\n" + Files.readString(log));
        }
      }
      return process::destroyForcibly;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  private static void stop(Process process) throws IOException, InterruptedException {
    process.getOutputStream().close();
    if (!process.waitFor(10, TimeUnit.SECONDS)) {
      process.destroyForcibly();
    }
  }
}
