package dev.tributary.config;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads {@code spec.parameters}, of a pipeline or a job. */
final class ParameterDefinitions {
  private static final List<String> KEYS =
      List.of(
          "description",
          "type",
          "columns",
          "default",
          "nullable",
          "min",
          "max",
          "allowed",
          "max_length",
          "max_items",
          "claim");

  private ParameterDefinitions() {}

  /** In the file's order. */
  static Map<String, ParameterDefinition> read(YamlMap spec) {
    YamlMap all = spec.map("parameters");
    Map<String, ParameterDefinition> parameters = new LinkedHashMap<>();
    for (String name : all.keys()) {
      if (!all.has(name)) {
        throw all.refuse(name, "has no value; give it a description, or a map with its type");
      }
      parameters.put(
          name,
          all.value(name) instanceof MappingNode
              ? declared(all.map(name))
              : ParameterDefinition.described(all.optionalText(name)));
    }
    return Collections.unmodifiableMap(parameters);
  }

  private static ParameterDefinition declared(YamlMap map) {
    // An ignored slip in "claim" or "max" would hand the value to the caller.
    PipelineFiles.checkKeys(map, KEYS, "default");
    ParameterDefinition.Default fallback =
        map.keys().contains("default")
            ? new ParameterDefinition.Default(tree(map, "default", map.value("default"), 2))
            : null;
    String claim = map.has("claim") ? map.text("claim") : null;
    for (String key : List.of("default", "nullable")) {
      if (claim != null && map.keys().contains(key)) {
        throw map.refuse(key, "cannot go with 'claim': a token without the claim is refused");
      }
    }
    // A null would step around the bounds, as in LIMIT {n}.
    boolean bounded = map.has("min") || map.has("max") || map.has("allowed") || claim != null;
    boolean nullable =
        map.has("nullable")
            ? map.chooses("nullable", "false", "true")
            : !bounded || (fallback != null && fallback.value() == null);
    return new ParameterDefinition(
        map.optionalText("description"),
        type(map),
        fallback,
        nullable,
        map.optionalText("min"),
        map.optionalText("max"),
        allowed(map),
        (int) PipelineFiles.count(map, "max_length", Integer.MAX_VALUE).orElse(Integer.MAX_VALUE),
        (int)
            PipelineFiles.count(map, "max_items", ParameterDefinition.MAX_ITEMS)
                .orElse(ParameterDefinition.MAX_ITEMS),
        claim);
  }

  private static Type type(YamlMap map) {
    if (!map.has("columns")) {
      return map.has("type") ? named(map, "type") : Type.NULL;
    }
    if (map.has("type")) {
      throw map.refuse("type", "cannot go with 'columns', which gives the type of each");
    }
    YamlMap columns = map.map("columns");
    if (columns.keys().isEmpty()) {
      throw map.refuse("columns", "needs at least one 'name: type'");
    }
    return Type.struct(
        columns.keys().stream().map(name -> new Field(name, named(columns, name))).toList());
  }

  private static Type named(YamlMap map, String key) {
    return switch (map.text(key).toLowerCase(Locale.ROOT)) {
      case "string" -> Type.VARCHAR;
      case "integer" -> Type.BIGINT;
      case "number" -> Type.decimal(Type.MAX_PRECISION, 10);
      case "double" -> Type.DOUBLE;
      case "boolean" -> Type.BOOLEAN;
      case "date" -> Type.DATE;
      case "timestamp" -> Type.TIMESTAMP;
      case "interval" -> Type.INTERVAL;
      default ->
          throw map.refuse(
              key,
              "must be string, integer, number, double, boolean, date, timestamp or interval;"
                  + " for a list, give the type of its elements");
    };
  }

  private static List<String> allowed(YamlMap map) {
    if (!map.has("allowed")) {
      return List.of();
    }
    if (tree(map, "allowed", map.value("allowed"), 1) instanceof List<?> values
        && !values.isEmpty()
        && values.stream().allMatch(String.class::isInstance)) {
      return values.stream().map(String.class::cast).distinct().toList();
    }
    throw map.refuse("allowed", "must be a list such as [eu, us]; for null, set nullable: true");
  }

  /** {@code depth} also ends an alias that holds itself. */
  private static @Nullable Object tree(YamlMap map, String key, @Nullable Node node, int depth) {
    if (node == null || YamlMap.isNull(node)) {
      return null;
    }
    if (node instanceof ScalarNode scalar && scalar.getTag().startsWith(Tag.PREFIX)) {
      return scalar.getValue();
    }
    if (node instanceof SequenceNode list && depth > 0) {
      List<@Nullable Object> items = new ArrayList<>();
      list.getValue().forEach(item -> items.add(tree(map, key, item, depth - 1)));
      return Collections.unmodifiableList(items);
    }
    throw map.refuse(
        key, "must be a value or a list; put it in quotes if it starts with {, [ or !");
  }
}
