package dev.tributary.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ScopeTest {
  @Test
  void aLargeQueryLeavesMemoryForSmallOnes() {
    try (Memory memory = new Memory(8 << 20, 8 << 20, Runnable::run);
        Scope large = memory.open("large");
        Scope small = memory.open("small")) {
      Arena arena = large.arena();
      assertThatThrownBy(
              () -> {
                while (true) {
                  arena.allocate(1024);
                }
              })
          .hasMessageContaining("used up the 8 MiB");
      assertThat(large.allocatedBytes()).isGreaterThan(7 << 20);
      assertThat(small.arena().allocate(32 << 10).size()).isEqualTo(32 << 10);
    }
  }
}
