package dev.tributary.source.cassandra;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tributary.source.cassandra.Fault.Reach;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Learns a table from the types that Stargate generates for it. */
final class GraphqlSchema {
  /** A field's type. A wrapper that lies deeper than this has no name, and is refused. */
  static final String FIELDS =
      "fields{name args{name} type{" + "kind name ofType{".repeat(6) + "name" + "}".repeat(8);

  static final String INTROSPECTION = "{__schema{types{name description " + FIELDS + "}}}";

  private static final Pattern ESCAPE = Pattern.compile("x([0-9a-f]{1,6})_");
  private static final Pattern QUOTED = Pattern.compile("'(\\w+)'");
  private static final String KEY_NOTE = "\nNote that ";

  private final Map<String, JsonNode> types = new HashMap<>();
  private final Options options;

  GraphqlSchema(JsonNode answer, Options options) {
    answer.at("/data/__schema/types").forEach(type -> types.put(type.path("name").asText(), type));
    this.options = options;
  }

  /** The table, whose partition key the schema does not show; null if there is no such table. */
  @Nullable Layout table() {
    String table =
        types.keySet().stream()
            .filter(name -> unescaped(name).equals(options.table()))
            .filter(name -> description(name + "Input").contains(KEY_NOTE))
            .findAny()
            .orElse(null);
    if (table == null) {
      return null;
    }
    // Only this sentence is sure to have the key in its order.
    String note = description(table + "Input");
    List<String> key =
        QUOTED
            .matcher(note.substring(note.indexOf(KEY_NOTE)))
            .results()
            .map(match -> match.group(1))
            .toList();
    List<Member> columns = new ArrayList<>(members(table));
    columns.sort(
        Comparator.comparingInt(
            column -> key.contains(column.field()) ? key.indexOf(column.field()) : key.size()));
    return new Layout(table, List.copyOf(columns), 0, key.size());
  }

  /** Whether a type's {@link #FIELDS} still have a column, with the same scalars. */
  static boolean has(JsonNode fields, Member column) {
    for (JsonNode field : fields) {
      if (field.path("name").asText().equals(column.field())) {
        return is(field.path("type"), column.type());
      }
    }
    return false;
  }

  private static boolean is(JsonNode reference, CqlType type) {
    String name = reference.path("name").asText("");
    return switch (type.kind()) {
      case LIST -> name.isEmpty() && is(reference.path("ofType"), type.item(0));
      case MAP -> name.isEmpty();
      case STRUCT -> !name.isEmpty() && scalar(name) == null;
      default -> name.equals(type.kind().graphql);
    };
  }

  /** A field with arguments is an aggregate function. */
  private List<Member> members(String object) {
    List<Member> members = new ArrayList<>();
    for (JsonNode field : type(object).path("fields")) {
      String name = field.path("name").asText();
      if (field.path("args").isEmpty()) {
        members.add(new Member(unescaped(name), name, resolve(field.path("type"), name)));
      }
    }
    return members;
  }

  private CqlType resolve(JsonNode reference, String field) {
    String name = reference.path("name").asText("");
    if (!name.isEmpty()) {
      Kind kind = scalar(name);
      if (kind != null) {
        return CqlType.scalar(kind, options.decimalScale());
      }
      if (!type(name).path("fields").isEmpty()) {
        return CqlType.struct(members(name));
      }
    } else if (reference.path("ofType").isObject()) {
      CqlType inner = resolve(reference.path("ofType"), field);
      if (reference.path("kind").asText().equals("NON_NULL")) {
        return inner;
      }
      return reference.at("/ofType/name").asText("").matches("Entry\\w+Key\\w+Value\\w*")
          ? CqlType.map(inner.item(0), inner.item(1))
          : CqlType.list(inner);
    }
    throw new Fault(Reach.SETUP, "The GraphQL type of '" + field + "' is not supported");
  }

  private JsonNode type(String name) {
    return types.getOrDefault(name, MissingNode.getInstance());
  }

  private String description(String name) {
    return type(name).path("description").asText("");
  }

  private static @Nullable Kind scalar(String name) {
    return Stream.of(Kind.values())
        .filter(kind -> kind.graphql.equals(name))
        .findAny()
        .orElse(null);
  }

  /** What GraphQL does not allow in a name is written as {@code x<hex>_}. */
  private static String unescaped(String name) {
    return ESCAPE
        .matcher(name)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))));
  }
}
