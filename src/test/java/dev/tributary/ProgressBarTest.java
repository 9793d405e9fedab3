package dev.tributary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRecord.Progress;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.testing.Reply;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  private final ByteArrayOutputStream text = new ByteArrayOutputStream();

  private static RunRecord run(Status status, Progress progress) {
    return new RunRecord(
        "id",
        "job",
        null,
        Reply.parse("{}"),
        null,
        Instant.EPOCH,
        status,
        null,
        null,
        progress,
        null,
        null,
        null);
  }

  @Test
  void terminalHasOneLineThatIsRedrawn() {
    ProgressBar bar = new ProgressBar(new PrintStream(text, false, UTF_8), true);
    bar.show(run(Status.PENDING, null), Duration.ZERO);
    bar.show(run(Status.FAILED, new Progress(4_512_000, 3 << 19, 0.459)), Duration.ofSeconds(64));
    assertThat(text.toString(UTF_8))
        .isEqualTo(
            "\r0 rows, 0.0 MiB, 0:00 pending\033[K"
                + "\r[#########-----------]  45% 4,512,000 rows, 1.5 MiB, 1:04 failed\033[K\n");
  }

  @Test
  void logHasALineEveryTenSecondsAndAtTheEnd() {
    ProgressBar bar = new ProgressBar(new PrintStream(text, false, UTF_8), false);
    for (int second = 0; second <= 25; second++) {
      Status status = second < 25 ? Status.RUNNING : Status.CANCELLED;
      bar.show(run(status, new Progress(second, 0, null)), Duration.ofSeconds(second));
    }
    assertThat(text.toString(UTF_8).lines())
        .containsExactly(
            "10 rows, 0.0 MiB, 0:10 running",
            "20 rows, 0.0 MiB, 0:20 running",
            "25 rows, 0.0 MiB, 0:25 cancelled");
  }
}
