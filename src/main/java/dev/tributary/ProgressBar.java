package dev.tributary;

import dev.tributary.job.RunRecord;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;

/** A run's progress: one line that is redrawn on a terminal, and a line now and then in a log. */
final class ProgressBar {
  private static final int WIDTH = 20;
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);
  private static final String ERASE_REST = "\033[K";

  private final PrintStream out;
  private final boolean terminal;
  private Duration nextLine = LOG_INTERVAL;

  ProgressBar(PrintStream out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  static ProgressBar onStandardError() {
    return new ProgressBar(System.err, isTerminal());
  }

  /** {@code System.console()} tells only of the other two streams, so it is the last resort. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.matches("/dev/(pts/|tty|console).*");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }

  void show(RunRecord run, Duration elapsed) {
    boolean last = run.status().isFinal();
    if (terminal) {
      out.print("\r" + line(run, elapsed) + ERASE_REST + (last ? "\n" : ""));
    } else if (last || elapsed.compareTo(nextLine) >= 0) {
      out.println(line(run, elapsed));
      nextLine = elapsed.plus(LOG_INTERVAL);
    }
    out.flush();
  }

  /** It fits 80 columns, since a line that wraps cannot be redrawn. */
  private static String line(RunRecord run, Duration elapsed) {
    RunRecord.Progress progress =
        Objects.requireNonNullElse(run.progress(), new RunRecord.Progress(0, 0, null));
    return String.format(
        Locale.ROOT,
        "%s%,d rows, %.1f MiB, %d:%02d %s",
        progress.share() == null ? "" : bar(progress.share()),
        progress.rows(),
        progress.bytes() / (double) (1 << 20),
        elapsed.toMinutes(),
        elapsed.toSecondsPart(),
        run.status().label());
  }

  private static String bar(double share) {
    int filled = (int) (share * WIDTH);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%% ",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        (int) (share * 100));
  }
}
