package dev.tributary.job;

import dev.tributary.batch.Batch;
import dev.tributary.config.JobDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The destination {@code script}, which does what a test tells it to. */
final class ScriptedDestination implements DestinationType, Destination {
  volatile Consumer<Run> script = run -> rows(run.plan());
  volatile Consumer<JobQuery> check = _ -> {};
  volatile Set<String> parameters = Set.of();

  static List<List<Object>> rows(JobQuery query) {
    List<List<Object>> rows = new ArrayList<>();
    try (Rows reading = query.read()) {
      for (Batch batch; (batch = reading.next()) != null; batch.close()) {
        rows.addAll(dev.tributary.testing.Rows.of(batch));
      }
    }
    return rows;
  }

  /** Returns once the run has been told to stop. */
  static void awaitStop(Run run) {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    run.onStop(() -> stopped.complete(null));
    stopped.join();
  }

  @Override
  public String key() {
    return "script";
  }

  @Override
  public Destination create(JobDefinition job) {
    return this;
  }

  @Override
  public Map<String, Object> describe() {
    return Map.of();
  }

  @Override
  public Set<String> parameters() {
    return parameters;
  }

  @Override
  public void check(JobQuery query, RunRequest request) {
    check.accept(query);
  }

  @Override
  public String write(Run run) {
    script.accept(run);
    return "v1";
  }
}
