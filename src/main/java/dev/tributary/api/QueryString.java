package dev.tributary.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What follows the {@code ?} of a request. Vert.x's own reading ignores the case of names, splits
 * at semicolons and replaces what is not UTF-8.
 */
record QueryString(Map<String, List<String>> entries) {
  /** Marks a value as JSON, since plain text cannot spell null, the empty list or rows. */
  private static final String JSON = ":json";

  static QueryString of(String uri) {
    Map<String, List<String>> entries = new LinkedHashMap<>();
    try {
      new QueryStringDecoder(uri, ISO_8859_1, true, Integer.MAX_VALUE, true)
          .parameters()
          .forEach(
              (name, values) ->
                  entries.put(name, values.stream().map(QueryString::unicode).toList()));
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
    return new QueryString(entries);
  }

  private static String unicode(String bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1))).toString();
    } catch (CharacterCodingException e) {
      throw malformed();
    }
  }

  private static ApiError malformed() {
    return new ApiError(
        400, ApiError.INVALID_REQUEST, "The query string is not percent-encoded UTF-8");
  }

  boolean has(String name) {
    return entries.containsKey(name) || entries.containsKey(name + JSON);
  }

  /** The entries as a body would give them. A name that is repeated has a list. */
  Map<String, @Nullable Object> values() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    entries.forEach(
        (key, texts) -> {
          if (!key.endsWith(JSON)) {
            values.put(key, texts.size() == 1 ? texts.getFirst() : texts);
            return;
          }
          String name = key.substring(0, key.length() - JSON.length());
          if (texts.size() > 1 || entries.containsKey(name)) {
            throw ApiError.field(key, "must be the only value of '" + name + "'");
          }
          values.put(name, JsonFields.parseValue(key, texts.getFirst()));
        });
    return values;
  }

  boolean flag(String name) {
    return "true".equals(choice(name, List.of("true", "false")));
  }

  /** The one value of an option, which must be among the {@code choices}; null if it is absent. */
  @Nullable String choice(String name, List<String> choices) {
    List<String> values = entries.get(name);
    if (values == null) {
      return null;
    }
    if (values.size() > 1 || !choices.contains(values.getFirst())) {
      throw ApiError.field(name, "must be given once, as one of " + String.join(", ", choices));
    }
    return values.getFirst();
  }
}
