package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.net.http.HttpHeaders;

/** A whole HTTP response from {@link Tributary}. */
public record Reply(int status, HttpHeaders headers, String text) {
  static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  public static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + json, e);
    }
  }

  public JsonNode json() {
    return parse(text);
  }

  public String header(String name) {
    return headers.firstValue(name).orElse(null);
  }

  /** Asserts success, and gives the rows. */
  public JsonNode data() {
    assertThat(status).as(text).isEqualTo(200);
    JsonNode envelope = json();
    assertThat(envelope.get("success").asBoolean()).isTrue();
    assertThat(envelope.get("rows").asInt()).isEqualTo(envelope.get("data").size());
    return envelope.get("data");
  }

  /** Asserts the error envelope with this status and type, and gives its message. */
  public String error(int expectedStatus, String type) {
    assertThat(status).as(text).isEqualTo(expectedStatus);
    assertThat(header("Content-Type")).startsWith("application/json");
    JsonNode envelope = json();
    assertThat(envelope.fieldNames())
        .toIterable()
        .containsExactly("success", "error", "error_type", "details", "timestamp", "request_id");
    assertThat(envelope.get("success").asBoolean()).isFalse();
    assertThat(envelope.get("error_type").asText()).as(text).isEqualTo(type);
    assertThat(envelope.get("request_id").asText()).isEqualTo(header("X-Request-Id"));
    return envelope.get("error").asText();
  }
}
