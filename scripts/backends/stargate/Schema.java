import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import graphql.GraphQL;
import graphql.execution.AsyncExecutionStrategy;
import graphql.schema.DataFetcher;
import graphql.schema.GraphQLScalarType;
import graphql.schema.idl.RuntimeWiring;
import graphql.schema.idl.ScalarInfo;
import graphql.schema.idl.SchemaGenerator;
import graphql.schema.idl.SchemaParser;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types that Stargate generates for a keyspace. Only inserts and plain queries run. */
final class Schema {
  private static final String FIXED =
      """
      directive @atomic on MUTATION
      directive @async on MUTATION
      enum MutationConsistency { LOCAL_ONE LOCAL_QUORUM ALL }
      enum QueryConsistency { LOCAL_ONE LOCAL_QUORUM ALL SERIAL LOCAL_SERIAL }
      enum SerialConsistency { SERIAL LOCAL_SERIAL }
      input MutationOptions {
        consistency: MutationConsistency = LOCAL_QUORUM
        serialConsistency: SerialConsistency = SERIAL
        ttl: Int
      }
      input QueryOptions {
        consistency: QueryConsistency = LOCAL_QUORUM
        limit: Int
        pageSize: Int = 100
        pageState: String
      }
      """;

  private static final String TABLE =
      """
      type %1$sResult { pageState: String values: [%1$s!] }
      type %1$sMutationResult { applied: Boolean accepted: Boolean value: %1$s }
      """;

  private static final String QUERIES =
      """
      %1$s(value: %1$sInput, filter: %1$sFilterInput, orderBy: [%1$sOrder],
        groupBy: %1$sGroupByInput, options: QueryOptions): %1$sResult
      %1$sFilter(filter: %1$sFilterInput, orderBy: [%1$sOrder], options: QueryOptions): %1$sResult
        @deprecated
      """;

  private static final String MUTATIONS =
      """
      delete%1$s(value: %1$sInput!, ifExists: Boolean, ifCondition: %1$sFilterInput,
        options: MutationOptions): %1$sMutationResult
      insert%1$s(value: %1$sInput!, ifNotExists: Boolean, options: MutationOptions):
        %1$sMutationResult
      bulkInsert%1$s(values: [%1$sInput!], ifNotExists: Boolean, options: MutationOptions):
        [%1$sMutationResult]
      update%1$s(value: %1$sInput!, ifExists: Boolean, ifCondition: %1$sFilterInput,
        options: MutationOptions): %1$sMutationResult
      """;

  private static final List<DataType> AGGREGATES =
      List.of(
          DataTypes.INT,
          DataTypes.DOUBLE,
          DataTypes.BIGINT,
          DataTypes.DECIMAL,
          DataTypes.VARINT,
          DataTypes.FLOAT,
          DataTypes.SMALLINT,
          DataTypes.TINYINT);

  private final Set<String> definitions = new LinkedHashSet<>(List.of(FIXED));
  private final RuntimeWiring.Builder wiring = RuntimeWiring.newRuntimeWiring().strictMode(false);

  static GraphQL of(KeyspaceMetadata keyspace, Statements statements) {
    Schema schema = new Schema();
    StringBuilder queries = new StringBuilder();
    StringBuilder mutations = new StringBuilder();
    for (TableMetadata table : keyspace.getTables().values()) {
      String name = schema.add(table);
      queries.append(QUERIES.formatted(name));
      mutations.append(MUTATIONS.formatted(name));
      schema.fetch("Query", name, field -> statements.select(table, field));
      schema.fetch("Mutation", "insert" + name, field -> statements.insert(table, field));
    }
    String text =
        String.join("\n", schema.definitions)
            + "type Query { %s conversionWarnings: [String] }".formatted(queries)
            + (mutations.isEmpty() ? "" : "type Mutation { %s }".formatted(mutations));
    schema.wiring.type(
        "Mutation",
        type ->
            type.defaultDataFetcher(
                _ -> {
                  throw new UnsupportedOperationException("The stand-in runs only inserts");
                }));
    return GraphQL.newGraphQL(
            new SchemaGenerator()
                .makeExecutableSchema(new SchemaParser().parse(text), schema.wiring.build()))
        // As in Stargate, and against the specification, aliases run at once.
        .mutationExecutionStrategy(new AsyncExecutionStrategy())
        .build();
  }

  /** What GraphQL does not allow in a name is written as {@code x<hex>_}. */
  static String name(CqlIdentifier name) {
    return Pattern.compile("^\\d|^_(?=_)|\\W|x(?=[0-9a-f]+_)")
        .matcher(name.asInternal())
        .replaceAll(match -> "x" + Integer.toHexString(match.group().codePointAt(0)) + "_");
  }

  /** The fields of a tuple or a user-defined type. */
  static Map<String, DataType> fields(DataType struct) {
    Map<String, DataType> fields = new LinkedHashMap<>();
    if (struct instanceof UserDefinedType named) {
      named
          .getFieldNames()
          .forEach(it -> fields.put(name(it), named.getFieldTypes().get(fields.size())));
    } else {
      ((TupleType) struct)
          .getComponentTypes()
          .forEach(it -> fields.put("item" + fields.size(), it));
    }
    return fields;
  }

  private void fetch(String type, String field, DataFetcher<?> fetcher) {
    wiring.type(type, builder -> builder.dataFetcher(field, fetcher));
  }

  private String add(TableMetadata table) {
    String name = name(table.getName());
    Map<String, DataType> columns = new LinkedHashMap<>();
    Stream.concat(table.getPrimaryKey().stream(), table.getColumns().values().stream())
        .forEach(column -> columns.put(name(column.getName()), column.getType()));
    List<String> key = List.copyOf(columns.keySet()).subList(0, table.getPrimaryKey().size());
    String note =
        key.size() == 1
            ? "'%s' is the field that corresponds".formatted(key.getFirst())
            : "'%s' and '%s' are the fields that correspond"
                .formatted(String.join("', '", key.subList(0, key.size() - 1)), key.getLast());
    String functions =
        each(
            AGGREGATES,
            type ->
                "_%s_function(name: String!, args: [String!]!): %s"
                    .formatted(type.asCql(false, false), type(type, "")));
    definitions.addAll(
        List.of(
            TABLE.formatted(name),
            "type %s { %s %s }".formatted(name, members(columns, ""), functions),
            "\"The input type for the table '%s'.\\nNote that %s to the table primary key.\""
                    .formatted(table.getName().asInternal(), note)
                + " input %sInput { %s }".formatted(name, members(columns, "Input")),
            "input %sFilterInput { %s }"
                .formatted(name, each(columns.keySet(), it -> it + ": " + filter(columns.get(it)))),
            "input %sGroupByInput { %s }".formatted(name, each(key, it -> it + ": Boolean")),
            "enum %sOrder { %s }"
                .formatted(name, each(columns.keySet(), it -> it + "_DESC " + it + "_ASC"))));
    return name;
  }

  private String filter(DataType type) {
    String value = type(type, "Input");
    String name = word(value) + "FilterInput";
    String tests =
        each(List.of("eq", "notEq", "gt", "gte", "lt", "lte"), test -> test + ": " + value);
    definitions.add("input %s { %s in: [%s] }".formatted(name, tests, value));
    return name;
  }

  /** {@code input} is "Input" or empty. */
  private String type(DataType type, String input) {
    switch (type) {
      case MapType map -> {
        String key = type(map.getKeyType(), input);
        String value = type(map.getValueType(), input);
        String name = "Entry%sKey%sValue".formatted(word(key), word(value));
        return "[" + object(name, input, "key: %s! value: %s".formatted(key, value)) + "]";
      }
      case ContainerType list -> {
        return "[" + type(list.getElementType(), input) + "]";
      }
      case UserDefinedType named -> {
        return object(name(named.getName()) + "Udt", input, members(fields(type), input));
      }
      case TupleType _ -> {
        String members = members(fields(type), input);
        return object("Tuple" + word(members), input, members);
      }
      default -> {
        GraphQLScalarType scalar = Scalars.ALL.get(type);
        if (!ScalarInfo.isGraphqlSpecifiedScalar(scalar)) {
          definitions.add("scalar " + scalar.getName() + "\n");
          wiring.scalar(scalar);
        }
        return scalar.getName();
      }
    }
  }

  private String object(String name, String input, String members) {
    definitions.add(
        "%s %s { %s }".formatted(input.isEmpty() ? "type" : "input", name + input, members));
    return name + input;
  }

  private String members(Map<String, DataType> members, String input) {
    return each(members.keySet(), name -> name + ": " + type(members.get(name), input));
  }

  private static String word(String type) {
    return type.replace("[", "List").replaceAll("\\W", "");
  }

  private static <T> String each(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(Collectors.joining(" "));
  }
}
