package dev.tributary.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.job.RunRecord.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  /** Users have ledgers like it, so it is never edited. A new format gets a sample of its own. */
  private static final Path SAMPLE = Path.of("src/test/resources/job/ledger-v1.jsonl");

  @TempDir Path directory;

  private Path file() {
    return directory.resolve("jobs.db");
  }

  private List<RunRecord> reopened() {
    try (Ledger ledger = open(file(), 100)) {
      return ledger.newestFirst().toList();
    }
  }

  private static RunRecord finished(Ledger ledger, String job) {
    RunRecord run = RunRecord.pending(job, null, new RunRequest(Map.of(), null));
    ledger.add(run);
    ledger.update(run.started());
    RunRecord ended = run.started().ended(Status.SUCCEEDED, "1", null);
    ledger.update(ended);
    return ended;
  }

  private static Ledger open(Path path, int history) {
    return Ledger.open(path, history, run -> run.died(""));
  }

  @Test
  void theFirstFormatOpensWithEveryValue() throws IOException {
    Files.copy(SAMPLE, file());
    List<String> lines = Files.readAllLines(SAMPLE);
    List<RunRecord> runs = reopened();
    assertThat(runs.subList(1, 4))
        .map(run -> RunJson.of(run).toString())
        .containsExactly(lines.get(3), lines.get(2), lines.get(4));
    assertThat(runs.getFirst().status()).isEqualTo(Status.FAILED);
    assertThat(runs.getFirst().error()).contains("process died");
    assertThat(reopened()).isEqualTo(runs);
  }

  @Test
  void crashAtAnyByteOfAWriteLosesOnlyThatWrite() throws IOException {
    byte[] whole = Files.readAllBytes(SAMPLE);
    int start = whole.length - Files.readAllLines(SAMPLE).getLast().length() - 1;
    for (int length = start; length < whole.length - 1; length++) {
      Files.write(file(), Arrays.copyOf(whole, length));
      try (LedgerFile torn = LedgerFile.lock(file())) {
        assertThat(torn.read()).hasSize(4);
      }
    }
    // After a power cut, a file can have its new length but not its new content.
    Files.write(file(), Arrays.copyOf(Arrays.copyOf(whole, start + 9), whole.length));
    Files.writeString(directory.resolve("jobs.db.new"), "half a rewrite");
    try (Ledger ledger = open(file(), 100)) {
      finished(ledger, "next");
    }
    assertThat(reopened())
        .extracting(RunRecord::job)
        .containsExactly("next", "rollup", "rollup", "archive_cpu");
  }

  @Test
  void fileThatItDoesNotUnderstandIsRefusedAndLeftAlone() throws IOException {
    String sample = Files.readString(SAMPLE);
    Map<String, String> reasons =
        Map.of(
            "SQLite format 3\0",
            "not a ledger",
            sample.replace("\"version\":1", "\"version\":2"),
            "format version 2",
            sample.replace("\"failed\"", "\"fai"),
            "line 3 is damaged");
    for (var entry : reasons.entrySet()) {
      Files.writeString(file(), entry.getKey());
      assertThatThrownBy(this::reopened)
          .isInstanceOf(ConfigException.class)
          .hasMessageContainingAll("jobs.db", entry.getValue());
      assertThat(Files.readString(file())).isEqualTo(entry.getKey());
    }
    assertThatThrownBy(() -> open(directory, 1)).hasMessageContaining("not a file");
    assertThatThrownBy(() -> open(file().resolve("below"), 1)).hasMessageContaining("is a file");
  }

  @Test
  void onlyOneHolderAndOnlyItsOwnerReadsIt() throws IOException {
    try (Ledger _ = open(file(), 1)) {
      assertThatThrownBy(this::reopened).hasMessageContaining("another process");
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
  }

  @Test
  void frequentJobKeepsTheFileSmallAndDoesNotPushOutARareOne() throws IOException {
    List<RunRecord> runs = new ArrayList<>();
    try (Ledger ledger = open(file(), 2)) {
      runs.add(finished(ledger, "rare"));
      for (int i = 0; i < 20; i++) {
        runs.add(finished(ledger, "frequent"));
      }
    }
    assertThat(Files.readAllLines(file())).hasSizeLessThan(20);
    try (Ledger ledger = open(file(), 2)) {
      assertThat(ledger.newestFirst()).containsExactly(runs.get(20), runs.get(19), runs.get(0));
    }
  }

  @Test
  void diskThatRefusesTakesNoNewRunAndLosesNoOutcome() throws IOException {
    RunRecord run = RunRecord.pending("a", null, new RunRequest(Map.of(), null));
    RunRecord ended = run.ended(Status.SUCCEEDED, null, null);
    try (Ledger ledger = open(file(), 100)) {
      ledger.add(run);
      Files.delete(file());
      Files.createDirectory(file());
      ledger.update(ended);
      assertThatThrownBy(() -> finished(ledger, "b")).hasMessageContaining("cannot be written");
      assertThat(ledger.newestFirst()).containsExactly(ended);
      Files.delete(file());
    }
    assertThat(reopened()).containsExactly(ended);
  }
}
