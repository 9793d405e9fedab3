package dev.tributary.job;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import dev.tributary.config.ConfigException;
import dev.tributary.config.JobDefinition;
import dev.tributary.config.JobFiles;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.PipelineFiles;
import dev.tributary.config.YamlMap;
import dev.tributary.pipeline.Contents;
import dev.tributary.pipeline.HeldQuery;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import dev.tributary.plan.ParameterException;
import dev.tributary.sql.Statement;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The jobs that the files define, kept current as the files and the sources' tables change. */
public final class Jobs {
  private static final System.Logger LOG = System.getLogger(Jobs.class.getName());

  private final Registry registry;
  private final List<DestinationType> types;
  private final Path files;
  private volatile List<Job> jobs = List.of();
  private volatile boolean refused;
  private Consumer<Job> watcher = _ -> {};
  private boolean tablesChanged;
  private Map<Path, ByteBuffer> tried;
  private Map<Path, ByteBuffer> seen = Map.of();

  private Jobs(Registry registry, List<DestinationType> types, Path files) {
    this.registry = registry;
    this.types = types;
    this.files = files;
    this.tried = contents();
  }

  /**
   * Loads a job file, or a directory of them, against the registry's tables. It blocks.
   *
   * @throws ConfigException if any job is refused
   */
  public static Jobs load(Registry registry, List<DestinationType> types, Path files) {
    Jobs jobs = new Jobs(registry, types, files);
    jobs.read();
    registry.watch(jobs::replan);
    return jobs;
  }

  /** In the order of their files. */
  public List<Job> all() {
    return jobs;
  }

  /**
   * The job of this name.
   *
   * @throws JobException if there is none
   */
  public Job named(String name) {
    return jobs.stream()
        .filter(job -> job.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new JobException(
                    JobException.Kind.UNKNOWN_JOB,
                    "There is no job '" + name + "'",
                    Map.of("job", name),
                    null));
  }

  /** The outcome of a run whose process died, which may have been just after its commit. */
  public RunRecord afterCrash(RunRecord run) {
    try {
      String snapshot =
          run.status() == RunRecord.Status.RUNNING
              ? named(run.job()).destination().committed(run.id(), RunJson.values(run.parameters()))
              : null;
      return snapshot == null
          ? run.died("")
          : run.ended(RunRecord.Status.SUCCEEDED, snapshot, null);
    } catch (JobException e) {
      return run.died(", and it is not known whether it had committed. " + e.getMessage());
    }
  }

  /** Tells the one watcher of each job, and again whenever the files are reloaded. */
  public synchronized void watch(Consumer<Job> next) {
    watcher = next;
    jobs.forEach(next);
  }

  /** Whether the files on disk are refused, so that older ones are served. */
  public boolean reloadFailing() {
    return refused;
  }

  /**
   * Reloads files that differ, once two polls agree: a half-written file may well be valid. Runs
   * that were submitted keep their definition.
   */
  public synchronized void poll() {
    Map<Path, ByteBuffer> now = contents();
    boolean settled = now.equals(seen);
    boolean changed = !now.equals(tried);
    seen = now;
    // Refused files may only have been waiting for a new context, or a new column.
    if (!settled || !(changed || (refused && tablesChanged))) {
      return;
    }
    tried = now;
    tablesChanged = false;
    try {
      read();
      refused = false;
      LOG.log(INFO, "Reloaded the jobs");
    } catch (RuntimeException e) {
      refused = true;
      String problem = e instanceof ConfigException ? e.getMessage() : e.getClass().getName();
      LOG.log(ERROR, "The changed jobs are refused, and the previous ones stay: " + problem);
    }
  }

  private synchronized void read() {
    List<Job> next = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    for (JobDefinition definition : JobFiles.load(files)) {
      Destination destination = destination(definition);
      Pipeline query =
          HeldQuery.plan(registry.current(), definition.query(destination.parameters()));
      if (query instanceof Pipeline.Ready ready
          && ready.query().explainMode() != Statement.Mode.RUN) {
        query = new Pipeline.Broken(query.definition(), "spec.query", "EXPLAIN cannot be a job", 0);
      }
      if (query instanceof Pipeline.Broken broken && !wasBroken(query.definition())) {
        faults.add(broken.located("job"));
      }
      Job job = new Job(definition, destination, query);
      try {
        job.inputs();
      } catch (ParameterException e) {
        faults.add(
            new Pipeline.Broken(query.definition(), "spec.parameters", e.getMessage(), 0)
                .located("job"));
      }
      next.add(job);
    }
    if (!faults.isEmpty()) {
      throw new ConfigException(String.join("\n", faults));
    }
    next.forEach(watcher);
    jobs = List.copyOf(next);
  }

  /** A job that a schema change broke earlier does not stand in the way of other changes. */
  private boolean wasBroken(PipelineDefinition definition) {
    return jobs.stream()
        .map(Job::query)
        .anyMatch(old -> old instanceof Pipeline.Broken && old.definition().equals(definition));
  }

  private Destination destination(JobDefinition job) {
    YamlMap given = job.destination();
    List<DestinationType> chosen = types.stream().filter(type -> given.has(type.key())).toList();
    if (chosen.size() > 1) {
      throw given.refuse(
          chosen.getLast().key(), "cannot be used together with " + chosen.getFirst().key());
    }
    if (chosen.isEmpty()) {
      String keys = types.stream().map(DestinationType::key).collect(Collectors.joining(" or "));
      throw given.refuse(types.getFirst().key(), "is required: a destination has " + keys);
    }
    return chosen.getFirst().create(job);
  }

  private synchronized void replan(Snapshot tables) {
    List<Job> next = new ArrayList<>();
    for (Job job : jobs) {
      Pipeline query = HeldQuery.plan(tables, job.query().definition());
      // A registry that closes has no sources left.
      if (query instanceof Pipeline.Broken broken
          && !wasBroken(query.definition())
          && !tables.sources().isEmpty()) {
        LOG.log(WARNING, broken.located("job"));
      }
      next.add(job.with(query));
    }
    jobs = List.copyOf(next);
    tablesChanged = true;
  }

  private Map<Path, ByteBuffer> contents() {
    try {
      return Contents.of(PipelineFiles.files(files));
    } catch (ConfigException e) {
      // Loading says what is wrong with the directory.
      return Map.of();
    }
  }
}
