package dev.tributary.bench;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Times the local operators on batches in memory, with pushdown off. Run it from the project's
 * root.
 *
 * <p>The arguments, all optional: the number of rows, a pattern for the workloads' names, the
 * number of threads, and a memory budget in MiB. Each line of output has a name, the least
 * milliseconds, the least milliseconds of CPU, and the rows of the result, separated by tabs.
 * bench/operators.py prints the same for DataFusion.
 */
public final class OperatorBench {
  private static final int MIN_RUNS = 5;

  /** A query of a few milliseconds needs many runs before the compiler is done with it. */
  private static final long MIN_NANOS = 2_000_000_000;

  private record Figures(long nanos, long cpuNanos, long rows) {}

  private OperatorBench() {}

  public static void main(String[] arguments) throws IOException {
    int rows = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 4_000_000;
    String pattern = arguments.length > 1 ? arguments[1] : ".*";
    int threads =
        arguments.length > 2
            ? Integer.parseInt(arguments[2])
            : Runtime.getRuntime().availableProcessors();
    Disk disk = new Disk(Path.of(System.getProperty("java.io.tmpdir")), Long.MAX_VALUE);
    long budget = arguments.length > 3 ? Long.parseLong(arguments[3]) << 20 : Long.MAX_VALUE;
    try (ExecutorService workers = Executors.newFixedThreadPool(threads);
        Memory data = new Memory(Long.MAX_VALUE, Long.MAX_VALUE, workers);
        Scope tables = data.open("tables")) {
      Memory memory = new Memory(budget, budget, workers, threads, disk);
      Queries queries = new Queries(OperatorTables.create(rows, tables));
      for (String line : Files.readAllLines(Path.of("bench/operators.txt"))) {
        String[] workload = line.split(": ", 2);
        if (!line.startsWith("#") && workload[0].matches(pattern)) {
          report(workload[0], queries.bind(workload[1], false), memory);
        }
      }
    }
  }

  private static void report(String name, BoundQuery query, Memory memory) {
    List<Figures> runs = new ArrayList<>();
    long end = System.nanoTime() + MIN_NANOS;
    while (runs.size() < MIN_RUNS || System.nanoTime() - end < 0) {
      runs.add(measure(query, memory));
    }
    System.out.printf(
        Locale.ROOT,
        "%s\t%.2f\t%.2f\t%d%n",
        name,
        runs.stream().mapToLong(Figures::nanos).min().orElseThrow() / 1e6,
        runs.stream().mapToLong(Figures::cpuNanos).min().orElseThrow() / 1e6,
        runs.getLast().rows());
  }

  private static Figures measure(BoundQuery query, Memory memory) {
    long cpu = cpuNanos();
    long start = System.nanoTime();
    AtomicLong rows = new AtomicLong();
    try (Scope scope = memory.open("bench")) {
      query
          .run(scope, Observer.NONE)
          .invoke(batch -> rows.addAndGet(batch.rows()))
          .invoke(Batch::close)
          .onItem()
          .ignoreAsUni()
          .await()
          .indefinitely();
    }
    return new Figures(System.nanoTime() - start, cpuNanos() - cpu, rows.get());
  }

  /** Of Java's threads, so without the compiler and the collector. */
  private static long cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }
}
