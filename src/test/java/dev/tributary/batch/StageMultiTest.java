package dev.tributary.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The driver's threads and calling order. Each operator's checklist covers the rest of it. */
class StageMultiTest {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final Memory memory = new Memory(1 << 20, 1 << 20, tasks::add);
  private final Scope scope = memory.open("test");
  private final List<String> calls = new ArrayList<>();

  /** Passes words on, and acts on some of them. */
  private final class Echo implements Stage<String, String> {
    private @Nullable String pending;
    private boolean enough;

    Echo(Arena state) {
      state.allocate(64);
    }

    @Override
    public void add(String word, Arena scratch) {
      calls.add("add " + word);
      Buffer buffer = scratch.allocateZeroed(8);
      if (word.equals("fail")) {
        throw new IllegalStateException("asked to fail");
      }
      if (word.equals("leave")) {
        scope.close();
        calls.add("still reads " + buffer.getLong(0));
      }
      enough = word.equals("enough");
      pending = word;
    }

    @Override
    public void finish(Arena scratch) {
      calls.add("finish");
    }

    @Override
    public @Nullable String next(Arena scratch) {
      String word = pending;
      pending = null;
      return word;
    }

    @Override
    public boolean satisfied() {
      return enough;
    }

    @Override
    public boolean isHeavy(String word) {
      return word.equals("heavy");
    }

    @Override
    public void close() {
      calls.add("close");
    }
  }

  @AfterEach
  void allMemoryIsFreed() {
    assertThat(memory.allocatedBytes()).isZero();
    memory.close();
  }

  @Test
  void heavyWorkLeavesTheCallersThread() {
    AssertSubscriber<String> result = echo("a", "heavy", "b");
    assertThat(calls).doesNotContain("add heavy");
    work();
    result.assertCompleted().assertItems("a", "heavy", "b");
    assertThat(calls).containsExactly("add a", "add heavy", "add b", "finish", "close");
  }

  @Test
  void aSatisfiedStageIsFinishedWithoutTheRestOfItsInput() {
    AssertSubscriber<String> result = echo("enough", "b", "c");
    work();
    result.assertCompleted().assertItems("enough");
    assertThat(calls).containsExactly("add enough", "finish", "close");
  }

  @Test
  void anExceptionFailsTheStreamAndClosesTheStage() {
    AssertSubscriber<String> result = echo("fail", "b");
    work();
    result.assertFailedWith(IllegalStateException.class, "asked to fail");
    assertThat(calls).containsExactly("add fail", "close");
  }

  @Test
  void closingTheScopeWaitsForTheRunningCall() {
    AssertSubscriber<String> result = echo("leave", "b");
    work();
    result.assertFailedWith(QueryException.class, "cancelled");
    assertThat(calls).containsExactly("add leave", "still reads 0", "close");
  }

  private AssertSubscriber<String> echo(String... words) {
    return scope
        .pipe(Multi.createFrom().items(words), Echo::new)
        .subscribe()
        .withSubscriber(AssertSubscriber.create(Long.MAX_VALUE));
  }

  private void work() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }
}
