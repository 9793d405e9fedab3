package dev.tributary.api;

import static java.util.Objects.requireNonNull;

import dev.tributary.exec.Observer;
import dev.tributary.job.JobService;
import dev.tributary.job.RunListener;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.job.Runner;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The meters of jobs. */
@Singleton
final class JobMetrics implements RunListener {
  /** Prometheus puts a label {@code job} of its own on every series. */
  private static final String JOB = "job_name";

  /** After the observers without a priority, one of which loads the jobs. */
  private static final int AFTER_LOADING = Interceptor.Priority.LIBRARY_AFTER;

  private final MeterRegistry meters;
  private final Metrics sources;
  private final Map<String, AtomicLong> lastSuccess = new ConcurrentHashMap<>();

  JobMetrics(MeterRegistry meters, Metrics sources) {
    this.meters = meters;
    this.sources = sources;
  }

  static void start(
      @Observes @Priority(AFTER_LOADING) StartupEvent event,
      JobService.Provider provider,
      JobMetrics metrics) {
    provider.find().ifPresent(metrics::follow);
  }

  private void follow(JobService service) {
    service.runner().listen(this);
    service.jobs().watch(job -> register(job.name(), service.runner()));
    Gauge.builder("tributary.jobs.reload.failing", () -> service.jobs().reloadFailing() ? 1 : 0)
        .description("1 while the job files on disk are refused and older ones are served")
        .register(meters);
  }

  /** Series start at zero when their job is loaded, so that a rate sees the first run. */
  private void register(String job, Runner runner) {
    if (lastSuccess.containsKey(job)) {
      return;
    }
    Supplier<Stream<RunRecord>> runs = () -> runner.runs().filter(run -> run.job().equals(job));
    AtomicLong success =
        new AtomicLong(runs.get().mapToLong(JobMetrics::succeededAt).max().orElse(0));
    lastSuccess.put(job, success);
    gauge(
            "last.success.timestamp.seconds",
            "When a run last succeeded; 0 if none has",
            job,
            success::get)
        .register(meters);
    gauge(
            "progress.ratio",
            "The share of its time range that the running run has done",
            job,
            () -> runs.get().mapToDouble(JobMetrics::share).sum())
        .register(meters);
    for (Status status : Status.values()) {
      if (status.isFinal()) {
        outcomes(job, status);
      } else {
        gauge(
                "active.runs",
                "Runs that wait or go on",
                job,
                () -> runs.get().filter(run -> run.status() == status).count())
            .tag("status", status.label())
            .register(meters);
      }
    }
    duration(job);
    wrote(job, 0, 0);
  }

  @Override
  public Observer observer() {
    return new Observation(sources, null, Duration.ZERO, "", "");
  }

  @Override
  public void wrote(String job, long rows, long bytes) {
    counter("rows", "Rows that runs have written", job).register(meters).increment((double) rows);
    counter("bytes", "Bytes that runs have written", job)
        .register(meters)
        .increment((double) bytes);
  }

  @Override
  public void ended(RunRecord run) {
    outcomes(run.job(), run.status()).increment();
    if (run.startedAt() != null && run.finishedAt() != null) {
      duration(run.job()).record(Duration.between(run.startedAt(), run.finishedAt()));
    }
    requireNonNull(lastSuccess.get(run.job())).accumulateAndGet(succeededAt(run), Math::max);
  }

  private static long succeededAt(RunRecord run) {
    return run.status() == Status.SUCCEEDED && run.finishedAt() != null
        ? run.finishedAt().getEpochSecond()
        : 0;
  }

  private static double share(RunRecord run) {
    RunRecord.Progress progress = run.status() == Status.RUNNING ? run.progress() : null;
    return progress == null || progress.share() == null ? 0 : progress.share();
  }

  private Counter outcomes(String job, Status status) {
    return counter("runs", "Runs that have ended, by outcome", job)
        .tag("status", status.label())
        .register(meters);
  }

  private Timer duration(String job) {
    return Timer.builder("tributary.job.run.duration")
        .description("From a run's start to its end")
        .tag(JOB, job)
        .register(meters);
  }

  private static Counter.Builder counter(String name, String description, String job) {
    return Counter.builder("tributary.job." + name).description(description).tag(JOB, job);
  }

  private static Gauge.Builder<?> gauge(
      String name, String description, String job, Supplier<Number> value) {
    return Gauge.builder("tributary.job." + name, value).description(description).tag(JOB, job);
  }
}
