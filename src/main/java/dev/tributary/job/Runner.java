package dev.tributary.job;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tributary.batch.Memory;
import dev.tributary.job.JobException.Kind;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.pipeline.HeldQuery;
import dev.tributary.pipeline.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks, queues and carries out runs. They start in order of arrival, and those of one job never
 * overlap. They take no turn from requests, and no request's limit applies to them.
 */
public final class Runner {
  /**
   * What all runs share.
   *
   * @param slices how many slices one run reads at once
   */
  public record Services(Registry registry, Memory memory, Ledger ledger, int slices) {}

  /** How many runs may go on at once, and how many more may wait. */
  public record Limits(int maxRunning, int maxQueued) {}

  private static final System.Logger LOG = System.getLogger(Runner.class.getName());

  /** The ledger keeps each run's parameters in memory. */
  private static final int MAX_PARAMETER_CHARS = 64 << 10;

  private final Services services;
  private final Limits limits;
  private final Map<String, ActiveRun> active = new ConcurrentHashMap<>();
  private final List<ActiveRun> waiting = new ArrayList<>();
  private final Set<String> runningJobs = new HashSet<>();
  private volatile RunListener listener = RunListener.NONE;
  private boolean closed;

  public Runner(Services services, Limits limits) {
    this.services = services;
    this.limits = limits;
  }

  public void listen(RunListener next) {
    listener = next;
  }

  /**
   * Checks a request against the sources and the destination, then records and queues its run. It
   * blocks. A refusal is a {@link JobException} or a {@link QueryException}, and leaves no run.
   */
  public RunRecord submit(Job job, RunRequest given, @Nullable String caller) {
    RunRequest request = checked(job, given);
    RunRecord record = RunRecord.pending(job.name(), caller, request);
    if (record.parameters().toString().length() > MAX_PARAMETER_CHARS) {
      throw new JobException(
          Kind.INVALID_REQUEST,
          "A run's parameters may have at most " + MAX_PARAMETER_CHARS + " characters as JSON");
    }
    enqueue(new ActiveRun(job, request, record, services, listener));
    return record;
  }

  private RunRequest checked(Job job, RunRequest given) {
    try (HeldQuery query =
        HeldQuery.afresh(
            services.registry(), job.query().definition(), new CompletableFuture<>())) {
      // A job's file may not name a claim.
      Map<String, @Nullable Object> values =
          job.with(query.pipeline()).inputs().resolve(given.parameters(), claim -> claim);
      RunRequest request = new RunRequest(values, given.backfill(), given.key());
      JobQuery unread =
          new PlannedQuery(
              query.bind(request.parameters()),
              _ -> {
                throw new IllegalStateException("A check does not read");
              });
      job.destination().check(unread, request);
      return request;
    }
  }

  private synchronized void enqueue(ActiveRun run) {
    if (closed) {
      throw new JobException(Kind.OVERLOADED, "The process is shutting down");
    }
    if (waiting.size() >= limits.maxQueued() && !mayStart(run)) {
      throw new JobException(
          Kind.OVERLOADED,
          "Too many runs: %d are going on and %d wait"
              .formatted(runningJobs.size(), waiting.size()));
    }
    services.ledger().add(run.current());
    active.put(run.id(), run);
    waiting.add(run);
    startThoseDue();
  }

  private boolean mayStart(ActiveRun run) {
    return runningJobs.size() < limits.maxRunning() && !runningJobs.contains(run.current().job());
  }

  private void startThoseDue() {
    for (ActiveRun run : List.copyOf(waiting)) {
      if (!closed && mayStart(run)) {
        waiting.remove(run);
        runningJobs.add(run.current().job());
        Thread.ofPlatform().name("tributary-run-" + run.id()).daemon().start(() -> execute(run));
      }
    }
  }

  private void execute(ActiveRun run) {
    RunRecord outcome = run.execute();
    synchronized (this) {
      runningJobs.remove(outcome.job());
      end(run, outcome);
      startThoseDue();
    }
  }

  private void end(ActiveRun run, RunRecord outcome) {
    listener.ended(outcome);
    services.ledger().update(outcome);
    active.remove(run.id());
    // The reason stays out of the log: it may quote the caller's values.
    LOG.log(
        outcome.status() == Status.FAILED ? WARNING : INFO,
        () -> "Run %s of job '%s' %s".formatted(run.id(), outcome.job(), outcome.status().label()));
    run.ended().complete(outcome);
  }

  /** The run as it is now, if the ledger still has it. It does not block. */
  public Optional<RunRecord> find(String id) {
    return services.ledger().find(id).map(this::live);
  }

  /** All runs that the ledger has, newest first. It does not block. */
  public Stream<RunRecord> runs() {
    return services.ledger().newestFirst().map(this::live);
  }

  private RunRecord live(RunRecord stored) {
    ActiveRun run = stored.status().isFinal() ? null : active.get(stored.id());
    return run == null ? stored : run.current();
  }

  /** Completes with the outcome of a run that the ledger has. */
  public CompletableFuture<RunRecord> outcome(String id) {
    ActiveRun run = active.get(id);
    return run != null
        ? run.ended().copy()
        : CompletableFuture.completedFuture(find(id).orElseThrow());
  }

  /** Asks a run to stop, and says whether it had not yet ended. It blocks. */
  public boolean cancel(String id) {
    ActiveRun run;
    synchronized (this) {
      run = active.get(id);
    }
    if (run != null) {
      stop(run, Status.CANCELLED, "The run was cancelled");
    }
    return run != null;
  }

  private void stop(ActiveRun run, Status status, String reason) {
    run.stop(status, reason);
    synchronized (this) {
      if (waiting.remove(run)) {
        end(run, run.asStopped());
      }
    }
  }

  /** Fails all runs, gives their destinations some time to clean up, and closes the ledger. */
  public void close(Duration patience) {
    synchronized (this) {
      closed = true;
    }
    List<ActiveRun> runs = List.copyOf(active.values());
    runs.forEach(run -> stop(run, Status.FAILED, "The process was told to end before the run did"));
    CompletableFuture.allOf(runs.stream().map(ActiveRun::ended).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, patience.toMillis(), MILLISECONDS)
        .join();
    services.ledger().close();
  }
}
