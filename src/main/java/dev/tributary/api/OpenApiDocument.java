package dev.tributary.api;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An OpenAPI 3.1 document in the making. Users' names become identifiers that code can have. */
final class OpenApiDocument {
  private static final String JSON = "application/json";

  private final JsonObject paths = new JsonObject();
  private final JsonObject schemas = new JsonObject();
  private final Set<String> operationIds = new HashSet<>();
  private final Set<String> schemaNames = new HashSet<>();
  private final JsonObject error = schema("ErrorEnvelope", ApiError.schema());

  /** A name as one segment of a path. */
  static String segment(String name) {
    return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
  }

  /** A schema of an object that has all of these keys, each followed by its schema or type. */
  static JsonObject object(Object... keysAndSchemas) {
    JsonObject properties = new JsonObject();
    for (int i = 0; i < keysAndSchemas.length; i += 2) {
      Object schema = keysAndSchemas[i + 1];
      properties.put(
          (String) keysAndSchemas[i], schema instanceof String name ? type(name) : schema);
    }
    JsonArray required = new JsonArray(List.copyOf(properties.fieldNames()));
    return JsonObject.of("type", "object", "properties", properties, "required", required);
  }

  static JsonObject anyObject() {
    return type("object").put("additionalProperties", true);
  }

  /** A JSON type, {@code int64} or {@code date-time}; a final {@code ?} admits null. */
  static JsonObject type(String name) {
    String bare = name.replace("?", "");
    String type = bare.equals("int64") ? "integer" : bare.equals("date-time") ? "string" : bare;
    JsonObject schema =
        JsonObject.of("type", bare.equals(name) ? type : JsonArray.of(type, "null"));
    return type.equals(bare) ? schema : schema.put("format", bare);
  }

  static JsonObject array(JsonObject items) {
    return JsonObject.of("type", "array", "items", items);
  }

  /** Adds a schema under a name made of these words, and gives the reference to it. */
  JsonObject schema(String words, JsonObject schema) {
    String name = unique(words, schemaNames);
    schema
        .getJsonObject("properties", new JsonObject())
        .forEach(property -> describeDefaultTime((JsonObject) property.getValue()));
    schemas.put(name, schema);
    return JsonObject.of("$ref", "#/components/schemas/" + name);
  }

  /** For the default of a date or a time, openapi-generator writes Java that does not compile. */
  private static void describeDefaultTime(JsonObject property) {
    if (property.getString("format", "").startsWith("date")
        && property.remove("default") instanceof String time) {
      String description = property.getString("description", "") + " (by default " + time + ")";
      property.put("description", description.strip());
    }
  }

  /** Adds an operation whose id is made of these words. The tag names a generated class. */
  Operation operation(String method, String path, String tag, String words) {
    String name = unique(words, operationIds);
    String id = name.substring(0, 1).toLowerCase(Locale.ROOT) + name.substring(1);
    Operation operation = new Operation();
    operation.json.put("operationId", id).put("tags", JsonArray.of(tag));
    child(paths, path).put(method.toLowerCase(Locale.ROOT), operation.json);
    return operation;
  }

  JsonObject toJson(String version) {
    JsonObject credential =
        JsonObject.of("type", "http", "scheme", "bearer", "description", "An API key or a JWT");
    return new JsonObject()
        .put("openapi", "3.1.0")
        .put("info", JsonObject.of("title", "Tributary", "version", version))
        .put("security", JsonArray.of(JsonObject.of("bearer", new JsonArray()), new JsonObject()))
        .put("paths", paths)
        .put(
            "components",
            JsonObject.of(
                "schemas", schemas, "securitySchemes", JsonObject.of("bearer", credential)));
  }

  /** In camel case, and distinct in any case, since a schema's name becomes a file's. */
  private static String unique(String words, Set<String> taken) {
    String joined =
        Arrays.stream(words.split("[^A-Za-z0-9]+"))
            .filter(word -> !word.isEmpty())
            .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
            .collect(Collectors.joining());
    String stem = joined.matches("[A-Z].*") ? joined : "Call" + joined;
    String name = stem;
    for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
      name = stem + number;
    }
    return name;
  }

  private static JsonObject child(JsonObject parent, String key) {
    if (!parent.containsKey(key)) {
      parent.put(key, new JsonObject());
    }
    return parent.getJsonObject(key);
  }

  private static JsonObject content(JsonObject schema) {
    return JsonObject.of(JSON, JsonObject.of("schema", schema));
  }

  /** One operation, already in its document. */
  final class Operation {
    private final JsonObject json = new JsonObject();

    Operation summary(String summary, @Nullable String description) {
      json.put("summary", summary);
      if (description != null) {
        json.put("description", description);
      }
      return this;
    }

    /** {@code in} is path, query or header; only one in the path is required. */
    Operation parameter(String in, String name, JsonObject schema, String description) {
      JsonObject parameter =
          JsonObject.of("name", name, "in", in, "required", in.equals("path"), "schema", schema);
      JsonArray parameters = json.getJsonArray("parameters", new JsonArray());
      json.put("parameters", parameters.add(parameter.put("description", description)));
      return this;
    }

    Operation body(JsonObject schema) {
      json.put("requestBody", JsonObject.of("required", true, "content", content(schema)));
      return this;
    }

    /** Another media type for the {@link #body}. */
    Operation orBody(String mediaType, JsonObject schema) {
      child(child(json, "requestBody"), "content").put(mediaType, JsonObject.of("schema", schema));
      return this;
    }

    Operation response(int status, String description, JsonObject schema) {
      return response(
          status, JsonObject.of("description", description, "content", content(schema)));
    }

    Operation response(int status, JsonObject response) {
      child(json, "responses").put(Integer.toString(status), response);
      return this;
    }

    /** These statuses, and those of every route, with the error envelope. */
    Operation errors(int... statuses) {
      IntStream.concat(IntStream.of(statuses), IntStream.of(401, 403, 500))
          .sorted()
          .forEach(status -> response(status, ApiError.meaning(status), error));
      return this;
    }
  }
}
