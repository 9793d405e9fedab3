package dev.tributary.job;

import static dev.tributary.job.ScriptedDestination.awaitStop;
import static dev.tributary.job.ScriptedDestination.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Batch;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RunnerTest {
  private static final String PETS = "query: SELECT * FROM pets\ndestination: {script: x}\n";

  private final Deployment files = new Deployment().csv("pets", "pet,legs\ncat,4\nhen,2\n");
  private final ScriptedDestination destination = new ScriptedDestination();
  private final JobFixture fixture =
      new JobFixture(
          files, Map.of(), _ -> destination, new Runner.Limits(2, 2), Ledger.inMemory(100));
  private final Runner runner = fixture.runner();

  @AfterEach
  void close() {
    fixture.close();
  }

  private Status status(String id) {
    return runner.find(id).orElseThrow().status();
  }

  private String running(Job job) {
    String id = fixture.submit(job);
    Eventually.holds(() -> status(id) == Status.RUNNING);
    return id;
  }

  private static void failWhenStopped(Run run) {
    awaitStop(run);
    run.check();
  }

  @Test
  void progressIsLiveAndTheOutcomeKeepsIt() {
    CompletableFuture<Void> proceed = new CompletableFuture<>();
    destination.script =
        run -> {
          run.wrote(rows(run.plan()).size(), 10);
          run.covered(0.25);
          proceed.join();
        };
    String id = fixture.submit(fixture.job("a", PETS));
    assertThat(id).matches("[0-9a-f]{32}");
    Eventually.holds(
        () -> new RunRecord.Progress(2, 10, 0.25).equals(runner.find(id).orElseThrow().progress()));
    proceed.complete(null);
    RunRecord run = fixture.outcome(id);
    assertThat(run.status()).isEqualTo(Status.SUCCEEDED);
    assertThat(run.progress()).isEqualTo(new RunRecord.Progress(2, 10, 1.0));
    assertThat(run.snapshotId()).isEqualTo("v1");
    assertThat(runner.find(id)).contains(run);
    assertThat(runner.cancel(id)).isFalse();
  }

  @Test
  void eachPlanSeesTheColumnsOfThatMoment() {
    Job job = fixture.job("a", PETS);
    files.file("pets.csv", "pet,legs,sound\ncat,4,miaow\n");
    List<List<Object>> seen = new CopyOnWriteArrayList<>();
    destination.script =
        run -> {
          seen.addAll(rows(run.plan()));
          files.file("pets.csv", "pet,legs,sound,tail\ncow,4,moo,true\n");
          seen.addAll(rows(run.plan()));
        };
    assertThat(fixture.run(job).error()).isNull();
    assertThat(seen).containsExactly(List.of("cat", 4L, "miaow"), List.of("cow", 4L, "moo", true));
  }

  @Test
  void refusalLeavesNoRun() throws IOException {
    Job job =
        fixture.job("a", "query: SELECT pet FROM pets WHERE pet = {pet}\ndestination: {script: x}");
    assertThatThrownBy(() -> fixture.submit(job)).hasMessage("Missing required parameters: pet");
    assertThatThrownBy(
            () -> fixture.submit(job, new RunRequest(Map.of("pet", "x".repeat(70_000)), null)))
        .hasMessageContaining("at most 65536");
    RunRequest cat = new RunRequest(Map.of("pet", "cat"), null);
    destination.check =
        query -> {
          throw new JobException(
              JobException.Kind.SCHEMA_MISMATCH, query.fields().getFirst().name());
        };
    assertThatThrownBy(() -> fixture.submit(job, cat)).hasMessage("pet");
    Path csv = files.file("pets.csv", "animal\ncat\n");
    assertThatThrownBy(() -> fixture.submit(job, cat))
        .hasMessageContainingAll("does not fit", "'pet'");
    files.file("pets.csv", "pet\ncat\n");
    assertThatThrownBy(() -> fixture.submit(job, cat)).hasMessage("pet");
    Files.delete(csv);
    assertThatThrownBy(() -> fixture.submit(job, cat))
        .hasMessageContaining("'pets' did not give its tables");
    assertThat(runner.runs()).isEmpty();
  }

  @Test
  void runRecordsTheValuesOfTheQueryAndTheDestinationOnly() {
    destination.parameters = Set.of("folder", "n");
    Job job =
        fixture.job(
            "a",
            """
            query: SELECT pet FROM pets WHERE legs > {n}
            parameters: {n: {default: 3}, folder: {type: string, allowed: [eu, us]}}
            destination: {script: x}
            """);
    assertThatThrownBy(() -> fixture.submit(job)).hasMessageContaining("folder");
    assertThatThrownBy(() -> fixture.submit(job, new RunRequest(Map.of("folder", ".."), null)))
        .hasMessageContaining("one of eu, us");
    destination.script = run -> run.wrote(rows(run.plan()).size(), 0);
    RunRecord run =
        fixture.outcome(
            fixture.submit(job, new RunRequest(Map.of("folder", "eu", "token", "hunter2"), null)));
    assertThat(run.parameters().fieldNames()).toIterable().containsExactly("n", "folder");
    assertThat(run.progress().rows()).isOne();
  }

  @Test
  void runsOfOneJobTakeTurnsAndTheQueueIsBounded() {
    destination.script = RunnerTest::failWhenStopped;
    Job a = fixture.job("a", PETS);
    String first = running(a);
    String second = fixture.submit(a);
    String other = running(fixture.job("b", PETS));
    String third = fixture.submit(fixture.job("c", PETS));
    assertThat(List.of(status(second), status(third))).containsOnly(Status.PENDING);
    assertThatThrownBy(() -> fixture.submit(a))
        .hasMessage("Too many runs: 2 are going on and 2 wait");

    assertThat(runner.cancel(other)).isTrue();
    Eventually.holds(() -> status(third) == Status.RUNNING);
    assertThat(status(second)).isEqualTo(Status.PENDING);
    runner.cancel(first);
    Eventually.holds(() -> status(second) == Status.RUNNING);
    assertThat(runner.runs().map(RunRecord::id)).containsExactly(third, other, second, first);
  }

  @Test
  void cancelledPendingRunNeverStarts() {
    destination.script = RunnerTest::failWhenStopped;
    Job job = fixture.job("a", PETS);
    running(job);
    String id = fixture.submit(job);
    assertThat(runner.cancel(id)).isTrue();
    assertThat(status(id)).isEqualTo(Status.CANCELLED);
    assertThat(fixture.outcome(id).startedAt()).isNull();
  }

  @Test
  void cancellationEndsEveryReadingAndLeavesHeldBatchesValid() {
    files.file("pets.csv", "legs\n" + "4\n".repeat(2000));
    Job job =
        fixture.job(
            "a",
            "query: SELECT a.legs + b.legs + c.legs FROM pets a, pets b, pets c\ndestination: {script: x}");
    CompletableFuture<Object> afterwards = new CompletableFuture<>();
    destination.script =
        run -> {
          JobQuery query = run.plan();
          try (Rows one = query.read();
              Rows two = query.read()) {
            Batch held = one.next();
            run.wrote(1, 0);
            assertThatThrownBy(() -> Stream.generate(two::next).forEach(Batch::close))
                .hasMessage("The run was cancelled");
            afterwards.complete(held.column(0).get(0));
            query.read();
          }
        };
    String id = running(job);
    Eventually.holds(() -> runner.find(id).orElseThrow().progress().rows() == 1);
    runner.cancel(id);
    assertThat(fixture.outcome(id).status()).isEqualTo(Status.CANCELLED);
    assertThat(afterwards).isCompletedWithValue(12L);
  }

  @Test
  void runThatCommitsDespiteACancellationHasSucceeded() {
    CompletableFuture<Void> committing = new CompletableFuture<>();
    destination.script =
        run -> {
          committing.complete(null);
          awaitStop(run);
        };
    String id = fixture.submit(fixture.job("a", PETS));
    committing.join();
    runner.cancel(id);
    assertThat(fixture.outcome(id).status()).isEqualTo(Status.SUCCEEDED);
  }

  @Test
  void timeoutFailsTheRun() {
    destination.script = RunnerTest::failWhenStopped;
    RunRecord run = fixture.run(fixture.job("a", PETS + "execution: {timeout_ms: 1}"));
    assertThat(run.status()).isEqualTo(Status.FAILED);
    assertThat(run.error()).contains("timeout of 1 ms");
  }

  @Test
  void onlyOurOwnFailuresAreQuoted() {
    Job job = fixture.job("a", "query: SELECT 1 / (legs - 2) FROM pets\ndestination: {script: x}");
    assertThat(fixture.run(job).error()).containsIgnoringCase("division by zero");
    destination.script =
        _ -> {
          throw new IllegalStateException("hunter2");
        };
    assertThat(fixture.run(job).error())
        .contains("IllegalStateException")
        .doesNotContain("hunter2");
  }

  @Test
  void shutdownFailsRunningAndWaitingRuns() {
    destination.script = RunnerTest::failWhenStopped;
    Job job = fixture.job("a", PETS);
    running(job);
    fixture.submit(job);
    runner.close(Duration.ofMinutes(1));
    assertThat(runner.runs())
        .hasSize(2)
        .allMatch(run -> run.status() == Status.FAILED && run.error().contains("told to end"));
    assertThatThrownBy(() -> fixture.submit(job)).hasMessageContaining("shutting down");
  }
}
