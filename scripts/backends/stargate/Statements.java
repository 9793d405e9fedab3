import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.data.GettableByIndex;
import com.datastax.oss.driver.api.core.data.TupleValue;
import com.datastax.oss.driver.api.core.data.UdtValue;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import graphql.schema.DataFetchingEnvironment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Runs a field as one CQL statement. Errors name a gRPC status, as those of Stargate's bridge do.
 */
final class Statements {
  private static final Map<String, String> OPERATORS =
      Map.of("eq", "=", "notEq", "!=", "gt", ">", "gte", ">=", "lt", "<", "lte", "<=", "in", "IN");

  private final CqlSession session;
  private final UUID version;
  private final Behaviour behaviour;
  private final Map<String, PreparedStatement> prepared = new ConcurrentHashMap<>();
  private final Map<CqlIdentifier, Map<String, String>> columns = new ConcurrentHashMap<>();

  Statements(CqlSession session, UUID version, Behaviour behaviour) {
    this.session = session;
    this.version = version;
    this.behaviour = behaviour;
  }

  CompletionStage<Object> insert(TableMetadata table, DataFetchingEnvironment field) {
    Map<String, Object> row = field.getArgument("value");
    Map<String, Object> options = options(field);
    String cql =
        "INSERT INTO "
            + name(table)
            + " ("
            + row.keySet().stream().map(columns(table)::get).collect(Collectors.joining(","))
            + ") VALUES (?"
            + ",?".repeat(row.size() - 1)
            + (options.get("ttl") == null ? ")" : ") USING TTL " + options.get("ttl"));
    return run(cql, new ArrayList<>(row.values()), options)
        .thenApply(_ -> Map.of("applied", true, "value", row));
  }

  CompletionStage<Object> select(TableMetadata table, DataFetchingEnvironment field) {
    List<String> wanted =
        field.getSelectionSet().getFields("values/*").stream().map(it -> it.getName()).toList();
    StringBuilder cql = new StringBuilder("SELECT ");
    cql.append(wanted.stream().map(columns(table)::get).collect(Collectors.joining(",")));
    cql.append(" FROM ").append(name(table));
    List<Object> values = new ArrayList<>();
    field
        .getArgumentOrDefault("filter", Map.<String, Map<String, Object>>of())
        .forEach(
            (column, tests) ->
                tests.forEach(
                    (test, value) -> {
                      cql.append(values.isEmpty() ? " WHERE " : " AND ");
                      cql.append(columns(table).get(column) + " " + OPERATORS.get(test) + " ?");
                      values.add(value);
                    }));
    String word = " ORDER BY ";
    for (String order : field.getArgumentOrDefault("orderBy", List.<String>of())) {
      int end = order.lastIndexOf('_');
      cql.append(
          word + columns(table).get(order.substring(0, end)) + " " + order.substring(end + 1));
      word = ", ";
    }
    Map<String, Object> options = options(field);
    if (options.get("limit") != null) {
      cql.append(" LIMIT ").append(options.get("limit"));
    }
    return run(cql.toString(), values, options).thenApply(answer -> page(wanted, answer));
  }

  private static Object page(List<String> wanted, AsyncResultSet answer) {
    List<Object> rows = new ArrayList<>();
    answer.currentPage().forEach(row -> rows.add(object(wanted, row)));
    ByteBuffer state = answer.getExecutionInfo().getPagingState();
    return state == null
        ? Map.of("values", rows)
        : Map.of(
            "values",
            rows,
            "pageState",
            UTF_8.decode(Base64.getEncoder().encode(state)).toString());
  }

  private CompletionStage<AsyncResultSet> run(
      String cql, List<Object> values, Map<String, Object> options) {
    behaviour.check(cql, values);
    try {
      // The comment keeps the driver from giving the statement of an earlier schema.
      PreparedStatement statement =
          prepared.computeIfAbsent(cql, _ -> session.prepare("/* " + version + " */ " + cql));
      Object[] bound = new Object[values.size()];
      Arrays.setAll(
          bound, i -> stored(statement.getVariableDefinitions().get(i).getType(), values.get(i)));
      BoundStatementBuilder request =
          statement
              .boundStatementBuilder(bound)
              .setConsistencyLevel(
                  DefaultConsistencyLevel.valueOf(
                      (String) options.getOrDefault("consistency", "LOCAL_QUORUM")))
              .setPageSize((Integer) options.getOrDefault("pageSize", 100));
      if (options.get("pageState") instanceof String state) {
        request.setPagingState(ByteBuffer.wrap(Base64.getDecoder().decode(state)));
      }
      return session
          .executeAsync(request.build())
          .exceptionally(
              failure -> {
                throw named(failure);
              });
    } catch (DriverException failure) {
      throw named(failure);
    }
  }

  private static RuntimeException named(Throwable failure) {
    String status =
        failure instanceof QueryValidationException ? "INVALID_ARGUMENT" : "UNAVAILABLE";
    return new IllegalStateException(status + ": " + failure.getMessage());
  }

  @SuppressWarnings("unchecked")
  private static Object stored(DataType type, Object value) {
    if (value == null || Scalars.ALL.containsKey(type)) {
      return value;
    }
    if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (Map<String, Object> entry : (List<Map<String, Object>>) value) {
        entries.put(
            stored(map.getKeyType(), entry.get("key")),
            stored(map.getValueType(), entry.get("value")));
      }
      return entries;
    }
    if (type instanceof ContainerType list) {
      List<Object> items =
          ((List<Object>) value).stream().map(it -> stored(list.getElementType(), it)).toList();
      return type instanceof SetType ? new LinkedHashSet<>(items) : items;
    }
    Object[] fields =
        Schema.fields(type).entrySet().stream()
            .map(it -> stored(it.getValue(), ((Map<String, Object>) value).get(it.getKey())))
            .toArray();
    return type instanceof TupleType tuple
        ? tuple.newValue(fields)
        : ((UserDefinedType) type).newValue(fields);
  }

  private static Object shown(Object value) {
    return switch (value) {
      case Map<?, ?> map ->
          map.entrySet().stream()
              .map(it -> Map.of("key", shown(it.getKey()), "value", shown(it.getValue())))
              .toList();
      case Collection<?> items -> items.stream().map(Statements::shown).toList();
      case TupleValue tuple -> object(Schema.fields(tuple.getType()).keySet(), tuple);
      case UdtValue named -> object(Schema.fields(named.getType()).keySet(), named);
      case null, default -> value;
    };
  }

  private static Object object(Collection<String> names, GettableByIndex values) {
    Map<String, Object> object = new HashMap<>();
    for (String name : names) {
      int i = object.size();
      object.put(name, values.isNull(i) ? null : shown(values.getObject(i)));
    }
    return object;
  }

  private Map<String, String> columns(TableMetadata table) {
    return columns.computeIfAbsent(
        table.getName(),
        _ ->
            table.getColumns().keySet().stream()
                .collect(Collectors.toMap(Schema::name, column -> column.asCql(false))));
  }

  private static Map<String, Object> options(DataFetchingEnvironment field) {
    return field.getArgumentOrDefault("options", Map.of());
  }

  private static String name(TableMetadata table) {
    return table.getKeyspace().asCql(false) + "." + table.getName().asCql(false);
  }
}
