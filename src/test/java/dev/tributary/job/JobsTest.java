package dev.tributary.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.testing.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobsTest {
  private static final String SPEC = "query: SELECT pet FROM pets\ndestination: {script: x}\n";
  private static final JobFixture FIXTURE =
      new JobFixture(
          new Deployment().csv("pets", "pet\ncat\n"), Map.of(), _ -> new ScriptedDestination());

  @TempDir Path directory;

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  private void write(String file, String name, String spec) throws IOException {
    Files.writeString(directory.resolve(file), JobFixture.yaml(name, spec));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          query: SELECT 1                                        | 4 | spec.destination: is required
          destination: {script: x}                               | 4 | spec.query: is required
          query: SELECT 1;destination: {}                        | 5 | spec.destination.script: is required
          query: SELECT 1;destination: {table: t}                | 5 | spec.destination.script: is required: a destination has script
          query: SELECT 1;destination: out                       | 5 | spec.destination: must hold
          destination: {script: x};query: SELECT pat FROM pets   | 5 | spec.query:
          destination: {script: x};query: SELECT 1;mode: append  | 6 | spec.mode: is not a known key
          destination: {script: x};query: DELETE FROM pets       | 5 | spec.query:
          destination: {script: x};query: EXPLAIN SELECT 1       | 5 | spec.query: EXPLAIN
          destination: {script: x};query: SELECT 1;execution: {timeout_ms: 5s} | 6 | spec.execution.timeout_ms: must be
          destination: {script: x};query: SELECT 1;execution: {timeout_ms: 0}  | 6 | spec.execution.timeout_ms: must be
          destination: {script: x};query: SELECT 1;parameters: {n: {default: 1}} | 5 | spec.parameters:
          destination: {script: x};query: SELECT {t};parameters: {t: {claim: org}} | 6 | spec.parameters.t: cannot be bound to a claim
          """)
  void refusalNamesTheFileTheLineAndTheKey(String spec, int line, String reason)
      throws IOException {
    write("a.yaml", "a", spec.replace(';', '\n'));
    assertThatThrownBy(() -> FIXTURE.load(directory))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("a.yaml:" + line + ": job 'a': " + reason);
  }

  @Test
  void twoJobsCannotShareAName() throws IOException {
    write("a.yaml", "same", SPEC);
    write("b.yml", "same", SPEC);
    assertThatThrownBy(() -> FIXTURE.load(directory))
        .hasMessageContainingAll("b.yml:2", "already used", "a.yaml");
  }

  @Test
  void changedFilesAreTakenOnceSettledAndRefusedOnesAreNot() throws IOException {
    write("a.yaml", "a", SPEC);
    Jobs jobs = FIXTURE.load(directory);
    write("b.yaml", "b", SPEC);
    jobs.poll();
    assertThat(jobs.all()).extracting(Job::name).containsExactly("a");
    jobs.poll();
    assertThat(jobs.all()).extracting(Job::name).containsExactly("a", "b");

    write("b.yaml", "c", "query: SELECT");
    jobs.poll();
    jobs.poll();
    assertThat(jobs.reloadFailing()).isTrue();
    assertThat(jobs.all()).extracting(Job::name).containsExactly("a", "b");

    Files.delete(directory.resolve("b.yaml"));
    jobs.poll();
    jobs.poll();
    assertThat(jobs.reloadFailing()).isFalse();
    assertThatThrownBy(() -> jobs.named("b")).hasMessage("There is no job 'b'");
  }
}
