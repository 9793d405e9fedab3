package dev.tributary.config;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads a context file. What a type of source makes of its definition is left to that type. */
public final class ContextFile {
  private static final Set<String> RESERVED_CATALOGS = Set.of("datafusion", "information_schema");

  /** Types whose settings stand in a block of the same name. */
  private static final List<String> BLOCKS = List.of("open_connector", "rss", "graph");

  private static final Set<String> KEYS =
      Set.of(
          "name",
          "type",
          "path",
          "connection_string",
          "options",
          "hierarchy_level",
          "access_mode",
          "enable_cache",
          "description",
          "schema");

  private ContextFile() {}

  /**
   * The sources in the file's order. It blocks.
   *
   * @throws ConfigException if the file is refused
   */
  public static List<SourceDefinition> load(Path file) {
    YamlMap root = YamlFile.read(file, "context", "data_sources");
    root.requiredMap("metadata");
    Map<String, SourceDefinition> sources = new LinkedHashMap<>();
    for (YamlMap entry : root.requiredMap("spec").maps("data_sources")) {
      SourceDefinition source = source(file, entry);
      SourceDefinition earlier = sources.putIfAbsent(source.name(), source);
      if (earlier != null) {
        throw source.refuse("name", "is already used on line " + earlier.lines().get("name"));
      }
    }
    return List.copyOf(sources.values());
  }

  private static SourceDefinition source(Path file, YamlMap unnamed) {
    String name = unnamed.text("name");
    YamlMap entry = unnamed.describing("source '" + name + "'");
    String type = entry.text("type");
    for (String block : BLOCKS) {
      if (entry.has(block) && !block.equals(type)) {
        throw entry.refuse(block, "this block is only for sources of type '" + block + "'");
      }
    }
    boolean catalog = entry.chooses("hierarchy_level", "table", "catalog");
    if (catalog && RESERVED_CATALOGS.contains(name.toLowerCase(Locale.ROOT))) {
      throw entry.refuse("name", "is reserved and cannot name a catalog");
    }
    if (!BLOCKS.contains(type)) {
      entry.warnOfKeysOtherThan(KEYS);
    }
    YamlMap options = entry.map("options");
    Map<String, Integer> lines = new HashMap<>();
    entry.keys().forEach(key -> lines.put(key, entry.line(key)));
    options.keys().forEach(key -> lines.put("options." + key, options.line(key)));
    return new SourceDefinition(
        name,
        type,
        entry.optionalText("path"),
        entry.optionalText("connection_string"),
        options.texts(),
        catalog,
        entry.chooses("access_mode", "read_only", "read_write"),
        entry.chooses("enable_cache", "false", "true"),
        entry.optionalText("description"),
        file.toString(),
        Map.copyOf(lines));
  }
}
