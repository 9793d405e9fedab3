package dev.tributary.api;

import static dev.tributary.api.OpenApiDocument.type;

import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Schemas;
import dev.tributary.sql.Statement.Mode;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The tools that a caller's rights give it: one for each pipeline, and Skardi's two built-ins. */
@Singleton
final class McpTools {
  /** A result is held whole, and a model could read no more than this anyway. */
  private static final int MAX_ROWS = 10_000;

  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_NAME = 64;
  private static final String QUERY = "query";
  private static final String SOURCES = "list_data_sources";

  private final Registry registry;
  private final Calls calls;
  private final CatalogRoutes catalog;

  McpTools(Registry registry, Calls calls, CatalogRoutes catalog) {
    this.registry = registry;
    this.calls = calls;
    this.catalog = catalog;
  }

  /** Those of the caller's tools whose names are {@code wanted}. */
  List<McpTool> of(RoutingContext http, Predicate<String> wanted) {
    Caller caller = Caller.of(http);
    Collection<Pipeline> pipelines = registry.current().pipelines();
    Map<String, String> names = toolNames(pipelines.stream().map(Pipeline::name).toList());
    List<McpTool> tools = new ArrayList<>();
    for (Pipeline pipeline : pipelines) {
      String name = Objects.requireNonNull(names.get(pipeline.name()));
      if (wanted.test(name) && caller.may(Right.PIPELINE, pipeline.name())) {
        tools.add(pipeline(name, pipeline, http));
      }
    }
    if (wanted.test(QUERY) && caller.may(Right.SQL)) {
      tools.add(query(http));
    }
    if (wanted.test(SOURCES) && caller.may(Right.METADATA)) {
      tools.add(sources());
    }
    return tools;
  }

  /** Each pipeline's tool name. One that needs no change keeps it, whatever else is loaded. */
  static Map<String, String> toolNames(List<String> pipelines) {
    Set<String> taken = new HashSet<>(Set.of(QUERY, SOURCES));
    Map<String, String> names = new TreeMap<>();
    Comparator<String> unchangedFirst = Comparator.comparing(name -> !stem(name).equals(name));
    for (String pipeline :
        pipelines.stream().sorted(unchangedFirst.thenComparing(name -> name)).toList()) {
      String stem = stem(pipeline);
      String name = stem;
      for (int n = 2; !taken.add(name); n++) {
        name = cut(stem, MAX_NAME - ("_" + n).length()) + "_" + n;
      }
      names.put(pipeline, name);
    }
    return names;
  }

  private static String stem(String pipeline) {
    String name = cut(pipeline.replaceAll("[^a-zA-Z0-9_-]", "_"), MAX_NAME);
    return name.equals(QUERY) || name.equals(SOURCES) ? name + "_pipeline" : name;
  }

  private static String cut(String text, int length) {
    return text.substring(0, Math.min(text.length(), length));
  }

  /** One that is not ready has no schemas yet, and a call of it says why. */
  private McpTool pipeline(String tool, Pipeline pipeline, RoutingContext http) {
    String name = pipeline.name();
    Schemas schemas = pipeline instanceof Pipeline.Ready ready ? Schemas.of(ready) : null;
    return new McpTool(
        tool,
        name,
        Objects.requireNonNullElse(pipeline.definition().description(), "Runs " + name),
        schemas == null ? type("object") : closed(schemas.parameters()),
        schemas == null ? null : result(schemas.rowWithSafeNumbers()),
        arguments -> run(http, calls.pipeline(Caller.of(http), name, arguments, Mode.RUN)));
  }

  private McpTool query(RoutingContext http) {
    JsonObject properties =
        JsonObject.of(
            "sql",
            type("string").put("description", "One SELECT statement"),
            "max_rows",
            type("integer").put("minimum", 1).put("default", 1000),
            "purpose",
            type("string"),
            "task",
            type("string"));
    return new McpTool(
        QUERY,
        "Ad-hoc SQL",
        "Runs one read-only SQL statement, in a PostgreSQL-like dialect, over the tables that"
            + " list_data_sources gives. It can join tables of different sources.",
        closed(object(properties).put("required", JsonArray.of("sql"))),
        result(type("object")),
        arguments -> run(http, calls.adHoc(Caller.of(http), arguments)));
  }

  private McpTool sources() {
    return new McpTool(
        SOURCES,
        "Data sources",
        "Lists the data sources, with their tables and each column's type.",
        closed(object(new JsonObject())),
        null,
        _ -> Uni.createFrom().item(catalog.sources().toBuffer().getBytes()));
  }

  private Uni<byte[]> run(RoutingContext http, Order order) {
    return calls.json(http, order.atMost(MAX_ROWS), MAX_BYTES);
  }

  private static JsonObject result(JsonObject row) {
    JsonObject properties =
        JsonObject.of(
            "data",
            type("array").put("items", row),
            "rows",
            type("integer"),
            "truncated",
            type("boolean").put("description", "Whether there were more rows than these"));
    return object(properties).put("required", JsonArray.of("data", "rows", "truncated"));
  }

  private static JsonObject closed(JsonObject schema) {
    return schema.put("additionalProperties", false);
  }

  private static JsonObject object(JsonObject properties) {
    return type("object").put("properties", properties);
  }
}
