package dev.tributary;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.job.Job;
import dev.tributary.job.JobException;
import dev.tributary.job.JobService;
import dev.tributary.job.RunJson;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRequest;
import dev.tributary.job.Runner;
import dev.tributary.pipeline.Pipeline;
import io.quarkus.runtime.QuarkusApplication;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The {@code run} command. It shows progress on standard error, prints the finished run as JSON on
 * standard output, and exits with 0 only if the run succeeded.
 */
public final class RunCommand implements QuarkusApplication {
  private static final long REDRAW_MILLIS = 200;

  private final JobService.Provider provider;

  RunCommand(JobService.Provider provider) {
    this.provider = provider;
  }

  @Override
  public int run(String... args) throws InterruptedException, ExecutionException {
    Arguments.Order order = requireNonNull(((Arguments.Start) Arguments.parse(args)).order());
    try {
      JobService service = provider.require();
      Job job = service.jobs().named(order.job());
      RunRequest request =
          new RunRequest(values(job, order.parameters()), order.backfill(), order.key());
      RunRecord outcome =
          follow(service.runner(), service.runner().submit(job, request, null).id());
      System.out.println(RunJson.of(outcome));
      return outcome.status() == RunRecord.Status.SUCCEEDED ? 0 : fail(outcome.error());
    } catch (JobException | QueryException refusal) {
      return fail(refusal.getMessage());
    }
  }

  private static int fail(@Nullable String reason) {
    System.err.println("tributary: " + reason);
    return 1;
  }

  private static Map<String, @Nullable Object> values(Job job, Map<String, String> typed) {
    Map<String, Type> types = new LinkedHashMap<>();
    job.inputs().open().forEach(parameter -> types.put(parameter.name(), parameter.type()));
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    typed.forEach(
        (name, text) -> {
          Type type = types.get(name);
          // Were it ignored, a misspelt name would run the job with a default.
          if (type == null && job.query() instanceof Pipeline.Ready) {
            throw new JobException(
                JobException.Kind.INVALID_REQUEST,
                "Job '%s' has no parameter '%s'; it has %s"
                    .formatted(job.name(), name, types.keySet()));
          }
          Object json = RunJson.argument(text);
          boolean scalar = type != null && !type.isNested() && !type.equals(Type.NULL);
          values.put(name, scalar && json != null && !(json instanceof String) ? text : json);
        });
    return values;
  }

  private static RunRecord follow(Runner runner, String id)
      throws InterruptedException, ExecutionException {
    ProgressBar bar = ProgressBar.onStandardError();
    CompletableFuture<RunRecord> outcome = runner.outcome(id);
    long start = System.nanoTime();
    while (true) {
      try {
        RunRecord run = outcome.get(REDRAW_MILLIS, MILLISECONDS);
        bar.show(run, Duration.ofNanos(System.nanoTime() - start));
        return run;
      } catch (TimeoutException stillGoing) {
        runner
            .find(id)
            .filter(run -> !run.status().isFinal())
            .ifPresent(run -> bar.show(run, Duration.ofNanos(System.nanoTime() - start)));
      }
    }
  }
}
