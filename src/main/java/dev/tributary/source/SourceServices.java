package dev.tributary.source;

import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Map;

/**
 * What the process lends to each {@link SourceType}.
 *
 * @param environment the environment variables
 * @param connectTimeout how long a source may take to accept a connection, or to answer a probe
 * @param maxConnections the most connections open to one server
 */
public record SourceServices(
    Vertx vertx, Map<String, String> environment, Duration connectTimeout, int maxConnections) {
  @Override
  public String toString() {
    return "SourceServices";
  }
}
