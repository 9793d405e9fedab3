package dev.tributary.api;

import dev.tributary.api.ResultCache.Answer;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.pipeline.ParameterSet;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import dev.tributary.pipeline.Statement;
import dev.tributary.sql.Statement.Mode;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Answers from the cache, for the pipelines that ask for one. Each snapshot starts with none. */
@Singleton
final class CachedCalls {
  private static final Logger LOG = Logger.getLogger(CachedCalls.class);
  private static final long USUAL_BYTES = 256 << 20;

  /** Beyond it, one result's share would not fit an array. */
  private static final long MAX_BYTES = 4L << 30;

  /** {@code cache} is null if it is switched off, or no pipeline asks for it. */
  private record Generation(Snapshot snapshot, @Nullable ResultCache cache) {}

  private final Calls calls;
  private final long maxBytes;
  private volatile Generation generation;

  CachedCalls(
      Calls calls,
      Registry registry,
      @ConfigProperty(name = "tributary.cache.size") Optional<MemorySize> size) {
    this.calls = calls;
    long usual = Math.min(USUAL_BYTES, Runtime.getRuntime().maxMemory() / 8);
    this.maxBytes = Math.clamp(size.map(MemorySize::asLongValue).orElse(usual), 0, MAX_BYTES);
    this.generation = new Generation(registry.current(), null);
    registry.watch(this::follow);
  }

  private void follow(Snapshot snapshot) {
    boolean wanted =
        maxBytes > 0
            && snapshot.pipelines().stream()
                .anyMatch(pipeline -> pipeline.definition().serving().cache() != null);
    generation =
        new Generation(snapshot, wanted ? new ResultCache(maxBytes, System::nanoTime) : null);
  }

  long usedBytes() {
    ResultCache cache = generation.cache();
    return cache == null ? 0 : cache.usedBytes();
  }

  long limitBytes() {
    return maxBytes;
  }

  /** Null if the order is not for a cached pipeline. The answer comes on the run's context. */
  @Nullable Uni<Answer> answer(Calls.Run run, Representation form) {
    Generation now = generation;
    if (run.order().mode() != Mode.RUN
        || !(run.order().statement() instanceof Statement.Call call)
        || !now.snapshot().hasPipeline(call.pipeline())
        || !(now.snapshot().pipeline(call.pipeline()) instanceof Pipeline.Ready pipeline)) {
      return null;
    }
    PipelineDefinition.Serving serving = pipeline.definition().serving();
    PipelineDefinition.Cache policy = serving.cache();
    ResultCache cache = now.cache();
    if (policy == null) {
      return null;
    }
    // A plan needs a right of its own, and an order from before a reload may have another cap.
    if (cache == null
        || pipeline.query().explainMode() != Mode.RUN
        || !serving.maxRows().equals(run.order().maxRows())) {
      return Uni.createFrom().item(Answer.BYPASS);
    }
    ResultCache.Fill fill = fill(run, form);
    return compute(
            run.context(), ParameterSet.hasLongList(call.values()), () -> key(pipeline, call, form))
        .chain(
            key -> {
              Answer ready = cache.peek(key, policy, fill);
              return ready != null
                  ? Uni.createFrom().item(ready)
                  : cache
                      .await(key, policy, fill)
                      .emitOn(task -> run.context().runOnContext(_ -> task.run()))
                      // After a reload, the query may have read claims that the key does not hold.
                      .map(answer -> now.equals(generation) ? answer : Answer.BYPASS);
            });
  }

  private ResultCache.Fill fill(Calls.Run run, Representation form) {
    return grown ->
        calls
            .collect(run, form.whole(), grown)
            .chain(
                body ->
                    compute(
                        run.context(),
                        body.bytes().length > Gzip.HEAVY_BYTES,
                        () -> new CachedResult(body, form.format())))
            .onFailure(failure -> run.observation().hasEnded() && !ResultCache.isTooLarge(failure))
            .invoke(
                failure ->
                    LOG.warnf(
                        "The cached result of %s was not renewed: %s",
                        run.order().label(),
                        ApiError.of(failure, run.order().caller(), run.ids().requestId()).type()));
  }

  private static <T> Uni<T> compute(Context context, boolean heavy, Supplier<T> work) {
    return heavy
        ? Uni.createFrom()
            .completionStage(() -> context.executeBlocking(work::get, false).toCompletionStage())
        : Uni.createFrom().item(work);
  }

  /** The values are those that the query gets, so the defaults and the claims are among them. */
  private static String key(Pipeline.Ready pipeline, Statement.Call call, Representation form) {
    StringBuilder key = new StringBuilder();
    append(key, pipeline.name());
    pipeline.inputs().resolve(call.values(), call.claims()).values().forEach(v -> append(key, v));
    return key.append(form.format()).append(form.style()).toString();
  }

  /** No two sequences of values give the same text. */
  private static void append(StringBuilder key, @Nullable Object value) {
    switch (value) {
      case String text -> key.append('"').append(text.length()).append(':').append(text);
      case List<?> items -> {
        key.append('[');
        items.forEach(item -> append(key, item));
        key.append(']');
      }
      case null, default -> key.append(value).append(';');
    }
  }
}
