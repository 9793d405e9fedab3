package dev.tributary.job.parquet;

import dev.tributary.config.JobDefinition;
import dev.tributary.job.Destination;
import dev.tributary.job.DestinationType;
import io.vertx.core.Vertx;
import java.util.Map;

/** Destinations with a {@code path}. */
public final class ParquetDestinationType implements DestinationType {
  private final Vertx vertx;
  private final Map<String, String> environment;

  public ParquetDestinationType(Vertx vertx, Map<String, String> environment) {
    this.vertx = vertx;
    this.environment = environment;
  }

  @Override
  public String key() {
    return "path";
  }

  @Override
  public Destination create(JobDefinition job) {
    return new ParquetDestination(
        job.name(), ExportOptions.of(job.destination(), environment), vertx);
  }
}
