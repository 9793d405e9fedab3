package dev.tributary.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run as the API shows it and the ledger stores it. Keys may be added, but never changed. */
public final class RunJson {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private RunJson() {}

  public static ObjectNode of(RunRecord run) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("run_id", run.id())
            .put("job", run.job())
            .put("status", run.status().label())
            .put("caller", run.caller());
    json.set("parameters", run.parameters());
    json.set("backfill", of(run.backfill()));
    RunRecord.Progress progress = run.progress();
    return json.put("created_at", text(run.createdAt()))
        .put("started_at", text(run.startedAt()))
        .put("finished_at", text(run.finishedAt()))
        .put("rows_written", progress == null ? null : progress.rows())
        .put("bytes_written", progress == null ? null : progress.bytes())
        .put("progress", progress == null ? null : progress.share())
        .put("snapshot_id", run.snapshotId())
        .put("error", run.error());
  }

  /** As the ledger stores it. */
  static ObjectNode stored(RunRecord run) {
    return run.cause() == null ? of(run) : of(run).put("cause", run.cause().name());
  }

  /** Throws an IllegalArgumentException or a DateTimeException if it is no run. */
  static RunRecord run(JsonNode json) {
    JsonNode span = json.path("backfill");
    JsonNode share = json.path("progress");
    return new RunRecord(
        json.required("run_id").asText(),
        json.required("job").asText(),
        json.path("caller").textValue(),
        json.required("parameters"),
        span.isObject() ? TimeSpan.of(instant(span.path("from")), instant(span.path("to"))) : null,
        Instant.parse(json.required("created_at").asText()),
        RunRecord.Status.valueOf(json.required("status").asText().toUpperCase(Locale.ROOT)),
        instant(json.path("started_at")),
        instant(json.path("finished_at")),
        json.hasNonNull("rows_written")
            ? new RunRecord.Progress(
                json.path("rows_written").asLong(),
                json.path("bytes_written").asLong(),
                share.isNumber() ? share.asDouble() : null)
            : null,
        json.path("snapshot_id").textValue(),
        json.path("error").textValue(),
        json.has("cause") ? QueryException.Code.valueOf(json.path("cause").asText()) : null);
  }

  /** A value on a command line, as a parameter takes it: JSON if it is that, or else the text. */
  public static @Nullable Object argument(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    JsonNode json = parse(bytes, 0, bytes.length);
    return json.isMissingNode() ? text : value(json);
  }

  private static @Nullable Object value(JsonNode json) {
    return switch (json.getNodeType()) {
      case ARRAY -> json.valueStream().<@Nullable Object>map(RunJson::value).toList();
      case OBJECT -> values(json);
      case NUMBER -> json.decimalValue();
      case BOOLEAN -> json.booleanValue();
      default -> json.textValue();
    };
  }

  static Map<String, @Nullable Object> values(JsonNode object) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    object.forEachEntry((key, cell) -> values.put(key, value(cell)));
    return values;
  }

  static JsonNode tree(Map<String, ?> values) {
    return JSON.valueToTree(values);
  }

  /** A missing node if the bytes are not one JSON value. */
  static JsonNode parse(byte[] bytes, int from, int to) {
    try {
      return JSON.readTree(bytes, from, to - from);
    } catch (IOException e) {
      return JSON.missingNode();
    }
  }

  private static JsonNode of(@Nullable TimeSpan span) {
    return span == null
        ? JSON.nullNode()
        : JSON.createObjectNode()
            .put("from", span.hasStart() ? text(Timestamps.toInstant(span.from())) : null)
            .put("to", span.hasEnd() ? text(Timestamps.toInstant(span.to())) : null);
  }

  private static @Nullable String text(@Nullable Instant time) {
    return time == null ? null : time.toString();
  }

  private static @Nullable Instant instant(JsonNode text) {
    return text.isTextual() ? Instant.parse(text.asText()) : null;
  }
}
