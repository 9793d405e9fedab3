package dev.tributary.api;

import io.vertx.core.json.JsonObject;
import java.time.Instant;

/** What the small responses have in common. */
final class Envelope {
  private Envelope() {}

  static JsonObject success(JsonObject content) {
    return stamped(JsonObject.of("success", true).mergeIn(content));
  }

  static JsonObject stamped(JsonObject content) {
    return content.put("timestamp", Instant.now().toString());
  }
}
