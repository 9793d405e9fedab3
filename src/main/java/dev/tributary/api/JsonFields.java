package dev.tributary.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.pipeline.Statement.Unsupported;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The top level of a JSON object, with numbers exactly as written.
 *
 * @param values each a String, a BigDecimal, a Boolean, null, {@link Unsupported}, or a List of
 *     such and of rows, which are Lists or Maps
 * @param objects the text of those that are objects themselves
 */
record JsonFields(Map<String, @Nullable Object> values, Map<String, byte[]> objects) {
  private static final int MAX_FIELDS = 1000;
  private static final int MAX_DIGITS = 100;

  /** Room for every double. Beyond it, a few characters could stand for a gigabyte of digits. */
  private static final int MAX_SCALE = 400;

  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  /** An empty body counts as an empty object. */
  static JsonFields parse(byte[] json) {
    JsonFields fields = new JsonFields(new LinkedHashMap<>(), new HashMap<>());
    try (JsonParser parser = JSON.createParser(json)) {
      JsonToken first = parser.nextToken();
      if (first == null) {
        return fields;
      }
      if (first != JsonToken.START_OBJECT) {
        throw new ApiError(422, ApiError.INVALID_REQUEST, "The request body must be a JSON object");
      }
      if (parser.currentLocation().getByteOffset() < 0) {
        throw malformed("it is not in UTF-8");
      }
      for (String name; (name = parser.nextFieldName()) != null; ) {
        fields.read(name, parser, json);
      }
      if (parser.nextToken() != null) {
        throw malformed("something follows the object");
      }
      return fields;
    } catch (StreamConstraintsException e) {
      throw malformed("a name or a number is too long, or the nesting too deep");
    } catch (JsonProcessingException e) {
      throw malformed(describe(e));
    } catch (IOException e) {
      throw malformed("it is not in UTF-8");
    }
  }

  /** One value on its own, as the query string has it under {@code key}. */
  static @Nullable Object parseValue(String key, String json) {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != null) {
        Object value = value(parser, 0);
        if (parser.nextToken() == null) {
          return value;
        }
      }
    } catch (IOException ignored) {
      // It is refused below.
    }
    throw ApiError.field(key, "must be one JSON value");
  }

  private void read(String name, JsonParser parser, byte[] json) throws IOException {
    if (values.size() == MAX_FIELDS) {
      String message = "The request body has more than " + MAX_FIELDS + " keys";
      throw new ApiError(413, ApiError.INVALID_REQUEST, message);
    }
    JsonToken token = parser.nextToken();
    int start = (int) parser.currentTokenLocation().getByteOffset();
    values.put(name, value(parser, 0));
    if (token == JsonToken.START_OBJECT) {
      int end = (int) parser.currentLocation().getByteOffset();
      objects.put(name, Arrays.copyOfRange(json, start, end));
    }
  }

  /** Reads on to the value's end. A parameter is at most a list of rows, so the rest is skipped. */
  private static @Nullable Object value(JsonParser parser, int depth) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_STRING -> text(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser.getText());
      case START_ARRAY -> depth < 2 ? items(parser, depth + 1) : skip(parser, "an array");
      default -> depth == 1 ? row(parser) : skip(parser, "an object");
    };
  }

  private static Unsupported skip(JsonParser parser, String what) throws IOException {
    parser.skipChildren();
    return new Unsupported(what);
  }

  private static Object items(JsonParser parser, int depth) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    int most = ParameterDefinition.MAX_ITEMS;
    int count = 0;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (++count <= most) {
        items.add(value(parser, depth));
      } else {
        parser.skipChildren();
      }
    }
    return count <= most ? items : new Unsupported("an array of more than " + most + " items");
  }

  private static Object row(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> cells = new HashMap<>(2);
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      cells.put(name, value(parser, 2));
    }
    return cells;
  }

  /** Half a surrogate pair has no UTF-8, and would reach a source as a question mark. */
  private static Object text(String text) {
    return text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)
        ? new Unsupported("text that is not valid Unicode")
        : text;
  }

  private static Object number(String text) {
    try {
      BigDecimal number = new BigDecimal(text);
      if (number.precision() <= MAX_DIGITS && Math.abs((long) number.scale()) <= MAX_SCALE) {
        return number;
      }
    } catch (NumberFormatException ignored) {
      // The exponent does not even fit an int.
    }
    return new Unsupported(
        "a number with more than %d digits or an exponent beyond %d"
            .formatted(MAX_DIGITS, MAX_SCALE));
  }

  static String describe(JsonProcessingException e) {
    // Jackson follows its reason with hints for programmers.
    String reason =
        e.getOriginalMessage()
            .split(" \\((start marker|not recognized|for \\w+ starting)|: enable", 2)[0];
    JsonLocation at = e.getLocation();
    return at == null
        ? reason
        : "%s (line %d, column %d)".formatted(reason, at.getLineNr(), at.getColumnNr());
  }

  static ApiError malformed(String reason) {
    return new ApiError(
        400, ApiError.INVALID_REQUEST, "The request body is not valid JSON: " + reason);
  }
}
