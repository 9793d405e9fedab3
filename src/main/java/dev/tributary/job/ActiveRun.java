package dev.tributary.job;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.pipeline.HeldQuery;
import dev.tributary.plan.BoundQuery;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A run from its submission to its end. */
final class ActiveRun implements Run {
  private static final System.Logger LOG = System.getLogger(ActiveRun.class.getName());

  private record Stop(Status status, String reason) {
    QueryException failure() {
      return new QueryException(Code.CANCELLED, reason);
    }
  }

  private final Job job;
  private final RunRequest request;
  private final Runner.Services services;
  private final RunListener listener;
  private final CompletableFuture<Stop> stopped = new CompletableFuture<>();
  private final CompletableFuture<RunRecord> ended = new CompletableFuture<>();
  private final Set<BlockingRows> reading = ConcurrentHashMap.newKeySet();
  private final List<HeldQuery> held = new CopyOnWriteArrayList<>();
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private volatile @Nullable Double share;
  private volatile RunRecord record;

  ActiveRun(
      Job job,
      RunRequest request,
      RunRecord record,
      Runner.Services services,
      RunListener listener) {
    this.job = job;
    this.request = request;
    this.record = record;
    this.services = services;
    this.listener = listener;
  }

  /** The run as it is now. */
  RunRecord current() {
    RunRecord now = record;
    return now.status() == Status.RUNNING
        ? now.with(new RunRecord.Progress(rows.get(), bytes.get(), share))
        : now;
  }

  /** Completed by the runner, once the ledger has the outcome. */
  CompletableFuture<RunRecord> ended() {
    return ended;
  }

  /** Asks the run to end with this status, unless it commits first. The first request counts. */
  void stop(Status status, String reason) {
    stopped.complete(new Stop(status, reason));
    reading.forEach(read -> read.stop(stopped.join().failure()));
  }

  /** Carries the run out on this thread, and gives its outcome. It never throws. */
  RunRecord execute() {
    CompletableFuture<Void> timer = new CompletableFuture<>();
    try {
      check();
      record = record.started();
      services.ledger().update(record);
      Duration timeout = job.definition().timeout();
      if (timeout != null) {
        String late = "The run did not finish within its timeout of " + timeout.toMillis() + " ms";
        var _ =
            timer
                .orTimeout(timeout.toMillis(), MILLISECONDS)
                .exceptionally(
                    _ -> {
                      stop(Status.FAILED, late);
                      return null;
                    });
      }
      String snapshot = job.destination().write(this);
      share = 1.0;
      return current().ended(Status.SUCCEEDED, snapshot, null);
    } catch (RuntimeException | Error failure) {
      if (!stopped.isDone()) {
        Code cause = failure instanceof QueryException query ? query.code() : null;
        return current().ended(Status.FAILED, null, shown(failure), cause);
      }
      // A destination that fails as the run stops may have been left untidy.
      return failure instanceof JobException
          ? current()
              .ended(stopped.join().status(), null, stopped.join().reason() + ". " + shown(failure))
          : asStopped();
    } finally {
      timer.complete(null);
      reading.forEach(read -> read.stop(new QueryException(Code.CANCELLED, "The run has ended")));
      held.forEach(HeldQuery::close);
    }
  }

  /** The outcome of a run that has been stopped. */
  RunRecord asStopped() {
    Stop stop = stopped.join();
    return current()
        .ended(stop.status(), null, stop.status() == Status.CANCELLED ? null : stop.reason());
  }

  private String shown(Throwable failure) {
    if (failure instanceof JobException || failure instanceof QueryException) {
      return String.valueOf(failure.getMessage());
    }
    LOG.log(ERROR, "Run " + id() + " failed unexpectedly", failure);
    return failure instanceof OutOfMemoryError
        ? "The process is out of heap or network memory"
        : "Internal error (" + failure.getClass().getName() + "); the log has it as run " + id();
  }

  @Override
  public String id() {
    return record.id();
  }

  @Override
  public RunRequest request() {
    return request;
  }

  @Override
  public JobQuery plan() {
    check();
    HeldQuery query = HeldQuery.afresh(services.registry(), job.query().definition(), stopped);
    held.add(query);
    check();
    return new PlannedQuery(query.bind(request.parameters()), this::read);
  }

  private Rows read(BoundQuery query) {
    BlockingRows result = new BlockingRows(services.memory().open(id()), reading::remove);
    reading.add(result);
    try {
      check();
      query.run(result.scope(), listener.observer()).subscribe(result);
      return result;
    } catch (RuntimeException e) {
      result.close();
      throw e;
    }
  }

  @Override
  public int parallelism() {
    return services.slices();
  }

  @Override
  public void wrote(long moreRows, long moreBytes) {
    rows.addAndGet(moreRows);
    bytes.addAndGet(moreBytes);
    listener.wrote(job.name(), Math.max(moreRows, 0), Math.max(moreBytes, 0));
  }

  @Override
  public void covered(double part) {
    share = Double.isNaN(part) ? null : Math.clamp(part, 0, 1);
  }

  @Override
  public void check() {
    if (stopped.isDone()) {
      throw stopped.join().failure();
    }
  }

  @Override
  public void onStop(Runnable action) {
    var _ = stopped.thenRun(action);
  }
}
