package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plans;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Tls;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a server's tables a source exposes.
 *
 * @param table the one table; absent in catalog mode
 * @param databases where to look; if empty, the user's default database for one table, and all but
 *     the system's for a catalog
 * @param merged whether to read with FINAL
 */
record Selection(String source, @Nullable String table, List<String> databases, boolean merged) {
  private static final List<String> SHARED =
      Stream.of(Account.OPTIONS, Tls.OPTIONS, List.of("final")).flatMap(List::stream).toList();

  static Selection of(SourceDefinition definition) {
    checkKeys(definition);
    Map<String, String> options = definition.options();
    if (!definition.catalog() && !options.containsKey("table")) {
      throw definition.refuse("options.table", "is required, unless hierarchy_level is catalog");
    }
    String database = name(definition, "database");
    return new Selection(
        definition.name(),
        name(definition, "table"),
        database == null ? allowedSchemas(definition) : List.of(database),
        definition.flag("final", false));
  }

  private static void checkKeys(SourceDefinition definition) {
    boolean catalog = definition.catalog();
    List<String> own = catalog ? List.of("allowed_schemas") : List.of("table", "database");
    List<String> others =
        catalog ? List.of("table", "database", "schema") : List.of("allowed_schemas");
    for (String key : definition.options().keySet()) {
      if (others.contains(key)) {
        throw definition.refuse(
            "options." + key,
            catalog
                ? "cannot be used with hierarchy_level: catalog; allowed_schemas selects databases"
                : "needs hierarchy_level: catalog");
      }
    }
    definition.refuseOptionsOtherThan(Plans.concat(own, SHARED));
  }

  private static @Nullable String name(SourceDefinition definition, String option) {
    String name = definition.options().get(option);
    if (name != null && name.isBlank()) {
      throw definition.refuse("options." + option, "is blank");
    }
    return name;
  }

  private static List<String> allowedSchemas(SourceDefinition definition) {
    String list = definition.options().get("allowed_schemas");
    if (list == null) {
      return List.of();
    }
    List<String> names =
        Stream.of(list.split(",")).map(String::strip).filter(name -> !name.isEmpty()).toList();
    if (names.isEmpty()) {
      throw definition.refuse("options.allowed_schemas", "must name at least one database");
    }
    return names;
  }
}
