package dev.tributary.source.files;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceServices;
import dev.tributary.storage.ChangedException;
import dev.tributary.storage.Location;
import dev.tributary.storage.Patience;
import dev.tributary.storage.S3Options;
import dev.tributary.storage.Store;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One source's way to its files: its stores, and the threads on which it may wait for them. */
public final class SourceFiles implements AutoCloseable {
  /** How often a read starts, if files change before it has given a row. */
  private static final int ATTEMPTS = 5;

  private static final int REMOTE_THREADS = 32;
  private static final int IDLE_SECONDS = 10;

  private final String name;
  private final Vertx vertx;
  private final S3Options s3;
  private final @Nullable Pins pins;
  private final Map<Location, Store> stores = new ConcurrentHashMap<>();

  /** A server that hangs holds up only these threads, and so no other source. */
  private final ThreadPoolExecutor waiters =
      new ThreadPoolExecutor(
          REMOTE_THREADS,
          REMOTE_THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().name("tributary-files-", 0).daemon().factory());

  private volatile boolean remote;

  /**
   * Refuses a source that is writable or a catalog, and options other than these and S3's.
   *
   * @param options the names of the source type's own options
   */
  public SourceFiles(SourceDefinition source, SourceServices services, List<String> options) {
    String kind = (source.type().matches("[aeiou].*") ? "an " : "a ") + source.type() + " source";
    if (source.writable()) {
      throw source.refuse("access_mode", kind + " cannot be written; use read_only");
    }
    if (source.catalog()) {
      throw source.refuse("hierarchy_level", kind + " is one table and cannot be a catalog");
    }
    source.refuseOptionsOtherThan(Plans.concat(options, S3Settings.OPTIONS));
    this.name = source.name();
    this.vertx = services.vertx();
    this.s3 = S3Settings.read(source, services);
    this.pins = source.enableCache() ? new Pins() : null;
    waiters.allowCoreThreadTimeOut(true);
  }

  public String name() {
    return name;
  }

  /** Whether the source has {@code enable_cache}, and so reads its files once and never again. */
  public boolean isPinned() {
    return pins != null;
  }

  /** The failure of a query that met something wrong in the source as a whole. */
  public QueryException fault(QueryException.Code code, String reason) {
    return new QueryException(code, "Source '%s': %s".formatted(name, reason));
  }

  /** The store of a location, which is the same each time and is closed with this. */
  public Store store(Location location) {
    remote |= location instanceof Location.Bucket && !isPinned();
    return stores.computeIfAbsent(location, _ -> location.open(s3, vertx));
  }

  /** A file to read. With {@code enable_cache} the first call for it blocks, and loads it. */
  public StoredFile file(Store store, Store.Entry entry) throws IOException {
    StoredFile file = new StoredFile(name, store, entry, remote, null);
    return pins == null ? file : pins.of(file);
  }

  /** Applies a blocking function to several items at once. It blocks until all are done. */
  public <T, R> List<R> map(List<T> items, Crew.Task<T, R> task) throws IOException {
    return Crew.map(items, task, this::execute);
  }

  /** What a connector answers to a plan. The function runs where it may block, for each read. */
  public Connector.Offer offer(Plan plan, Function<FileScan, Part> parts) {
    return FileQuery.offer(this, plan, false, parts);
  }

  /**
   * As {@link #offer}, for parts that apply each exact {@link ColumnTest} of their scan's sieve.
   */
  public Connector.Offer offerTesting(Plan plan, Function<FileScan, Part> parts) {
    return FileQuery.offer(this, plan, true, parts);
  }

  Multi<Batch> read(Part root, boolean ordered, Scope scope) {
    AtomicBoolean begun = new AtomicBoolean();
    return new PartStream(root, ordered, scope, new PartStream.Threads(this::execute, () -> remote))
        .invoke(() -> begun.set(true))
        .onFailure(failure -> failure instanceof ChangedException && !begun.get())
        .retry()
        .atMost(ATTEMPTS - 1)
        .onFailure(IOException.class)
        .transform(
            failure ->
                // The engine runs such a query again, as long as none of its result has been sent.
                failure instanceof ChangedException && begun.get()
                    ? failed(QueryException.Code.SCHEMA_CHANGED, (IOException) failure)
                    : unavailable((IOException) failure));
  }

  /** Does work that blocks. It starts again if a file changes under it. */
  public <T> Uni<T> blocking(Callable<T> work) {
    return Uni.createFrom()
        .<T>emitter(
            emitter -> {
              AtomicBoolean over = new AtomicBoolean();
              emitter.onTermination(() -> over.set(true));
              execute(
                  () -> {
                    try {
                      emitter.complete(Patience.until(over::get, work));
                    } catch (Exception | Error e) {
                      emitter.fail(e);
                    }
                  });
            })
        .onFailure(ChangedException.class)
        .retry()
        .atMost(ATTEMPTS - 1)
        .onFailure(IOException.class)
        .transform(this::unavailable);
  }

  private void execute(Runnable work) {
    if (remote) {
      waiters.execute(work);
    } else {
      vertx.executeBlocking(Executors.callable(work), false);
    }
  }

  private QueryException unavailable(IOException cause) {
    return failed(QueryException.Code.SOURCE_UNAVAILABLE, cause);
  }

  private QueryException failed(QueryException.Code code, IOException cause) {
    return new QueryException(
        code, "Source '%s' cannot be read: %s".formatted(name, Location.reason(cause)), cause);
  }

  @Override
  public void close() {
    waiters.shutdown();
    stores.values().forEach(Store::close);
    if (pins != null) {
      pins.close();
    }
  }
}
