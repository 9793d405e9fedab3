package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Command;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.JobFolder;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The job routes, from the real InfluxDB 1.x and a CSV file to Parquet. */
class JobsIT {
  private static final JobFolder JOBS = new JobFolder();
  private static String database;
  private static Tributary process;
  private static Tributary server;

  @BeforeAll
  static void start() {
    Influx1Server influx = Influx1Server.shared();
    database = influx.createDatabase();
    influx.write(database, "cpu,host=a usage=0.5 1\ncpu,host=b usage=0.25 86400000000000");
    Deployment files =
        new Deployment()
            .source("cpu", "influxdb1", influx.url(), Influx1Server.options(database, "cpu"))
            .csv("hosts", "host,owner\na,ann\nb,bob\n")
            .csv("numbers", JobFolder.NUMBERS)
            .pipeline("jobs", "SELECT usage FROM cpu WHERE host = 'a'");
    JOBS.job("archive", "SELECT * FROM cpu", ", mode: incremental, partition_by: [day(time)]")
        .job(
            "runs",
            "SELECT owner, usage FROM cpu JOIN hosts USING (host) WHERE usage > {least}",
            ", mode: overwrite")
        .job("endless", JobFolder.ENDLESS, "")
        .job("late", JobFolder.ENDLESS, "", "execution: {timeout_ms: 50}")
        .job("faulty", "SELECT 1 / (n - 1) FROM numbers", "");
    Keys keys =
        new Keys()
            .add("ops", "job:*", "pipeline:*", "metrics")
            .add("one", "job:faulty")
            .add("app", "pipeline:*");
    process =
        files
            .launch()
            .arguments("--jobs", JOBS.path(), "--jobs-db", JOBS.ledger().toString())
            .environment(Influx1Server.ENVIRONMENT)
            .set("tributary.access.keys-file", keys.writeTo(files))
            .set("tributary.reload.interval", "100ms")
            .set("tributary.query.max-running", 1)
            .set("tributary.query.workers", 1)
            .start();
    server = process.as(Keys.of("ops"));
  }

  @AfterAll
  static void stop() {
    process.close();
  }

  private static String submit(Tributary to, String path, String body) {
    Reply reply = to.post(path, body);
    assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    assertThat(reply.json().fieldNames()).toIterable().containsExactly("run_id", "status");
    assertThat(reply.json().get("status").asText()).isEqualTo("pending");
    return reply.json().get("run_id").asText();
  }

  /** Waits until the run has this status, or has ended with another. */
  private static JsonNode await(Tributary from, String id, String status) {
    Supplier<JsonNode> run = () -> from.get("/jobs/runs/" + id).json();
    Eventually.holds(
        () -> {
          JsonNode now = run.get();
          return now.get("status").asText().equals(status) || now.hasNonNull("finished_at");
        });
    JsonNode reached = run.get();
    assertThat(reached.get("status").asText()).as(reached.toString()).isEqualTo(status);
    return reached;
  }

  private static JsonNode succeeds(String path, String body) {
    return await(server, submit(server, path, body), "succeeded");
  }

  @Test
  void federatedJobIsListedRunAndRecorded() {
    JsonNode job =
        server
            .get("/jobs")
            .json()
            .get("jobs")
            .valueStream()
            .filter(it -> it.get("name").asText().equals("runs"))
            .findAny()
            .orElseThrow();
    assertThat(job.get("parameters")).hasToString("[\"least\"]");
    assertThat(job.at("/destination/mode").asText()).isEqualTo("overwrite");

    JsonNode run = succeeds("/jobs/runs/run", "{\"least\": 0.3, \"ignored\": 1}");
    assertThat(JobFolder.readBack(JOBS.output("runs"), "list((owner, usage))"))
        .isEqualTo("[(ann, 0.5)]");
    assertThat(run.get("parameters")).hasToString("{\"least\":0.3}");
    assertThat(run.get("caller").asText()).isEqualTo("ops");
    assertThat(run.get("rows_written").asInt()).isOne();
    assertThat(run.get("bytes_written").asInt()).isPositive();
    assertThat(run.get("progress").asDouble()).isOne();

    JsonNode later = succeeds("/jobs/runs/run", "{\"least\": 0}");
    assertThat(server.get("/jobs/runs?job=runs").json().get("runs")).containsExactly(later, run);
    assertThat(server.get("/jobs/runs?job=runs&limit=-5").json().get("runs"))
        .containsExactly(later);
    assertThat(server.metric("tributary_job_rows_total{job_name=\"runs\"")).isEqualTo(3);
    assertThat(server.metric("tributary_job_runs_total{job_name=\"runs\",status=\"succeeded\""))
        .isEqualTo(2);
    assertThat(server.metric("tributary_source_rows_total{source=\"hosts\"")).isPositive();
  }

  @Test
  void runExportsAFieldThatIsNewerThanTheServerAndABackfillALatePoint() {
    Influx1Server.shared().write(database, "cpu,host=c idle=7i 864000000000000");
    succeeds("/jobs/archive/run", "{}");
    String summary = "(count(*), sum(idle))";
    assertThat(JobFolder.readBack(JOBS.output("archive"), summary)).isEqualTo("(3, 7)");

    Influx1Server.shared().write(database, "cpu,host=c idle=1i 2");
    JsonNode run = succeeds("/jobs/archive/run?to=1970-01-02", "{}");
    assertThat(run.get("backfill")).hasToString("{\"from\":null,\"to\":\"1970-01-02T00:00:00Z\"}");
    assertThat(JobFolder.readBack(JOBS.output("archive"), summary)).isEqualTo("(4, 8)");
  }

  @Test
  void requestsAreServedBesideARunUntilItIsCancelled() {
    String id = submit(server, "/jobs/endless/run", "{}");
    await(server, id, "running");
    assertThat(server.execute("jobs", "{}").data()).hasToString("[{\"usage\":0.5}]");
    assertThat(server.get("/jobs/execute").data()).hasSize(1);
    assertThat(server.metric("tributary_job_active_runs{job_name=\"endless\",status=\"running\""))
        .isOne();

    Tributary other = process.as(Keys.of("one"));
    other.get("/jobs/runs/" + id).error(404, "unknown_run");
    assertThat(other.get("/jobs/runs?job=endless").json().get("runs")).isEmpty();
    assertThat(cancel(other, id)).isFalse();

    assertThat(cancel(server, id)).isTrue();
    await(server, id, "cancelled");
    assertThat(cancel(server, id)).isFalse();
    assertThat(cancel(server, "nothing")).isFalse();
    Eventually.holds(() -> server.metric("tributary_memory_arrow_used_bytes") == 0);
  }

  private static boolean cancel(Tributary caller, String id) {
    return caller.post("/jobs/runs/" + id + "/cancel", "").json().get("cancelled").booleanValue();
  }

  @Test
  void timeoutFailsTheRun() {
    JsonNode run = await(server, submit(server, "/jobs/late/run", "{}"), "failed");
    assertThat(run.get("error").asText()).contains("timeout of 50 ms");
  }

  @Test
  void jobNeedsItsOwnRight() {
    process.post("/jobs/faulty/run", "{}").error(401, "unauthorized");
    process.as(Keys.of("app")).post("/jobs/faulty/run", "{}").error(403, "forbidden");
    process.as(Keys.of("app")).get("/jobs/runs").error(403, "forbidden");
    Tributary one = process.as(Keys.of("one"));
    one.post("/jobs/archive/run", "{}").error(403, "forbidden");
    assertThat(one.get("/jobs").json().get("jobs"))
        .singleElement()
        .matches(job -> job.get("name").asText().equals("faulty"));
    assertThat(one.get("/q/openapi").text()).contains("/jobs/faulty/run").doesNotContain("archive");
    JsonNode run = await(one, submit(one, "/jobs/faulty/run", "{}"), "failed");
    assertThat(run.get("error").asText()).containsIgnoringCase("division by zero");
  }

  @Test
  void refusedRequestSaysWhyAndLeavesNoRun() {
    int runs = server.get("/jobs/runs").json().get("count").asInt();
    assertThat(server.post("/jobs/nothing/run", "{}").error(404, "unknown_job"))
        .contains("nothing");
    assertThat(server.post("/jobs/runs/run", "{}").error(400, "missing_parameters"))
        .contains("least");
    server.post("/jobs/runs/run", "{\"least\": {}}").error(400, "unsupported_parameter");
    server.post("/jobs/runs/run", "{\"least\": \"x\"}").error(400, "parameter_validation_error");
    server.post("/jobs/runs/run", "{").error(400, "invalid_request");
    server.post("/jobs/faulty/run?from=2020-01-01", "{}").error(400, "invalid_request");
    for (String range :
        List.of(
            "from=",
            "from=soon",
            "to=9999-01-01",
            "from=2020-01-02&to=2020-01-01",
            "form=2020-01-01")) {
      server.post("/jobs/archive/run?" + range, "{}").error(400, "invalid_request");
    }
    server.get("/jobs/runs?limit=many").error(400, "invalid_request");
    assertThat(server.get("/jobs/runs").json().get("count").asInt()).isEqualTo(runs);
    Tributary.examples().get("/jobs").error(503, "jobs_disabled");
  }

  @Test
  void newFileBecomesAJobWithoutARestart() {
    JOBS.job("added", "SELECT 1 AS one", "");
    Eventually.holds(() -> server.get("/jobs").text().contains("\"added\""));
    succeeds("/jobs/added/run", "{}");
    assertThat(server.metric("tributary_job_last_success_timestamp_seconds{job_name=\"added\""))
        .isPositive();
  }

  @Test
  void documentsDescribeWhatIsServed() throws IOException {
    JsonNode run = await(server, submit(server, "/jobs/faulty/run", "{}"), "failed");
    JsonNode schema = server.get("/q/openapi").json().at("/components/schemas/JobRun/properties");
    assertThat(schema.fieldNames()).toIterable().containsExactlyElementsOf(run::fieldNames);

    String metrics =
        server.send(server.request("/q/metrics").header("Accept", "text/plain")).text();
    Command.tool("promtool").with("check", "metrics").reading(metrics).output();
    String manual = Files.readString(Path.of("docs/jobs.md"));
    assertThat(
            Pattern.compile("tributary_jobs?_\\w+")
                .matcher(manual)
                .results()
                .map(MatchResult::group))
        .hasSizeGreaterThan(5)
        .allSatisfy(name -> assertThat(metrics).contains("# HELP " + name + " "));
    run.fieldNames().forEachRemaining(key -> assertThat(manual).contains("`" + key + "`"));
  }

  @Test
  void historyOutlivesAKillAndAShutdown() {
    JobFolder jobs =
        new JobFolder().job("quick", "SELECT 1 AS one", "").job("endless", JobFolder.ENDLESS, "");
    Tributary.Launch launch =
        new Deployment()
            .csv("numbers", JobFolder.NUMBERS)
            .pipeline("one", "SELECT 1")
            .launch()
            .arguments("--jobs", jobs.path(), "--jobs-db", jobs.ledger().toString());
    JsonNode done;
    List<String> unfinished = new ArrayList<>();
    try (Tributary first = launch.start()) {
      done = await(first, submit(first, "/jobs/quick/run", "{}"), "succeeded");
      assertThat(launch.run().err()).contains("jobs.db", "another process");
      unfinished.add(submit(first, "/jobs/endless/run", "{}"));
      unfinished.add(submit(first, "/jobs/endless/run", "{}"));
    }
    try (Tributary second = launch.start()) {
      assertThat(second.get("/jobs/runs/" + done.get("run_id").asText()).json()).isEqualTo(done);
      unfinished.forEach(
          id -> assertThat(await(second, id, "failed").get("error").asText()).contains("died"));
      assertThat(second.metric("tributary_job_last_success_timestamp_seconds")).isPositive();
      await(second, submit(second, "/jobs/endless/run", "{}"), "running");
      second.terminate();
      second.awaitExit();
    }
    assertThat(jobs.ledger()).content().contains("told to end");
  }
}
