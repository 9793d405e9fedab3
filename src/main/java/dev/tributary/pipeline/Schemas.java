package dev.tributary.pipeline;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.plan.Parameters;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * JSON Schemas (2020-12) of what a caller sends and of one row of the result. Each call makes new
 * objects, which the caller may change.
 */
public record Schemas(JsonObject parameters, JsonObject row) {
  public static Schemas of(Pipeline.Ready pipeline) {
    return new Schemas(of(pipeline.inputs()), row(pipeline.query().widestFields()));
  }

  /** An object without the parameters that are bound to claims. */
  public static JsonObject of(ParameterSet inputs) {
    JsonObject properties = new JsonObject();
    inputs.open().forEach(parameter -> properties.put(parameter.name(), of(parameter)));
    return object(
        properties,
        inputs.open().stream().filter(Parameter::isRequired).map(Parameter::name).toList());
  }

  public static JsonObject of(Parameter parameter) {
    ParameterDefinition declared = parameter.declared();
    JsonObject value = constrained(parameter);
    JsonObject schema = value;
    if (parameter.type().kind() == Type.Kind.LIST) {
      schema = typed("array", parameter.isNullable()).put("items", value);
      schema.put("maxItems", declared.maxItems());
    }
    if (declared.fallback() != null) {
      schema.put("default", json(parameter.type(), declared.fallback().value()));
    }
    String description = description(parameter);
    return description.isEmpty() ? schema : schema.put("description", description);
  }

  /** A row has every key, and any value may be null. */
  public static JsonObject row(List<Field> fields) {
    return of(Type.struct(fields), false);
  }

  /** The schema of a row in which a number that a double would change is a string. */
  public JsonObject rowWithSafeNumbers() {
    return orText(row.copy());
  }

  private static JsonObject orText(JsonObject schema) {
    if (schema.getValue("type") instanceof JsonArray types
        && (types.contains("integer") || types.contains("number"))) {
      boolean floating = List.of("float", "double").contains(schema.getString("format", ""));
      // Were it to name its type, openapi-generator would wrap every number in a class of its own.
      JsonObject text =
          JsonObject.of(
              "pattern",
              floating ? "^(NaN|-?Infinity)$" : "^-?[0-9]+([.][0-9]+)?$",
              "not",
              JsonObject.of("type", JsonArray.of("number", "boolean", "object", "array")));
      return JsonObject.of("anyOf", JsonArray.of(schema, text));
    }
    for (String key : List.copyOf(schema.fieldNames())) {
      if (schema.getValue(key) instanceof JsonObject inner) {
        schema.put(key, orText(inner));
      }
    }
    return schema;
  }

  private static JsonObject constrained(Parameter parameter) {
    ParameterDefinition declared = parameter.declared();
    Type type = parameter.element();
    JsonObject schema = of(type, parameter.isNullable());
    schema.remove("required");
    if (type.isNumber() && declared.min() != null) {
      schema.put("minimum", json(type, declared.min()));
    }
    if (type.isNumber() && declared.max() != null) {
      schema.put("maximum", json(type, declared.max()));
    }
    if (declared.maxLength() != Integer.MAX_VALUE) {
      schema.put("maxLength", declared.maxLength());
    }
    if (!declared.allowed().isEmpty()) {
      JsonArray values = new JsonArray();
      declared.allowed().forEach(value -> values.add(json(type, value)));
      schema.put("enum", parameter.isNullable() ? values.addNull() : values);
    }
    return schema;
  }

  /** JSON Schema has no bounds for times, and no format for our intervals. */
  private static String description(Parameter parameter) {
    ParameterDefinition declared = parameter.declared();
    Type type = parameter.element();
    List<String> notes = new ArrayList<>();
    if (type.equals(Type.INTERVAL) || type.equals(Type.MONTHS)) {
      notes.add("an interval such as 90 minutes");
    }
    if (!type.isNumber() && declared.min() != null) {
      notes.add("at least " + declared.min());
    }
    if (!type.isNumber() && declared.max() != null) {
      notes.add("at most " + declared.max());
    }
    String own = declared.description() == null ? "" : declared.description();
    return notes.isEmpty() ? own : (own + " (" + String.join(", ", notes) + ")").strip();
  }

  private static JsonObject of(Type type, boolean nullable) {
    return switch (type.kind()) {
      case NULL -> new JsonObject();
      case BOOLEAN -> typed("boolean", nullable);
      case BIGINT -> typed("integer", nullable).put("format", "int64");
      // Generated clients give an integer of no format 32 bits, and a number all its digits.
      case HUGEINT -> typed("number", nullable).put("multipleOf", 1);
      case DECIMAL -> typed("number", nullable);
      case REAL -> typed("number", nullable).put("format", "float");
      case DOUBLE -> typed("number", nullable).put("format", "double");
      case VARCHAR, BINARY, INTERVAL, MONTHS -> typed("string", nullable);
      case DATE -> typed("string", nullable).put("format", "date");
      case TIMESTAMP, TIMESTAMPTZ -> typed("string", nullable).put("format", "date-time");
      case LIST -> typed("array", nullable).put("items", of(type.child(0), true));
      case MAP ->
          typed("object", nullable).put("additionalProperties", of(type.child(0).child(1), true));
      case STRUCT -> {
        JsonObject properties = new JsonObject();
        type.children().forEach(field -> properties.put(field.name(), of(field.type(), true)));
        yield object(properties, List.copyOf(properties.fieldNames()))
            .mergeIn(typed("object", nullable));
      }
    };
  }

  private static JsonObject object(JsonObject properties, List<String> required) {
    JsonObject schema = typed("object", false).put("properties", properties);
    return required.isEmpty() ? schema : schema.put("required", new JsonArray(required));
  }

  private static JsonObject typed(String type, boolean nullable) {
    return new JsonObject().put("type", nullable ? JsonArray.of(type, "null") : type);
  }

  /** A value of the file, in the form that its schema asks for. */
  private static @Nullable Object json(Type type, @Nullable Object written) {
    if (written == null) {
      return null;
    }
    if (type.isNested()) {
      List<?> items = written instanceof List<?> list ? list : List.of(written);
      if (type.kind() == Type.Kind.LIST) {
        return new JsonArray(items.stream().map(item -> json(type.child(0), item)).toList());
      }
      JsonObject row = new JsonObject();
      IntStream.range(0, items.size())
          .forEach(i -> row.put(type.children().get(i).name(), json(type.child(i), items.get(i))));
      return row;
    }
    return switch (Parameters.constant("", type, written).value()) {
      case Long day when type.equals(Type.DATE) -> LocalDate.ofEpochDay(day).toString();
      case Long nanos when type.isTimestamp() -> Timestamps.toInstant(nanos).toString();
      case Number number when type.isNumber() -> number;
      case Boolean truth -> truth;
      case null, default -> written;
    };
  }
}
