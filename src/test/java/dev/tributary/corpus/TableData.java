package dev.tributary.corpus;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table before it is stored anywhere. A cell is its value as text, or null. */
public record TableData(String name, List<Column> columns, List<List<String>> rows) {
  /**
   * Declared in ClickHouse's types, which tell the most apart. LowCardinality marks an InfluxDB
   * tag.
   */
  public record Column(String name, String declared) {
    boolean isTag() {
      return declared.startsWith("LowCardinality");
    }

    /** The type that queries see. Any nested one counts as NULL, since only ClickHouse holds it. */
    Type type() {
      String bare = declared.replaceAll("^(LowCardinality\\()?(Nullable\\()?|\\)+$", "");
      String[] words = bare.split("[(, ]+", -1);
      return switch (words[0]) {
        case "Bool" -> Type.BOOLEAN;
        case "Int8", "UInt8", "Int16", "Int32", "UInt32", "Int64" -> Type.BIGINT;
        case "UInt64" -> Type.HUGEINT;
        case "Decimal" -> Type.decimal(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
        case "Float32" -> Type.REAL;
        case "Float64" -> Type.DOUBLE;
        case "String" -> Type.VARCHAR;
        case "Date", "Date32" -> Type.DATE;
        case "DateTime", "DateTime64" -> Type.TIMESTAMP;
        case "Array", "Map", "Tuple" -> Type.NULL;
        default -> throw new IllegalArgumentException("Unknown type " + declared);
      };
    }
  }

  /** One column's cells that are not NULL. */
  Stream<String> values(Column column) {
    int index = columns.indexOf(column);
    return rows.stream().map(row -> row.get(index)).filter(Objects::nonNull);
  }

  List<Field> fields() {
    return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
  }

  List<List<Object>> boxedRows() {
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(
                        i -> row.get(i) == null ? null : box(row.get(i), columns.get(i).type()))
                    .toList())
        .toList();
  }

  private static Object box(String cell, Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(cell);
      case BIGINT -> Long.valueOf(cell);
      case HUGEINT, DECIMAL -> new BigDecimal(cell);
      case DOUBLE -> Double.valueOf(cell);
      case VARCHAR -> cell;
      case DATE -> LocalDate.parse(cell).toEpochDay();
      case TIMESTAMP -> Timestamps.parse(cell);
      default -> throw new IllegalArgumentException("No " + type + " is kept in memory");
    };
  }

  boolean isFlat() {
    return columns.stream().noneMatch(column -> column.type().equals(Type.NULL));
  }
}
