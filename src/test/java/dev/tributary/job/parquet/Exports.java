package dev.tributary.job.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Timestamps;
import dev.tributary.job.Job;
import dev.tributary.job.JobFixture;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.job.RunRequest;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.SampleData;
import java.util.HashMap;
import java.util.Map;

/** Export jobs in this process, over a measurement {@code cpu} and whatever else a test adds. */
final class Exports implements AutoCloseable {
  final InfluxServer influx = InfluxServer.shared();
  final String database = influx.createDatabase();
  final Deployment sources = new Deployment().influx(influx.url(), database, "cpu");
  final Map<String, String> environment = new HashMap<>(SampleData.environment());
  private JobFixture fixture;

  Exports() {
    environment.putAll(Influx1Server.ENVIRONMENT);
    environment.putAll(MinioServer.environment(MinioServer.shared().url()));
  }

  /** Writes points whose lines end in a time such as {@code 2024-01-01T10:00}. */
  void write(String... lines) {
    influx.write(database, lineProtocol(lines));
  }

  static String lineProtocol(String... lines) {
    StringBuilder text = new StringBuilder();
    for (String line : lines) {
      int time = line.lastIndexOf(' ') + 1;
      text.append(line, 0, time).append(Timestamps.parse(line.substring(time))).append('\n');
    }
    return text.toString();
  }

  /** Empties the database, as a retention period does in the end. */
  void dropPoints() {
    influx.dropDatabase(database);
  }

  /** The sources are read when this is first called. */
  JobFixture fixture() {
    if (fixture == null) {
      fixture =
          new JobFixture(
              sources, environment, vertx -> new ParquetDestinationType(vertx, environment));
    }
    return fixture;
  }

  /** {@code keys} are the destination's others, in YAML's flow style. */
  static String spec(String query, String path, String keys) {
    return "query: |\n  %s\ndestination: {path: '%s', %s}".formatted(query, path, keys);
  }

  Job job(String query, Place place, String keys) {
    return fixture().job("archive", spec(query, place.path(), keys));
  }

  RunRecord run(Job job, RunRequest request) {
    return fixture().outcome(fixture().submit(job, request));
  }

  RunRecord succeed(Job job) {
    return succeeded(fixture().run(job));
  }

  static RunRecord succeeded(RunRecord run) {
    assertThat(run.status()).as(run.error()).isEqualTo(Status.SUCCEEDED);
    return run;
  }

  /** Gives the error. */
  String fail(Job job) {
    RunRecord run = fixture().run(job);
    assertThat(run.status()).isEqualTo(Status.FAILED);
    return run.error();
  }

  @Override
  public void close() {
    if (fixture != null) {
      fixture.close();
    }
    influx.dropDatabase(database);
  }
}
