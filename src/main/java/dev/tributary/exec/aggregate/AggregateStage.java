package dev.tributary.exec.aggregate;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.exec.rows.Jobs;
import dev.tributary.exec.spill.FreezingStage;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates on several workers at once, each into {@link Groups} of its own, which are merged at
 * the end, or when they grow large or memory is short. From then on, and for calls that cannot
 * merge, there is one.
 */
final class AggregateStage implements FreezingStage.Keyed {
  /** Past this, every worker misses the cache on the same keys, and merging undoes the gain. */
  private static final long MAX_BYTES_APART = 1 << 22;

  private final Plan.Aggregate plan;
  private final Arena state;
  private final Groups merged;
  private final List<Groups> all = new CopyOnWriteArrayList<>();
  private final Deque<Groups> idle = new ConcurrentLinkedDeque<>();
  private final Jobs jobs;
  private boolean serial;

  AggregateStage(Plan.Aggregate plan, Arena state) {
    this.plan = plan;
    this.state = state;
    this.jobs = new Jobs(state.scope());
    this.merged = newGroups();
    this.serial = !plan.calls().stream().allMatch(Aggregator::takesRowsInAnyOrder);
    idle.add(merged);
  }

  private synchronized Groups newGroups() {
    Groups groups = new Groups(plan, state.child());
    all.add(groups);
    return groups;
  }

  @Override
  public void add(Batch batch, Arena scratch) {
    if (!serial && bytes() / all.size() > MAX_BYTES_APART) {
      compact(scratch);
    }
    if (serial) {
      merged.add(batch, scratch);
    } else {
      jobs.add(batch, arena -> consume(batch, arena));
    }
  }

  private @Nullable Batch consume(Batch batch, Arena scratch) {
    Groups groups = Objects.requireNonNullElseGet(idle.pollFirst(), this::newGroups);
    groups.consume(batch, scratch);
    idle.addFirst(groups);
    return null;
  }

  @Override
  public long bytes() {
    return all.stream().mapToLong(Groups::bytes).sum();
  }

  @Override
  public boolean compact(Arena scratch) {
    serial = true;
    jobs.finish();
    jobs.next(scratch);
    all.stream().skip(1).forEach(merged::absorb);
    return all.retainAll(List.of(merged));
  }

  @Override
  public int[] find(Batch batch, Arena scratch) {
    return merged.find(batch, scratch);
  }

  @Override
  public void finish(Arena scratch) {
    compact(scratch);
    merged.finish(scratch);
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    return serial ? merged.next(scratch) : jobs.next(scratch);
  }

  @Override
  public boolean flush() {
    return jobs.flush();
  }

  @Override
  public boolean needsWorker() {
    return jobs.isParallel() || merged.needsWorker();
  }

  @Override
  public void close() {
    jobs.close();
    merged.close();
  }
}
