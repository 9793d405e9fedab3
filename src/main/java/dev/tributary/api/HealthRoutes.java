package dev.tributary.api;

import dev.tributary.pipeline.OpenSource;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Skardi's health routes. Kubernetes has its own, in {@link ReadinessCheck}. */
@Path("/")
@NonBlocking
public final class HealthRoutes {
  private final Registry registry;

  HealthRoutes(Registry registry) {
    this.registry = registry;
  }

  @GET
  @Path("health")
  @Open
  public JsonObject service() {
    return Envelope.stamped(JsonObject.of("status", "healthy", "service", "tributary"));
  }

  @GET
  @Path("health/{name}")
  @Needs(Right.METADATA)
  public Uni<JsonObject> pipeline(@PathParam("name") String name, RoutingContext http) {
    long started = System.nanoTime();
    Snapshot snapshot = registry.current();
    Pipeline pipeline = CatalogRoutes.find(snapshot, name, Caller.of(http));
    List<OpenSource> sources = snapshot.sourcesOf(pipeline);
    return Registry.each(sources.stream(), OpenSource::probe)
        .replaceWith(() -> report(pipeline, sources, started));
  }

  private static JsonObject report(Pipeline pipeline, List<OpenSource> sources, long started) {
    List<JsonObject> checks = sources.stream().map(HealthRoutes::check).toList();
    long healthy = checks.stream().filter(check -> check.getBoolean("accessible")).count();
    JsonObject about =
        JsonObject.of(
            "name", pipeline.name(),
            "version", pipeline.definition().version(),
            "parameters", List.copyOf(pipeline.parameters().keySet()));
    if (pipeline instanceof Pipeline.Broken broken) {
      about.put("error", broken.reason());
    }
    boolean well = pipeline instanceof Pipeline.Ready && healthy == checks.size();
    return Envelope.stamped(
        JsonObject.of(
            "status",
            well ? "healthy" : "degraded",
            "pipeline",
            about,
            "data_sources",
            JsonObject.of("total", checks.size(), "healthy", healthy, "checks", checks),
            "health_check_time_ms",
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started)));
  }

  private static JsonObject check(OpenSource source) {
    String problem = source.problem();
    JsonObject check =
        JsonObject.of(
            "name",
            source.name(),
            "status",
            problem == null ? "healthy" : "unhealthy",
            "accessible",
            problem == null);
    return problem == null ? check : check.put("error", problem);
  }
}
