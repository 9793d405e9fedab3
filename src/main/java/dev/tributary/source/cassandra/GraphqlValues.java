package dev.tributary.source.cassandra;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Timestamps;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Values as Stargate's scalars have them in JSON. */
final class GraphqlValues {
  private GraphqlValues() {}

  /** One such value would make the server refuse every row of its request. */
  static boolean hasNonFinite(@Nullable Object value) {
    return value instanceof List<?> items
        ? items.stream().anyMatch(GraphqlValues::hasNonFinite)
        : value instanceof Double number && !Double.isFinite(number);
  }

  static void write(CqlType type, @Nullable Object value, JsonGenerator json) throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case ASCII, TEXT, TIME, DURATION, UUID, TIMEUUID, INET -> json.writeString((String) value);
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INT, BIGINT, COUNTER -> json.writeNumber((Long) value);
      case VARINT, DECIMAL ->
          json.writeString(((BigDecimal) value).stripTrailingZeros().toPlainString());
      case FLOAT, DOUBLE -> json.writeNumber((Double) value);
      // The server reads the fraction in a text as a count of milliseconds: .5 is 5 ms.
      case TIMESTAMP -> json.writeNumber(CqlType.millis(value));
      case DATE -> json.writeString(LocalDate.ofEpochDay((Long) value).toString());
      case BLOB -> json.writeBinary((byte[]) value);
      case LIST, MAP -> {
        json.writeStartArray();
        for (Object item : (List<?>) value) {
          write(type.item(0), item, json);
        }
        json.writeEndArray();
      }
      case STRUCT -> {
        json.writeStartObject();
        for (int i = 0; i < type.members().size(); i++) {
          json.writeFieldName(type.members().get(i).field());
          write(type.item(i), ((List<?>) value).get(i), json);
        }
        json.writeEndObject();
      }
    }
  }

  static @Nullable Object read(CqlType type, JsonNode json) {
    if (json.isNull()) {
      return null;
    }
    try {
      return switch (type.kind()) {
        case ASCII, TEXT, TIME, DURATION, UUID, TIMEUUID, INET -> text(json);
        case BOOLEAN -> only(json.isBoolean(), json).booleanValue();
        case TINYINT, SMALLINT, INT -> only(json.isIntegralNumber(), json).longValue();
        case BIGINT, COUNTER -> Long.parseLong(json.asText());
        case VARINT, DECIMAL -> type.number(new BigDecimal(json.asText()));
        case FLOAT -> (double) Float.parseFloat(json.asText());
        case DOUBLE -> only(json.isNumber(), json).doubleValue();
        case TIMESTAMP -> Timestamps.toNanos(Instant.parse(text(json)));
        case DATE -> LocalDate.parse(text(json)).toEpochDay();
        case BLOB -> Base64.getDecoder().decode(text(json));
        case LIST, MAP -> {
          List<@Nullable Object> items = new ArrayList<>();
          only(json.isArray(), json).forEach(item -> items.add(read(type.item(0), item)));
          yield items;
        }
        case STRUCT -> {
          List<@Nullable Object> fields = new ArrayList<>();
          type.members().forEach(it -> fields.add(read(it.type(), json.path(it.field()))));
          yield fields;
        }
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new QueryException(Code.SOURCE_FAILED, "GraphQL gave a value that is no " + type);
    }
  }

  /** A column with the fields below it, as a query selects them. */
  static String selection(Member column) {
    CqlType type = column.type();
    while (type.kind() == Kind.LIST || type.kind() == Kind.MAP) {
      type = type.item(0);
    }
    return type.kind() == Kind.STRUCT ? column.field() + selection(type.members()) : column.field();
  }

  static String selection(List<Member> members) {
    return members.stream()
        .map(GraphqlValues::selection)
        .collect(Collectors.joining(" ", "{", "}"));
  }

  /** Some key of a scalar type. */
  static Object sample(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> true;
      case TINYINT, SMALLINT, INT, BIGINT, TIMESTAMP, DATE -> 1L;
      case VARINT, DECIMAL -> BigDecimal.ONE;
      case FLOAT, DOUBLE -> 1.0;
      case TIME -> "00:00:00";
      case UUID, TIMEUUID -> "00000000-0000-1000-8000-000000000000";
      case INET -> "127.0.0.1";
      case BLOB -> new byte[1];
      default -> "a";
    };
  }

  private static String text(JsonNode json) {
    return only(json.isTextual(), json).textValue();
  }

  private static JsonNode only(boolean valid, JsonNode json) {
    if (!valid) {
      throw new IllegalArgumentException();
    }
    return json;
  }
}
