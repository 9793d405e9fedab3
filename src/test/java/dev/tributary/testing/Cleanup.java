package dev.tributary.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/** What to undo when the JVM exits, latest first. */
final class Cleanup {
  private static final Deque<AutoCloseable> STEPS = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::run, "test-cleanup"));
  }

  private Cleanup() {}

  static void atExit(AutoCloseable step) {
    STEPS.push(step);
  }

  static Path temporaryDirectory() {
    try {
      Path directory = Files.createTempDirectory("tributary-test");
      atExit(() -> delete(directory));
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void run() {
    for (AutoCloseable step : STEPS) {
      try {
        step.close();
      } catch (Exception e) {
        System.err.println("Could not clean up after the tests: " + e);
      }
    }
  }

  private static void delete(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
