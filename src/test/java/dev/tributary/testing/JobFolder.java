package dev.tributary.testing;

import dev.tributary.job.JobFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Job files, the directories that they write to, and a place for a ledger. */
public final class JobFolder {
  /** With {@link #NUMBERS} as the table {@code numbers}, it runs until it is stopped. */
  public static final String ENDLESS =
      "SELECT sum((a.n + b.n) % (c.n + d.n)) FROM numbers a, numbers b, numbers c, numbers d";

  public static final String NUMBERS = "n\n" + "1\n".repeat(5000);

  private final Path jobs = Cleanup.temporaryDirectory();
  private final Path data = Cleanup.temporaryDirectory();

  /** Adds a job. {@code more} are further keys of its destination, each after a comma. */
  public JobFolder job(String name, String sql, String more) {
    return job(name, sql, more, "");
  }

  /** As the other, with further lines of {@code spec}. */
  public JobFolder job(String name, String sql, String more, String lines) {
    String spec =
        "query: |\n  %s\ndestination: {path: %s%s}\n%s".formatted(sql, output(name), more, lines);
    try {
      Path draft = Files.writeString(jobs.resolve(".draft"), JobFixture.yaml(name, spec));
      Files.move(draft, jobs.resolve(name + ".yaml"), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  public String path() {
    return jobs.toString();
  }

  public Path ledger() {
    return data.resolve("state/jobs.db");
  }

  public Path output(String job) {
    return data.resolve(job);
  }

  /** What DuckDB reads from the Parquet files under a directory, as text. */
  public static String readBack(Path directory, String expression) {
    String sql =
        "SELECT CAST(%s AS TEXT) FROM read_parquet('%s/**/*.parquet', union_by_name = true)"
            .formatted(expression, directory);
    return ParquetReaders.duckDb(sql).getFirst();
  }
}
