package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One query's surroundings, with workers that run only when the test says, on its own thread. */
final class Engine implements AutoCloseable {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  final Memory memory;
  final Scope scope;

  /** Whether a task of the workers is running. */
  boolean onWorker;

  Engine(long processBudget, long budget, Disk disk) {
    memory = new Memory(processBudget, budget, tasks::add, 1, disk);
    scope = memory.open("test");
  }

  /** An engine that never spills. */
  Engine(long budget) {
    this(Long.MAX_VALUE, budget, new Disk(Path.of(""), 0));
  }

  Engine() {
    this(1 << 30);
  }

  /** Runs a plan to its end, and checks that it gave its own types in bounded batches. */
  static List<List<@Nullable Object>> rows(Plan plan) {
    try (Engine engine = new Engine()) {
      return engine.collect(plan);
    }
  }

  List<List<@Nullable Object>> collect(Plan plan) {
    AssertSubscriber<List<List<@Nullable Object>>> result =
        start(plan, Observer.NONE, Long.MAX_VALUE);
    work();
    if (result.getFailure() instanceof RuntimeException failure) {
      throw failure;
    }
    if (result.getFailure() != null) {
      throw new AssertionError(result.getFailure());
    }
    result.assertCompleted();
    assertThat(allocatedBytes()).isZero();
    return result.getItems().stream().flatMap(List::stream).toList();
  }

  AssertSubscriber<List<List<@Nullable Object>>> start(Plan plan, Observer observer, long demand) {
    return new Execution(scope, observer)
        .run(plan)
        .map(
            batch -> {
              try (batch) {
                assertThat(batch.columns().stream().map(Column::type).toList())
                    .isEqualTo(plan.types());
                assertThat(batch.rows()).isBetween(1, Batch.TARGET_ROWS);
                return Rows.of(batch);
              }
            })
        .subscribe()
        .withSubscriber(AssertSubscriber.create(demand));
  }

  /** Runs one waiting task, and says whether there was one. */
  boolean step() {
    Runnable task = tasks.poll();
    if (task != null) {
      onWorker = true;
      task.run();
      onWorker = false;
    }
    return task != null;
  }

  void work() {
    while (!tasks.isEmpty()) {
      step();
    }
  }

  long allocatedBytes() {
    return memory.allocatedBytes();
  }

  @Override
  public void close() {
    scope.close();
    work();
    memory.close();
  }
}
