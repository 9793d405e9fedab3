package dev.tributary.pipeline;

import static java.lang.System.Logger.Level.WARNING;

import dev.tributary.config.ConfigException;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.SourceType;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Holds the current {@link Snapshot}, and replaces it when definitions or schemas change. */
public final class Registry implements AutoCloseable {
  /**
   * How sources are opened and queries planned.
   *
   * @param sourcesRequired whether a new source that cannot be reached refuses its context
   * @param cachedPlans how many ad-hoc statements a snapshot keeps planned
   */
  public record Options(
      boolean sourcesRequired,
      Duration probeTimeout,
      Duration schemaTimeout,
      boolean pushdown,
      int cachedPlans) {}

  private static final System.Logger LOG = System.getLogger(Registry.class.getName());

  /** The least time between two refreshes that callers' unknown names bring about. */
  private static final Duration LOOKUP_PAUSE = Duration.ofSeconds(2);

  private final List<SourceType> types;
  private final Options options;
  private final Executor planner;
  private final List<Consumer<Snapshot>> listeners = new CopyOnWriteArrayList<>();
  private final AtomicLong nextLookup = new AtomicLong(System.nanoTime());
  private volatile Snapshot current;
  private boolean closed;

  /** Starts empty. {@code planner} plans pipelines again after a schema has changed. */
  public Registry(List<SourceType> types, Options options, Executor planner) {
    this.types = types;
    this.options = options;
    this.planner = planner;
    this.current = new Snapshot(List.of(), List.of(), null, options);
  }

  /** For looking at. A query that reads the sources takes its snapshot from {@link #acquire}. */
  public Snapshot current() {
    return current;
  }

  /** Tells the listener of the current snapshot, and of each later one. */
  public synchronized void watch(Consumer<Snapshot> listener) {
    listeners.add(listener);
    listener.accept(current);
  }

  /**
   * Serves these definitions from now on. Blocks while it reads schemas and plans. A source whose
   * definition and PEM files are the same stays open, and need not be up.
   *
   * @throws ConfigException if they are refused, in which case nothing has changed
   */
  public void load(List<SourceDefinition> definitions, List<PipelineDefinition> pipelines) {
    Snapshot before = acquire();
    List<OpenSource> opened = new ArrayList<>();
    try {
      List<OpenSource> sources =
          definitions.stream().map(definition -> reuseOrOpen(definition, before, opened)).toList();
      each(sources.stream().filter(OpenSource::answersProbes), OpenSource::read)
          .await()
          .indefinitely();
      for (OpenSource source : opened) {
        if (source.tables() == null && (options.sourcesRequired() || !source.unreachable())) {
          throw source.refusal();
        }
      }
      install(definitions, sources, pipelines);
      sources.forEach(OpenSource::report);
    } finally {
      opened.forEach(OpenSource::release);
      before.release();
    }
  }

  /** Lets go of the sources, which close as their last queries end. */
  @Override
  public synchronized void close() {
    swap(new Snapshot(List.of(), List.of(), null, options));
    closed = true;
  }

  /** The current snapshot, which the caller releases. */
  Snapshot acquire() {
    while (true) {
      Snapshot snapshot = current;
      if (snapshot.tryRetain()) {
        return snapshot;
      }
    }
  }

  /** Probes each source, and reads the schemas that are owed by those that answer. */
  Uni<Void> probeAll() {
    return each(
        sources(),
        source ->
            source
                .probe()
                .chain(
                    () ->
                        source.answersProbes() && source.lastReadFailed()
                            ? refresh(source)
                            : Uni.createFrom().voidItem()));
  }

  /** Reads the schemas of all sources that are not known to be down. */
  Uni<Void> refreshAll() {
    return each(sources().filter(OpenSource::answersProbes), this::refresh);
  }

  /** Reads these sources' schemas, and completes when the current snapshot has them. */
  Uni<Void> refresh(List<OpenSource> sources) {
    return each(sources.stream(), this::refresh);
  }

  /** Whether an unknown name may cause a refresh now. A yes starts a pause. */
  boolean mayLookUp() {
    long now = System.nanoTime();
    long due = nextLookup.get();
    return now - due >= 0 && nextLookup.compareAndSet(due, now + LOOKUP_PAUSE.toNanos());
  }

  private Stream<OpenSource> sources() {
    return current.sources().stream().map(Snapshot.Entry::source);
  }

  private Uni<Void> refresh(OpenSource source) {
    // The new tables are installed even if the query that asked for them has left by then.
    Uni<Void> refresh = source.read().invoke(source::report).emitOn(planner).invoke(this::replan);
    return new SingleFlight(refresh).run();
  }

  private OpenSource reuseOrOpen(
      SourceDefinition definition, Snapshot before, List<OpenSource> opened) {
    for (Snapshot.Entry entry : before.sources()) {
      if (entry.source().isDefinedBy(definition) && entry.source().replacedPemFiles().isEmpty()) {
        return entry.source();
      }
    }
    OpenSource source =
        new OpenSource(
            definition, typeOf(definition), options.probeTimeout(), options.schemaTimeout());
    opened.add(source);
    return source;
  }

  private SourceType typeOf(SourceDefinition definition) {
    for (SourceType type : types) {
      if (type.name().equals(definition.type())) {
        return type;
      }
    }
    String ours = String.join(", ", types.stream().map(SourceType::name).sorted().toList());
    throw definition.refuse(
        "type", "'%s' is not supported; the types are %s".formatted(definition.type(), ours));
  }

  private synchronized void install(
      List<SourceDefinition> definitions,
      List<OpenSource> sources,
      List<PipelineDefinition> pipelines) {
    List<Snapshot.Entry> entries = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      entries.add(new Snapshot.Entry(definitions.get(i), sources.get(i)));
    }
    Snapshot next = new Snapshot(entries, pipelines, current, options);
    List<String> faults = newFaults(next);
    if (!faults.isEmpty()) {
      next.release();
      throw new ConfigException(String.join("\n", faults));
    }
    swap(next);
  }

  private synchronized void replan() {
    if (current.sources().stream().allMatch(Snapshot.Entry::isCurrent)) {
      return;
    }
    Snapshot next =
        new Snapshot(
            current.sources().stream()
                .map(entry -> new Snapshot.Entry(entry.definition(), entry.source()))
                .toList(),
            current.pipelines().stream().map(Pipeline::definition).toList(),
            current,
            options);
    newFaults(next).forEach(fault -> LOG.log(WARNING, fault));
    swap(next);
  }

  /** A pipeline that a schema change broke earlier does not stand in the way of other changes. */
  private List<String> newFaults(Snapshot next) {
    List<String> faults = new ArrayList<>();
    for (Pipeline pipeline : next.pipelines()) {
      if (pipeline instanceof Pipeline.Broken broken
          && !(current.withSameSql(broken.definition()) instanceof Pipeline.Broken)) {
        faults.add(broken.located("pipeline"));
      }
    }
    return faults;
  }

  private void swap(Snapshot next) {
    if (closed) {
      next.release();
      return;
    }
    Snapshot previous = current;
    current = next;
    previous.release();
    listeners.forEach(listener -> listener.accept(next));
  }

  /** Does the same to each source, all at once. */
  public static Uni<Void> each(Stream<OpenSource> sources, Function<OpenSource, Uni<Void>> action) {
    List<Uni<Void>> actions = sources.map(action).toList();
    return actions.isEmpty()
        ? Uni.createFrom().voidItem()
        : Uni.join().all(actions).andFailFast().replaceWithVoid();
  }
}
