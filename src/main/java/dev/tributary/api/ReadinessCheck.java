package dev.tributary.api;

import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Reloader;
import dev.tributary.pipeline.Snapshot;
import io.smallrye.health.api.AsyncHealthCheck;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/**
 * What is wrong, as data of a check that is always up. Every replica sees the same sources and
 * files, so going down for them would take the sound pipelines away too.
 */
@Readiness
@Singleton
final class ReadinessCheck implements AsyncHealthCheck {
  private final Registry registry;
  private final Reloader reloader;

  ReadinessCheck(Registry registry, Reloader reloader) {
    this.registry = registry;
    this.reloader = reloader;
  }

  @Override
  public Uni<HealthCheckResponse> call() {
    Snapshot snapshot = registry.current();
    Reloader.Status reload = reloader.status();
    HealthCheckResponseBuilder check =
        HealthCheckResponse.named("tributary")
            .up()
            .withData("loaded_at", reload.loadedAt().toString())
            .withData("reload", reload.problem() == null ? "ok" : "refused: " + reload.problem());
    for (Snapshot.Entry entry : snapshot.sources()) {
      String problem = entry.source().problem();
      check.withData(
          "source:" + entry.source().name(), problem == null ? "up" : "down: " + problem);
    }
    for (Pipeline pipeline : snapshot.pipelines()) {
      String key = "pipeline:" + pipeline.name();
      switch (pipeline) {
        case Pipeline.Ready _ -> {}
        case Pipeline.Waiting it -> check.withData(key, "waiting for " + it.source().name());
        case Pipeline.Broken it -> check.withData(key, "broken: " + it.reason());
      }
    }
    return Uni.createFrom().item(check.build());
  }
}
