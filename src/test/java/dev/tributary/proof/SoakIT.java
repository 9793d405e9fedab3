package dev.tributary.proof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Nothing piles up under work and faults. {@code scripts/soak} runs it at full length. */
@EnabledOnOs(OS.LINUX)
class SoakIT {
  private static final int FAULTS = Integer.getInteger("soak.faults", 120);
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 0));
  private static final int CALLERS = 4;
  private static final int PARTS = 10;

  /** Resident memory settles only after the code is compiled and the heap has been gone round. */
  private static final Duration SETTLED = Duration.ofMinutes(10);

  /** Pools keep idle connections for some seconds, and start their threads on demand. */
  private static final int IDLE_SOCKETS = 4 * CALLERS;

  private static final long LATE_THREADS = 10 + 2L * Runtime.getRuntime().availableProcessors();

  private final Random random = new Random(10);

  @Test
  void afterManyFaultsEverythingIsBackWhereItBegan(@TempDir Path spills) throws Exception {
    try (SoakLoad load = new SoakLoad(spills)) {
      Tributary server = load.server;
      run(load, 3 * load.faults.size(), Duration.ZERO);
      server.awaitIdle();
      long threads = status(server, "Threads");
      long sockets = descriptors(server, "socket:");
      long heap = liveHeap(server);
      List<Long> resident = new ArrayList<>();
      for (int part = 1; part <= PARTS; part++) {
        run(load, FAULTS / PARTS, LENGTH.dividedBy(PARTS));
        resident.add(status(server, "VmRSS") >> 10);
        System.out.printf(
            "%d faults: %d MiB resident, %d threads, %d sockets%n",
            FAULTS / PARTS * part,
            resident.getLast(),
            status(server, "Threads"),
            descriptors(server, "socket:"));
      }

      server.awaitIdle();
      Eventually.holds(() -> !load.sourcesAreBusy());
      Eventually.holds(() -> descriptors(server, "socket:") <= sockets + IDLE_SOCKETS);
      assertThat(status(server, "Threads")).isLessThan(threads + LATE_THREADS);
      assertThat(server.metric("tributary_spill_written_bytes_total")).isPositive();
      assertThat(descriptors(server, spills.toString())).isZero();
      assertThat(spills).isEmptyDirectory();
      assertThat(server.log().lines().filter(line -> line.contains("ERROR"))).isEmpty();
      long heapAfter = liveHeap(server);
      System.out.printf(
          "Before and after: %d and %d threads, %d and %d sockets, %d and %d KiB of live heap%n",
          threads,
          status(server, "Threads"),
          sockets,
          descriptors(server, "socket:"),
          heap >> 10,
          heapAfter >> 10);
      assertThat(heapAfter).isLessThan(heap + (8 << 20));
      if (LENGTH.compareTo(SETTLED) >= 0) {
        // One sample may catch a spill or a large response.
        assertThat(Collections.min(resident.subList(PARTS - 2, PARTS)))
            .as("MiB resident")
            .isLessThan(resident.get(PARTS / 2 - 1) * 11 / 10);
      }
    }
  }

  /** A good query follows each fault, and the pairs are spread over the given time. */
  private void run(SoakLoad load, int faults, Duration length) throws Exception {
    List<Future<?>> pairs = new ArrayList<>();
    try (ExecutorService callers = Executors.newFixedThreadPool(CALLERS)) {
      for (int i = 0; i < faults; i++) {
        int turn = i;
        Random own = new Random(random.nextLong());
        pairs.add(
            callers.submit(
                () -> {
                  load.faults.get(turn % load.faults.size()).accept(own);
                  load.work.get(turn % load.work.size()).accept(own);
                }));
        Thread.sleep(length.dividedBy(faults));
      }
    }
    for (Future<?> pair : pairs) {
      pair.get();
    }
  }

  /** After a full collection; 0 for the binary, which cannot be asked for one. */
  private static long liveHeap(Tributary server) {
    if (Tributary.isNative()) {
      return 0;
    }
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String histogram = Command.of(jcmd, server.pid(), "GC.class_histogram").output().strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  private static long status(Tributary server, String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + server.pid() + "/status")).stream()
        .filter(line -> line.startsWith(key + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  private static long descriptors(Tributary server, String target) {
    try (Stream<Path> open = Files.list(Path.of("/proc/" + server.pid() + "/fd"))) {
      return open.filter(descriptor -> leadsTo(descriptor, target)).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean leadsTo(Path descriptor, String target) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith(target);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
