package dev.tributary;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "256, true, 64, 32",
    "512, true, 192, 64",
    "512, false, 96, 64",
    "1024, false, 352, 128",
    "8192, true, 5568, 256"
  })
  void sharesFollowTheLimit(long mebibytes, boolean nativeImage, long arrow, int maxRunning) {
    long limit = mebibytes << 20;
    MemoryBudget budget = MemoryBudget.of(limit, limit / 4, nativeImage);
    assertThat(budget.heap() + budget.network() + budget.arrow()).isLessThan(limit);
    assertThat(budget.arrow() >> 20).isEqualTo(arrow);
    assertThat(budget.maxRunning()).isEqualTo(maxRunning);
  }

  @Test
  void leastLimitOfTheCgroupAndItsAncestorsHolds() throws IOException {
    write("proc/meminfo", "MemTotal:   8000 kB\nMemFree: 1 kB\n");
    write("proc/self/cgroup", "0::/pod/container\n");
    write("sys/fs/cgroup/pod/container/memory.max", "max\n");
    assertThat(ContainerLimit.read(root)).hasValue(8000 << 10);
    write("sys/fs/cgroup/pod/memory.max", "5000\n");
    assertThat(ContainerLimit.read(root)).hasValue(5000);
  }

  @Test
  void versionOneLimitIsFoundAtTheTopOfAContainersMount() throws IOException {
    write("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assertThat(ContainerLimit.read(root)).isEmpty();
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    assertThat(ContainerLimit.read(root)).hasValue(4096);
  }

  private void write(String file, String content) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), content);
  }
}
