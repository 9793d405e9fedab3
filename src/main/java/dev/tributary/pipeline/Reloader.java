package dev.tributary.pipeline;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;

import dev.tributary.config.ConfigException;
import dev.tributary.config.ContextFile;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.PipelineFiles;
import dev.tributary.config.SourceDefinition;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Loads the context and pipeline files into a registry, and again when they or a source's PEM files
 * change. It compares content, because a swapped symbolic link changes neither the path nor,
 * reliably, the time.
 */
public final class Reloader {
  /**
   * How reloading has gone.
   *
   * @param problem why the files on disk are not the ones being served, or null if they are
   * @param applied how many changes were taken
   * @param refused how many changes were refused
   */
  public record Status(Instant loadedAt, @Nullable String problem, long applied, long refused) {}

  private static final System.Logger LOG = System.getLogger(Reloader.class.getName());

  /** Refused files are tried again now and then, since the fault may have been a source's. */
  private static final int POLLS_BETWEEN_RETRIES = 10;

  private final Registry registry;
  private final Path context;
  private final @Nullable Path pipelines;
  private Map<Path, ByteBuffer> tried = Map.of();
  private Map<Path, ByteBuffer> seen = Map.of();
  private int pollsSinceTry;
  private volatile Status status = new Status(Instant.now(), null, 0, 0);

  public Reloader(Registry registry, Path context, @Nullable Path pipelines) {
    this.registry = registry;
    this.context = context;
    this.pipelines = pipelines;
  }

  public Status status() {
    return status;
  }

  /**
   * Loads the files for the first time.
   *
   * @throws ConfigException if they are refused
   */
  public synchronized void load() {
    do {
      tried = contents();
    } while (!loadIfStill(tried));
    status = new Status(Instant.now(), null, 0, 0);
  }

  /** Reloads files that differ, once two polls agree: a half-written file may well be valid. */
  synchronized void poll() {
    Map<Path, ByteBuffer> files = contents();
    Map<Path, ByteBuffer> now = new HashMap<>(files);
    registry.current().sources().forEach(entry -> now.putAll(entry.source().replacedPemFiles()));
    boolean settled = now.equals(seen);
    seen = now;
    boolean changed = !now.equals(tried);
    boolean retryDue = status.problem() != null && ++pollsSinceTry >= POLLS_BETWEEN_RETRIES;
    if (!settled || !(changed || retryDue)) {
      return;
    }
    pollsSinceTry = 0;
    Status before = status;
    try {
      if (loadIfStill(files)) {
        tried = files;
        status = new Status(Instant.now(), null, before.applied() + 1, before.refused());
        LOG.log(INFO, "Reloaded the context and the pipelines");
      }
    } catch (RuntimeException e) {
      tried = now;
      String problem = e instanceof ConfigException ? e.getMessage() : e.getClass().getName();
      long refused = before.refused() + (changed ? 1 : 0);
      status = new Status(before.loadedAt(), problem, before.applied(), refused);
      if (changed) {
        String message = "The changed files are refused, and the previous ones stay: " + problem;
        LOG.log(ERROR, message, e instanceof ConfigException ? null : e);
      }
    }
  }

  /** Does not load a mix of two versions, as it would if they changed while being parsed. */
  private boolean loadIfStill(Map<Path, ByteBuffer> expected) {
    List<SourceDefinition> sources = ContextFile.load(context);
    List<PipelineDefinition> definitions =
        pipelines == null ? List.of() : PipelineFiles.load(pipelines);
    if (!contents().equals(expected)) {
      return false;
    }
    registry.load(sources, definitions);
    return true;
  }

  private Map<Path, ByteBuffer> contents() {
    List<Path> files = new ArrayList<>(List.of(context));
    if (pipelines != null) {
      try {
        files.addAll(PipelineFiles.files(pipelines));
      } catch (ConfigException ignored) {
        // Loading says what is wrong with the directory.
      }
    }
    return Contents.of(files);
  }
}
