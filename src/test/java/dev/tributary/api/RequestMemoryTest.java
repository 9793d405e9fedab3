package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class RequestMemoryTest {
  @Test
  void oneLargeRequestAlwaysFitsAndCrowdsOutOnlyLargeOnes() {
    RequestMemory memory = new RequestMemory(1 << 20);
    try (RequestMemory.Hold huge = memory.open();
        RequestMemory.Hold small = memory.open();
        RequestMemory.Hold large = memory.open()) {
      huge.grow(5 << 20);
      small.grow(1000);
      assertThatThrownBy(() -> large.grow(1 << 20)).hasMessageContaining("Too many large requests");
      large.grow(1 << 20);
      huge.grow(1 << 20);
    }
    assertThat(memory.usedBytes()).isZero();
  }
}
