package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.plan.BoundQuery;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A query that is no request's, planned for schemas that were just read. It keeps its sources open
 * until it is closed, and has no limit on its time. Its methods block.
 */
public final class HeldQuery implements AutoCloseable {
  private final Snapshot snapshot;
  private final Pipeline.Ready pipeline;

  private HeldQuery(Snapshot snapshot, Pipeline.Ready pipeline) {
    this.snapshot = snapshot;
    this.pipeline = pipeline;
  }

  /** Plans a query for a snapshot that does not have it. */
  public static Pipeline plan(Snapshot tables, PipelineDefinition definition) {
    return tables.plan(definition);
  }

  /**
   * Reads the schemas that the query needs, and plans it.
   *
   * @param giveUp ends the wait for the sources when it completes
   * @throws QueryException if a schema cannot be read, or the query does not fit
   */
  public static HeldQuery afresh(
      Registry registry, PipelineDefinition definition, CompletableFuture<?> giveUp) {
    Snapshot before = registry.acquire();
    try {
      Pipeline known = before.plan(definition);
      Uni<Void> refresh =
          known instanceof Pipeline.Broken
              ? registry.refreshAll()
              : registry.refresh(before.sourcesOf(known));
      CompletableFuture.anyOf(refresh.subscribeAsCompletionStage(), giveUp).join();
    } finally {
      before.release();
    }
    Snapshot tables = registry.acquire();
    try {
      return new HeldQuery(tables, ready(tables, definition));
    } catch (RuntimeException e) {
      tables.release();
      throw e;
    }
  }

  private static Pipeline.Ready ready(Snapshot tables, PipelineDefinition definition) {
    Pipeline planned = tables.plan(definition);
    if (planned instanceof Pipeline.Broken broken) {
      throw new QueryException(
          Code.INVALID_SQL, "The query does not fit its tables: " + broken.reason());
    }
    // With the tables that were known before, SELECT * would leave out a new column.
    for (OpenSource source : tables.sourcesOf(planned)) {
      if (source.lastReadFailed() || planned instanceof Pipeline.Waiting) {
        throw new QueryException(
            Code.SOURCE_UNAVAILABLE,
            "Source '%s' did not give its tables: %s".formatted(source.name(), source.problem()));
      }
    }
    return (Pipeline.Ready) planned;
  }

  public Pipeline.Ready pipeline() {
    return pipeline;
  }

  /** Binds a caller's values, as a pipeline without claims does. */
  public BoundQuery bind(Map<String, @Nullable Object> values) {
    return pipeline
        .inputs()
        .bind(pipeline.query(), values, claim -> claim, Runnable::run)
        .await()
        .indefinitely();
  }

  @Override
  public void close() {
    snapshot.release();
  }
}
