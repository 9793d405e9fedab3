package dev.tributary;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.JobFolder;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code tributary run}. */
class RunCommandIT {
  private final JobFolder jobs = new JobFolder();
  private final Deployment files =
      new Deployment().csv("numbers", JobFolder.NUMBERS).pipeline("one", "SELECT 1");

  private Tributary.Launch run(String... arguments) {
    return files.launch().arguments("run", "--jobs", jobs.path()).arguments(arguments);
  }

  private static JsonNode outcome(Tributary.Exit exit, int code) {
    assertThat(exit.code()).as(exit.toString()).isEqualTo(code);
    return Reply.parse(exit.out());
  }

  @Test
  void theExampleRunsAsTheManualSays(@TempDir Path directory) throws IOException {
    String example = Files.readString(Path.of("examples/jobs/archive_cpu.yaml"));
    String manual = Files.readString(Path.of("docs/jobs.md"));
    assertThat(example)
        .contains(
            manual
                .substring(manual.indexOf("kind: job"), manual.indexOf("```\n\nRun it"))
                .split("\n"));
    Path output = directory.resolve("cpu");
    Files.writeString(
        directory.resolve("job.yaml"), example.replace("target/archive/cpu", output.toString()));
    List<String> commands =
        manual.lines().filter(line -> line.startsWith("tributary run ")).toList();
    assertThat(commands).hasSize(2);
    for (String command : commands) {
      String[] words =
          command
              .replace("tributary ", "")
              .replace("examples/context.yaml", SampleData.context().toString())
              .replace("examples/jobs", directory.toString())
              .split(" ");
      Tributary.Exit exit =
          Tributary.launch().environment(SampleData.environment()).arguments(words).run();
      assertThat(outcome(exit, 0).get("rows_written").asInt()).isEqualTo(5);
      assertThat(exit.err())
          .contains("[####################] 100% 5 rows", "succeeded")
          .doesNotContain("\r");
      assertThat(JobFolder.readBack(output, "(count(*), max(usage_user))")).isEqualTo("(5, 88.7)");
    }
  }

  @Test
  void valuesTakeTheirParametersTypesAndNoRequestLimitOrOtherSourceMatters() {
    jobs.job(
        "a",
        "SELECT {text} || '!' AS t, {gone} || '' AS g FROM numbers WHERE n IN ({list}) LIMIT {rows}",
        "");
    try (FaultProxy down = FaultProxy.to(Influx1Server.shared().url())) {
      down.down();
      files.source("unused", "influxdb1", down.url(), "database", "d", "measurement", "m");
      Tributary.Exit exit =
          run("a", "-p", "text=1.50", "-p", "gone=null", "--param", "list=[1, 2]", "--param=rows=3")
              .set("tributary.query.timeout", "1ms")
              .run();
      assertThat(outcome(exit, 0).get("status").asText()).isEqualTo("succeeded");
    }
    assertThat(JobFolder.readBack(jobs.output("a"), "(count(*), min(t), count(g))"))
        .isEqualTo("(3, 1.50!, 0)");
  }

  @Test
  void aRetryWithTheSameKeyAppendsNothing() {
    jobs.job("a", "SELECT 1 AS n", "");
    outcome(run("a", "--key", "monday").run(), 0);
    Tributary.Exit retry = run("a", "--key", "monday").run();
    assertThat(outcome(retry, 0).get("rows_written").asInt()).isZero();
    assertThat(retry.err()).contains("An earlier run with this key");
  }

  @Test
  void failureAndRefusalExitWithOne() {
    jobs.job("a", "SELECT 1 / (n - {n}) FROM numbers", "");
    Tributary.Exit failed = run("a", "-p", "n=1").run();
    assertThat(outcome(failed, 1).get("status").asText()).isEqualTo("failed");
    assertThat(failed.err()).containsIgnoringCase("tributary: division by zero");
    assertThat(run("a", "-p", "m=1").run())
        .isEqualTo(
            new Tributary.Exit(1, "", "tributary: Job 'a' has no parameter 'm'; it has [n]\n"));
  }

  @Test
  void wrongCommandLineExitsWithTwo() {
    Map.of(
            "run",
            "name of a job",
            "run a -p n",
            "NAME=VALUE",
            "run a --from soon",
            "'soon'",
            "check --to 2020-01-01",
            "only for run")
        .forEach(
            (line, reason) -> {
              Tributary.Exit exit = Tributary.launch().arguments(line.split(" ")).run();
              assertThat(exit.code()).isEqualTo(2);
              assertThat(exit.err()).hasLineCount(1).contains(reason);
            });
  }

  @Test
  void checkCountsTheJobsAndOpensNoLedger() {
    jobs.job("a", "SELECT n FROM numbers", "");
    Tributary.Exit exit =
        files
            .launch()
            .arguments("check", "--jobs", jobs.path(), "--jobs-db", jobs.ledger().toString())
            .run();
    assertThat(exit)
        .isEqualTo(new Tributary.Exit(0, "OK: sources: 1, pipelines: 1, jobs: 1\n", ""));
    assertThat(jobs.ledger()).doesNotExist();
  }

  @Test
  void signalStopsTheRunAndIsNoSuccess() {
    jobs.job("a", JobFolder.ENDLESS, "");
    try (Tributary process = run("a", "--jobs-db", jobs.ledger().toString()).spawn()) {
      Eventually.holds(() -> Files.exists(jobs.output("a")));
      process.terminate();
      assertThat(process.awaitExit().code()).isEqualTo(143);
    }
    assertThat(jobs.ledger()).content().contains("told to end");
  }
}
