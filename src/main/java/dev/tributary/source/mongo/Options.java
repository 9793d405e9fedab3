package dev.tributary.source.mongo;

import com.mongodb.MongoNamespace;
import dev.tributary.algebra.Plans;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked definition.
 *
 * @param sampled how many documents the columns are inferred from; 0 for no inference
 * @param declared by path, in the file's order
 */
record Options(
    String source,
    Server server,
    @Nullable Secret user,
    @Nullable Secret password,
    MongoNamespace namespace,
    @Nullable String primaryKey,
    int sampled,
    Map<String, Stored> declared) {
  static final String COLUMN = "column.";

  private static final String SAMPLED = "schema_infer_max_records";
  private static final List<String> NAMES =
      Stream.of(
              List.of("database", "collection", "primary_key", SAMPLED, COLUMN + "NAME"),
              Secret.LOGIN_OPTIONS,
              Tls.OPTIONS)
          .flatMap(List::stream)
          .toList();

  static Options of(SourceDefinition definition, SourceServices services) {
    if (definition.writable()) {
      throw definition.refuse("access_mode", "must be read_only: MongoDB sources cannot write");
    }
    if (definition.catalog()) {
      throw definition.refuse("hierarchy_level", "must be table: a source is one collection");
    }
    Map<String, Stored> declared = declarations(definition);
    definition.refuseOptionsOtherThan(
        Plans.concat(NAMES, declared.keySet().stream().map(path -> COLUMN + path).toList()));
    Server server = Server.of(definition, services.vertx());
    Secret user = Secret.named(definition, "user", services);
    Secret password = Secret.named(definition, "pass", services);
    if ((user == null) != (password == null)) {
      throw definition.refuse("options", "needs both a user and a password, or neither");
    }
    server.checkLogin(definition, user != null);
    String sampled = definition.options().getOrDefault(SAMPLED, "1000");
    if (!sampled.matches("\\d{1,9}")) {
      throw definition.refuse("options." + SAMPLED, "must be a whole number from 0 to 999999999");
    }
    if (Integer.parseInt(sampled) == 0 && declared.isEmpty()) {
      throw definition.refuse("options." + SAMPLED, "is 0, and no column is declared");
    }
    return new Options(
        definition.name(),
        server,
        user,
        password,
        namespace(definition, server),
        definition.options().containsKey("primary_key") ? name(definition, "primary_key") : null,
        Integer.parseInt(sampled),
        declared);
  }

  private static Map<String, Stored> declarations(SourceDefinition definition) {
    Map<String, Stored> declared = new LinkedHashMap<>();
    definition
        .options()
        .forEach(
            (option, value) -> {
              if (option.startsWith(COLUMN)) {
                String path = option.substring(COLUMN.length());
                declared.put(path, declaration(definition, path, value));
              }
            });
    Shape trial = new Shape();
    for (Map.Entry<String, Stored> column : declared.entrySet()) {
      if (!trial.declare(column.getKey(), column.getValue())) {
        throw definition.refuse(
            "options." + COLUMN + column.getKey(),
            "is not a path such as a.b or a[].b, or contradicts another declaration");
      }
    }
    return declared;
  }

  private static Stored declaration(SourceDefinition definition, String path, String text) {
    Stored stored = Stored.parse(text);
    if (stored == null) {
      throw definition.refuse("options." + COLUMN + path, "must be one of " + Stored.choices());
    }
    return stored;
  }

  private static MongoNamespace namespace(SourceDefinition definition, Server server) {
    String inUrl = server.url().database();
    String database =
        inUrl.isEmpty() || definition.options().containsKey("database")
            ? name(definition, "database")
            : inUrl;
    try {
      return new MongoNamespace(database, name(definition, "collection"));
    } catch (IllegalArgumentException e) {
      throw definition.refuse("options.database", "is not a name that MongoDB allows");
    }
  }

  private static String name(SourceDefinition definition, String option) {
    String value = Objects.requireNonNullElse(definition.options().get(option), "");
    if (value.isBlank() || value.contains("\0")) {
      throw definition.refuse("options." + option, "needs a name");
    }
    return value;
  }
}
