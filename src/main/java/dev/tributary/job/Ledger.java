package dev.tributary.job;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.Objects.requireNonNull;

import dev.tributary.config.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each job's latest runs, in memory and, if there is one, in a file. Only writing blocks. */
public final class Ledger implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Ledger.class.getName());

  /** The file is written anew when it has this many lines for each run that is kept. */
  private static final int LINES_PER_RUN = 4;

  private final int history;
  private final @Nullable LedgerFile file;

  /** In order of creation. It is replaced and never changed. */
  private volatile SequencedMap<String, RunRecord> runs = new LinkedHashMap<>();

  private int lines;
  private boolean fileIsBehind = true;
  private boolean closed;

  private Ledger(int history, @Nullable LedgerFile file) {
    this.history = history;
    this.file = file;
  }

  /** A ledger that ends with the process. */
  public static Ledger inMemory(int history) {
    return new Ledger(history, null);
  }

  /**
   * Opens or creates a ledger that keeps {@code history} finished runs of each job. Runs that an
   * earlier process left unfinished are given their {@code outcome}.
   *
   * @throws ConfigException if the file cannot be used, in which case it is unchanged
   */
  public static Ledger open(Path path, int history, UnaryOperator<RunRecord> outcome) {
    try {
      Ledger ledger = new Ledger(history, LedgerFile.lock(path));
      try {
        ledger.recover(outcome);
      } catch (IOException e) {
        ledger.release();
        throw e;
      }
      return ledger;
    } catch (IOException e) {
      throw new ConfigException(
          "%s: cannot be the job ledger (--jobs-db): %s".formatted(path, reason(e)));
    }
  }

  private synchronized void recover(UnaryOperator<RunRecord> outcome) throws IOException {
    SequencedMap<String, RunRecord> stored = new LinkedHashMap<>();
    requireNonNull(file).read().forEach(run -> stored.put(run.id(), run));
    stored.replaceAll((_, run) -> run.status().isFinal() ? run : outcome.apply(run));
    runs = trimmed(stored);
    store(runs, null);
  }

  Optional<RunRecord> find(String id) {
    return Optional.ofNullable(runs.get(id));
  }

  Stream<RunRecord> newestFirst() {
    return runs.sequencedValues().reversed().stream();
  }

  /**
   * Records a new run, on disk before this returns.
   *
   * @throws JobException if that fails, in which case there is no such run
   */
  synchronized void add(RunRecord run) {
    SequencedMap<String, RunRecord> next = with(run);
    try {
      store(next, run);
    } catch (IOException e) {
      throw new JobException(
          JobException.Kind.LEDGER_FAILED, "The job ledger cannot be written: " + reason(e), e);
    }
    runs = next;
  }

  /** Records what has happened. If the disk refuses, the next write makes up for it. */
  synchronized void update(RunRecord run) {
    SequencedMap<String, RunRecord> next = with(run);
    storeOrLog(next, run);
    runs = next;
  }

  @Override
  public synchronized void close() {
    if (fileIsBehind) {
      storeOrLog(runs, null);
    }
    release();
  }

  private synchronized void release() {
    closed = true;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void storeOrLog(Map<String, RunRecord> all, @Nullable RunRecord changed) {
    try {
      store(all, changed);
    } catch (IOException e) {
      LOG.log(ERROR, "The job ledger cannot be written: " + reason(e));
    }
  }

  private void store(Map<String, RunRecord> all, @Nullable RunRecord changed) throws IOException {
    if (file == null || closed) {
      return;
    }
    boolean whole = fileIsBehind || lines >= LINES_PER_RUN * all.size();
    fileIsBehind = true;
    if (whole || changed == null) {
      file.replace(all.values());
      lines = all.size();
    } else {
      file.append(changed);
      lines++;
    }
    fileIsBehind = false;
  }

  private SequencedMap<String, RunRecord> with(RunRecord run) {
    SequencedMap<String, RunRecord> next = new LinkedHashMap<>(runs);
    next.put(run.id(), run);
    return trimmed(next);
  }

  /** Drops each job's oldest finished runs, so that a frequent job does not push out a rare one. */
  private SequencedMap<String, RunRecord> trimmed(SequencedMap<String, RunRecord> all) {
    Map<String, Integer> seen = new HashMap<>();
    for (Iterator<RunRecord> i = all.sequencedValues().reversed().iterator(); i.hasNext(); ) {
      RunRecord run = i.next();
      if (run.status().isFinal() && seen.merge(run.job(), 1, Integer::sum) > history) {
        i.remove();
      }
    }
    return all;
  }

  /** The message of a file system's exception may be just the path. */
  private static String reason(IOException e) {
    return switch (e) {
      case AccessDeniedException _ -> "permission denied";
      case FileSystemException other ->
          Objects.requireNonNullElse(other.getReason(), "its directory is missing or is a file");
      default -> String.valueOf(e.getMessage());
    };
  }
}
