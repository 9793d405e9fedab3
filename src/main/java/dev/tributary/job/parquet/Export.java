package dev.tributary.job.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import dev.tributary.batch.Timestamps;
import dev.tributary.job.JobException;
import dev.tributary.job.JobQuery;
import dev.tributary.job.Run;
import dev.tributary.job.TimeSpan;
import dev.tributary.job.parquet.ExportOptions.Mode;
import dev.tributary.job.parquet.Manifest.Contents;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run: which times it reads, in which slices, and what it commits. */
final class Export {
  private static final Logger LOG = Logger.getLogger(Export.class.getName());
  private static final int SLICES_PER_READER = 3;
  private static final int KEYS_KEPT = 1000;

  /** Taken before the schemas are read: whatever is stamped later is left to the next run too. */
  private final long startedAt = Timestamps.toNanos(Instant.now());

  private final Run run;
  private final ExportOptions options;
  private final Store store;
  private final Archive archive;
  private final JobQuery query;
  private final Budget budget;
  private final Layout layout;
  private final Shape shape;
  private final OpenFiles files;
  private final @Nullable Period period;
  private final Map<String, String> parameters = new TreeMap<>();

  Export(Run run, ExportOptions options, Store store, Archive archive) {
    this.run = run;
    this.options = options;
    this.store = store;
    this.archive = archive;
    this.query = run.plan();
    this.budget = Budget.of(run.parallelism());
    this.layout = Layout.of(query, options, budget);
    this.period = options.partitioning().time();
    Contents before = exported();
    Shape own = Shape.of(options, layout);
    boolean afresh = options.mode() == Mode.OVERWRITE || before.files().isEmpty();
    this.shape = afresh ? own : before.shape().with(own);
    boolean swaps = options.mode() != Mode.APPEND && !before.files().isEmpty() && store.canLink();
    this.files =
        new OpenFiles(
            run,
            store,
            layout.schema(),
            before.generation() + 1,
            swaps,
            options.fileBytes(),
            budget);
    run.request()
        .parameters()
        .forEach((name, value) -> parameters.put(name, String.valueOf(value)));
  }

  private Contents exported() {
    return archive.manifest().contents();
  }

  /** What stands for this run's key in the manifest. Only appending needs one. */
  private Optional<String> key() {
    return Optional.ofNullable(run.request().key())
        .filter(_ -> options.mode() == Mode.APPEND)
        .map(key -> Hashing.sha256().hashString(key + '\0' + parameters, UTF_8).toString());
  }

  void write() throws IOException {
    if (key().filter(exported().keys()::contains).isPresent()) {
      LOG.warning("An earlier run with this key has added its rows, so this one adds none");
      return;
    }
    try {
      readAndCommit();
    } catch (IOException e) {
      // The store has had all its attempts, and tidying up must not wait for it as long again.
      store.hurry();
      throw e;
    } finally {
      files.close();
    }
  }

  private void readAndCommit() throws IOException {
    boolean incremental = options.mode() == Mode.INCREMENTAL;
    TimeSpan span = incremental ? incrementalSpan() : TimeSpan.ALL;
    // A bound on a time that may be NULL would drop rows unseen, so such a query is read whole.
    boolean bounds = layout.time() >= 0 && query.slicesBy(layout.time());
    List<TimeSpan> slices = bounds ? slices(span) : List.of(span);
    Readers readers = new Readers(slices, slice -> bounds ? within(slice) : query, period != null);
    readers.start(run.parallelism(), this::router, span);
    long from = span.from();
    long committedAt = System.nanoTime();
    for (int i = 0; i < slices.size() - 1; i++) {
      readers.await(i);
      archive.checkLease();
      run.covered((i + 1.0) / slices.size());
      long end = slices.get(i).to();
      if (period != null && period.start(period.of(end)) == end) {
        files.finish(in(new TimeSpan(from, end)));
        if (incremental && System.nanoTime() - committedAt >= options.checkpoint().toNanos()) {
          replace(new TimeSpan(from, end));
          from = end;
          committedAt = System.nanoTime();
        }
      }
    }
    readers.await(slices.size() - 1);
    if (incremental) {
      replace(new TimeSpan(from, span.to()));
    } else {
      addAll();
    }
  }

  private Router router() {
    return new Router(run, options, layout, files, budget);
  }

  private JobQuery within(TimeSpan span) {
    return span.equals(TimeSpan.ALL) ? query : query.within(layout.time(), span);
  }

  /** Only InfluxDB's time is sure to be an index. Elsewhere each slice might scan a whole table. */
  private List<TimeSpan> slices(TimeSpan span) {
    if (query.ordered() || !Layout.TIME_ROLE.equals(layout.columns().get(layout.time()).role())) {
      return List.of(span);
    }
    return within(span)
        .extent(layout.time())
        .map(extent -> Spans.slices(span, extent, SLICES_PER_READER * run.parallelism()))
        .orElse(List.of(span));
  }

  private TimeSpan incrementalSpan() {
    Contents before = exported();
    Long watermark = before.watermark();
    boolean begun =
        watermark != null || (!before.parameters().isEmpty() && !before.files().isEmpty());
    if (begun && !before.parameters().equals(parameters)) {
      throw new JobException(
          JobException.Kind.INVALID_REQUEST,
          ("The export was made with the parameters %s, and this run would replace its rows with"
                  + " those of %s. Put the parameters in the path, so that each has its own export")
              .formatted(before.parameters(), parameters));
    }
    TimeSpan span = run.request().backfill();
    if (span == null && watermark != null) {
      long from = LongMath.saturatedSubtract(watermark, options.lookback().toNanos());
      span = new TimeSpan(from, TimeSpan.ALL.to());
    }
    return span == null ? TimeSpan.ALL : Objects.requireNonNull(period).around(span);
  }

  private Predicate<Partition> in(TimeSpan span) {
    return partition ->
        period != null && partition.period() != null && period.isIn(partition.period(), span);
  }

  private void addAll() throws IOException {
    Contents before = exported();
    boolean overwrite = options.mode() == Mode.OVERWRITE;
    if (layout.keys().isEmpty() && (overwrite || before.files().isEmpty())) {
      // Even without rows, readers need a file to take the columns from.
      files.touch(Partition.WHOLE);
    }
    List<StagedFile> added = files.take(_ -> true);
    if (overwrite) {
      commit(added, Set.copyOf(before.files()), null, Map.of());
    } else {
      commit(added, Set.of(), before.watermark(), before.parameters());
    }
  }

  /** Commits the days or hours of a span, which have all been read. */
  private void replace(TimeSpan span) throws IOException {
    Period unit = Objects.requireNonNull(period);
    List<StagedFile> added = new ArrayList<>(files.take(in(span)));
    Replacement replacement =
        Replacement.of(exported().files(), described(added), span, unit, options.ifRowsVanish());
    for (TimeSpan tail : replacement.tails()) {
      TimeSpan whole = unit.around(new TimeSpan(tail.from() - 1, tail.to()));
      for (StagedFile unwanted : List.copyOf(added)) {
        if (in(whole).test(unwanted.partition())) {
          added.remove(unwanted);
          unwanted.upload().discard();
          run.wrote(-unwanted.file().rows(), -unwanted.file().bytes());
        }
      }
      Router router = router();
      router.read(within(tail), whole);
      router.flush();
      added.addAll(files.take(in(whole)));
    }
    Long watermark = exported().watermark();
    commit(
        added,
        replacement.replaced(),
        run.request().backfill() == null ? advanced(watermark, added) : watermark,
        parameters);
  }

  /** A point that is stamped in the future must not carry the watermark past those yet to come. */
  private @Nullable Long advanced(@Nullable Long watermark, List<StagedFile> added) {
    Stream<Long> past =
        added.stream()
            .map(staged -> Objects.requireNonNull(staged.file().times()))
            .flatMap(times -> Stream.of(times.from(), times.to() - 1))
            .filter(time -> time <= startedAt);
    return Stream.concat(Stream.ofNullable(watermark), past).max(Long::compare).orElse(null);
  }

  private static List<DataFile> described(List<StagedFile> staged) {
    return staged.stream().map(StagedFile::file).toList();
  }

  private void commit(
      List<StagedFile> added,
      Set<DataFile> replaced,
      @Nullable Long watermark,
      Map<String, String> values)
      throws IOException {
    Contents before = exported();
    List<DataFile> all = new ArrayList<>(before.files());
    all.removeIf(replaced::contains);
    all.addAll(described(added));
    OpenFiles.requireRoomFor(all.size());
    List<String> keys =
        new ArrayList<>(options.mode() == Mode.OVERWRITE ? List.of() : before.keys());
    key().ifPresent(keys::add);
    if (keys.size() > KEYS_KEPT) {
      keys.removeFirst();
    }
    run.check();
    archive.commit(
        new Contents(
            before.generation() + 1, run.id(), Instant.now(), watermark, values, keys, shape, all),
        added);
    files.committed(added);
  }
}
