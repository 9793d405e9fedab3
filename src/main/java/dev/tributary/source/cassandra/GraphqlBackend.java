package dev.tributary.source.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import dev.tributary.source.Condition.Operator;
import dev.tributary.source.cassandra.Fault.Reach;
import dev.tributary.source.cassandra.GraphqlClient.Lane;
import dev.tributary.source.cassandra.GraphqlClient.Variables;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table behind Stargate's GraphQL API. Values travel only as variables. */
record GraphqlBackend(GraphqlClient client, Options options) implements Backend {
  @Override
  public Uni<Layout> describe() {
    return client
        .post(Lane.CONTROL, GraphqlSchema.INTROSPECTION, Variables.NONE)
        .emitOn(Infrastructure.getDefaultWorkerPool())
        .map(body -> new GraphqlSchema(whole(client.parse(body)), options).table())
        .onItem()
        .ifNull()
        .failWith(() -> client.fault(Reach.SETUP, "has no table '" + options.table() + "'"))
        .chain(layout -> findPartitionKey(requireNonNull(layout), 1));
  }

  /**
   * The schema does not say where the partition key ends. But Cassandra orders by a key column only
   * if the columns before it are at least the partition key, so this asks for one such row.
   */
  private Uni<Layout> findPartitionKey(Layout unknown, int size) {
    if (unknown.type(size - 1).sql().isNested()) {
      return Uni.createFrom().item(unknown);
    }
    Layout guess = new Layout(unknown.table(), unknown.columns(), size, unknown.keySize());
    if (size == unknown.keySize()) {
      return Uni.createFrom().item(guess);
    }
    List<Select.Test> tests =
        IntStream.range(0, size)
            .mapToObj(
                i -> new Select.Test(i, Operator.EQUAL, GraphqlValues.sample(guess.type(i).kind())))
            .toList();
    return ask(Lane.CONTROL, new Select(guess, List.of(0), tests, Select.Order.ASC, 1), null, 1)
        .map(body -> client.parse(body).at("/errors/0"))
        .chain(
            error -> {
              if (error.isMissingNode()) {
                return Uni.createFrom().item(guess);
              }
              Reach reach = GraphqlErrors.reach(error, Reach.REFUSED);
              return switch (reach) {
                case REFUSED -> findPartitionKey(unknown, size + 1);
                // The token may only write.
                case SETUP -> Uni.createFrom().item(unknown);
                default -> throw fault(reach, error);
              };
            });
  }

  @Override
  public Uni<Void> probe() {
    return client
        .post(Lane.CONTROL, "{__typename}", Variables.NONE)
        .invoke(body -> whole(client.parse(body)))
        .replaceWithVoid();
  }

  @Override
  public Uni<Page> page(Select select, @Nullable String state, int rows, Executor workers) {
    return ask(Lane.READ, select, state, rows).emitOn(workers).map(body -> decode(select, body));
  }

  @Override
  public String text(Select select) {
    byte[] variables = GraphqlClient.object(json -> writeVariables(select, null, 0, json));
    return field(select) + " with " + new String(variables, UTF_8);
  }

  private static String field(Select select) {
    return "%s(%s%soptions:$options){values%s pageState}"
        .formatted(
            select.layout().table(),
            select.tests().isEmpty() ? "" : "filter:$filter ",
            select.order() == Select.Order.ANY
                ? ""
                : "orderBy:[%s_%s] ".formatted(select.orderField(), select.order()),
            GraphqlValues.selection(select.members()));
  }

  private Uni<Buffer> ask(Lane lane, Select select, @Nullable String state, int rows) {
    String table = select.layout().table();
    // A value's JSON does not show its type, so each answer brings the columns' types along.
    String document =
        "query(%s$options:QueryOptions){rows:%s shape:__type(name:\"%s\"){%s}}"
            .formatted(
                select.tests().isEmpty() ? "" : "$filter:" + table + "FilterInput ",
                field(select),
                table,
                GraphqlSchema.FIELDS);
    return client.post(lane, document, json -> writeVariables(select, state, rows, json));
  }

  private void writeVariables(Select select, @Nullable String state, int rows, JsonGenerator json)
      throws IOException {
    if (!select.tests().isEmpty()) {
      writeFilter(select, json);
    }
    json.writeObjectFieldStart("options");
    json.writeStringField("consistency", options.consistency());
    if (rows > 0) {
      json.writeNumberField("pageSize", rows);
    }
    if (select.limit() > 0) {
      json.writeNumberField("limit", select.limit());
    }
    if (state != null) {
      json.writeStringField("pageState", state);
    }
    json.writeEndObject();
  }

  private static void writeFilter(Select select, JsonGenerator json) throws IOException {
    json.writeObjectFieldStart("filter");
    int open = -1;
    for (Select.Test test : select.tests()) {
      if (test.column() != open) {
        if (open >= 0) {
          json.writeEndObject();
        }
        open = test.column();
        json.writeObjectFieldStart(select.layout().columns().get(open).field());
      }
      json.writeFieldName(
          switch (test.operator()) {
            case EQUAL -> "eq";
            case NOT_EQUAL -> "notEq";
            case LESS -> "lt";
            case LESS_OR_EQUAL -> "lte";
            case GREATER -> "gt";
            case GREATER_OR_EQUAL -> "gte";
          });
      GraphqlValues.write(select.layout().type(open), test.value(), json);
    }
    json.writeEndObject();
    json.writeEndObject();
  }

  private Page decode(Select select, Buffer body) {
    JsonNode data = whole(client.parse(body)).path("data");
    List<Member> members = select.members();
    Stream.concat(
            members.stream(),
            select.tests().stream().map(test -> select.layout().columns().get(test.column())))
        .filter(column -> !GraphqlSchema.has(data.at("/shape/fields"), column))
        .findAny()
        .ifPresent(
            column -> {
              throw client.fault(Reach.SCHEMA, "has another type for '" + column.name() + "' now");
            });
    JsonNode values = data.at("/rows/values");
    JsonNode state = data.at("/rows/pageState");
    if (!values.isArray() || state.isMissingNode()) {
      throw client.fault(Reach.REFUSED, "gave an answer without its rows");
    }
    List<@Nullable Object[]> rows = new ArrayList<>(values.size());
    for (JsonNode row : values) {
      rows.add(Select.row(members, (_, it) -> GraphqlValues.read(it.type(), row.path(it.field()))));
    }
    return new Page(rows, state.textValue(), body.length());
  }

  /** An answer with an error may have rows too, with nulls for the values that failed. */
  private JsonNode whole(JsonNode answer) {
    JsonNode error = answer.at("/errors/0");
    if (error.isMissingNode()) {
      return answer;
    }
    throw fault(
        GraphqlErrors.isValidation(error)
            ? Reach.SCHEMA
            : GraphqlErrors.reach(error, Reach.REFUSED),
        error);
  }

  @Override
  public Uni<List<@Nullable Fault>> insert(List<Insert> rows) {
    @Nullable Fault[] faults = new Fault[rows.size()];
    List<Integer> sent = new ArrayList<>();
    StringBuilder declared = new StringBuilder("mutation($o:MutationOptions");
    StringBuilder fields = new StringBuilder("){");
    for (int i = 0; i < rows.size(); i++) {
      if (GraphqlValues.hasNonFinite(Arrays.asList(rows.get(i).values()))) {
        faults[i] = new Fault(Reach.REFUSED, "GraphQL cannot carry NaN or an infinity");
        continue;
      }
      String table = rows.get(i).layout().table();
      String alias = "r" + sent.size();
      declared.append(" $").append(alias).append(':').append(table).append("Input!");
      fields.append(alias).append(":insert").append(table);
      fields.append("(value:$").append(alias).append(" options:$o){applied}");
      sent.add(i);
    }
    if (sent.isEmpty()) {
      return Uni.createFrom().item(Arrays.asList(faults));
    }
    return client
        .post(
            Lane.WRITE,
            declared.append(fields).append('}').toString(),
            json -> writeRows(Lists.transform(sent, rows::get), json))
        .map(
            body -> {
              List<@Nullable Fault> outcomes = outcomes(client.parse(body), sent.size());
              for (int i = 0; i < sent.size(); i++) {
                faults[sent.get(i)] = outcomes.get(i);
              }
              return Arrays.asList(faults);
            });
  }

  private void writeRows(List<Insert> rows, JsonGenerator json) throws IOException {
    json.writeObjectFieldStart("o");
    json.writeStringField("consistency", options.consistency());
    if (options.ttl() != null) {
      json.writeNumberField("ttl", options.ttl());
    }
    json.writeEndObject();
    for (int i = 0; i < rows.size(); i++) {
      Insert row = rows.get(i);
      json.writeObjectFieldStart("r" + i);
      for (int c = row.given().nextSetBit(0); c >= 0; c = row.given().nextSetBit(c + 1)) {
        json.writeFieldName(row.layout().columns().get(c).field());
        GraphqlValues.write(row.layout().type(c), row.values()[c], json);
      }
      json.writeEndObject();
    }
  }

  /** A row is written only if its alias says so. */
  private List<@Nullable Fault> outcomes(JsonNode answer, int rows) {
    Map<String, JsonNode> errors = new HashMap<>();
    for (JsonNode error : answer.path("errors")) {
      if (GraphqlErrors.isValidation(error)) {
        // A column that is gone spares the rows without it, so they are first sent apart.
        String message = GraphqlErrors.message(error);
        boolean gone =
            message.contains("UnknownType")
                || message.contains("FieldUndefined")
                || (rows == 1 && message.contains("is not defined for input object type"));
        throw fault(gone ? Reach.SCHEMA : Reach.REQUEST, error);
      }
      errors.putIfAbsent(error.at("/path/0").asText(), error);
    }
    List<@Nullable Fault> faults = new ArrayList<>(rows);
    for (int i = 0; i < rows; i++) {
      String alias = "r" + i;
      if (answer.path("data").path(alias).path("applied").booleanValue()) {
        faults.add(null);
      } else {
        JsonNode error = errors.getOrDefault(alias, errors.getOrDefault("", answer));
        faults.add(fault(GraphqlErrors.reach(error, Reach.STATEMENT), error));
      }
    }
    return faults;
  }

  private Fault fault(Reach reach, JsonNode error) {
    return client.fault(reach, "answered: " + GraphqlErrors.message(error));
  }

  @Override
  public void close() {
    client.close();
  }
}
