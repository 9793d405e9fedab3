package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Keeps flat tables in Cassandra. Columns without NULLs become the key, so that conditions on them
 * are pushed, and a table whose rows those do not tell apart is not held.
 */
final class CassandraStore implements Store {
  private final Protocol protocol;
  private String keyspace;

  CassandraStore(Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  public boolean holds(TableData table) {
    List<Integer> key = key(table).stream().map(table.columns()::indexOf).toList();
    return table.isFlat()
        && scales(table).size() <= 1
        && !key.isEmpty()
        && table.rows().stream().map(row -> key.stream().map(row::get).toList()).distinct().count()
            == table.rows().size()
        && table.columns().stream()
            .allMatch(column -> table.values(column).allMatch(cell -> holds(column, cell)));
  }

  private boolean holds(TableData.Column column, String cell) {
    return switch (column.type().kind()) {
      case TIMESTAMP -> Timestamps.parse(cell) % 1_000_000 == 0;
      case DOUBLE -> protocol == Protocol.CASSANDRA || Double.isFinite(Double.parseDouble(cell));
      default -> true;
    };
  }

  @Override
  public Map<String, Object> write(TableData table) {
    CassandraServer server = CassandraServer.shared();
    if (keyspace == null) {
      keyspace = server.createKeyspace();
    }
    String name = keyspace + "." + quoted(table.name());
    server.execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
            .formatted(
                name,
                each(table.columns(), column -> quoted(column.name()) + " " + cql(column.type())),
                each(key(table), column -> quoted(column.name()))));
    server.executeAll(
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                name,
                each(table.columns(), column -> quoted(column.name())),
                each(table.columns(), _ -> "?")),
        Lists.transform(
            table.rows(),
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(i -> stored(row.get(i), table.columns().get(i).type()))
                    .toList()));
    String scale = scales(table).stream().findAny().orElse(0).toString();
    return CassandraServer.entry(
        protocol,
        server.port(protocol),
        keyspace,
        CassandraServer.options(protocol, table.name(), "decimal_scale", scale, "page_size", "20"));
  }

  /** The leading columns that can be a key, which keeps the columns in their order. */
  private static List<TableData.Column> key(TableData table) {
    return table.columns().stream()
        .takeWhile(
            column ->
                !column.type().isFloat()
                    && table.values(column).filter(cell -> !cell.isEmpty()).count()
                        == table.rows().size())
        .limit(3)
        .toList();
  }

  private static List<Integer> scales(TableData table) {
    return table.fields().stream()
        .map(Field::type)
        .filter(type -> type.kind() == Type.Kind.DECIMAL)
        .map(Type::scale)
        .distinct()
        .toList();
  }

  private static String cql(Type type) {
    return switch (type.kind()) {
      case HUGEINT -> "varint";
      case REAL -> "float";
      default -> type.kind().name();
    };
  }

  private static Object stored(String cell, Type type) {
    return cell == null
        ? null
        : switch (type.kind()) {
          case BOOLEAN -> Boolean.valueOf(cell);
          case BIGINT -> Long.valueOf(cell);
          case HUGEINT -> new BigInteger(cell);
          case DECIMAL -> new BigDecimal(cell);
          case REAL -> Float.valueOf(cell);
          case DOUBLE -> Double.valueOf(cell);
          case DATE -> LocalDate.parse(cell);
          case TIMESTAMP -> Timestamps.parseInstant(cell);
          default -> cell;
        };
  }

  private static String each(
      List<TableData.Column> columns, Function<TableData.Column, String> text) {
    return columns.stream().map(text).collect(joining(", "));
  }

  private static String quoted(String name) {
    return '"' + name + '"';
  }

  @Override
  public void close() {
    if (keyspace != null) {
      CassandraServer.shared().execute("DROP KEYSPACE " + keyspace);
    }
  }
}
