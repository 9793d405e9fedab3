package dev.tributary.corpus;

import dev.tributary.batch.Type;
import dev.tributary.testing.MongoServer;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;

/**
 * Keeps flat tables in MongoDB, with declared columns. NULL is a null and a missing field in turn,
 * and a time finer than a BSON date is a count of nanoseconds.
 */
final class MongoStore implements Store {
  static final String USER = "MONGO_USER";
  static final String PASSWORD = "MONGO_PASSWORD";

  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long MILLIS_PER_DAY = 86_400_000;

  private String database;

  @Override
  public boolean holds(TableData table) {
    return table.isFlat()
        && table.columns().stream()
            .noneMatch(
                column ->
                    List.of(Type.HUGEINT, Type.REAL).contains(column.type())
                        || column.type().precision() > 34);
  }

  @Override
  public Map<String, Object> write(TableData table) {
    if (database == null) {
      database = MongoServer.newDatabaseName();
    }
    Map<String, String> options = new LinkedHashMap<>(MongoServer.options(database, table.name()));
    options.put("schema_infer_max_records", "0");
    List<List<Object>> rows = table.boxedRows();
    List<BsonDocument> documents = rows.stream().map(_ -> new BsonDocument()).toList();
    for (TableData.Column column : table.columns()) {
      int index = table.columns().indexOf(column);
      List<Object> values = rows.stream().map(row -> row.get(index)).toList();
      boolean fine =
          column.type().isTimestamp()
              && values.stream().anyMatch(v -> v instanceof Long n && n % NANOS_PER_MILLI != 0);
      options.put("column." + column.name(), fine ? "EPOCH_NANOS" : column.type().toString());
      for (int row = 0; row < values.size(); row++) {
        if (values.get(row) != null || row % 2 == 0) {
          documents
              .get(row)
              .append(column.name(), bson(values.get(row), fine ? Type.BIGINT : column.type()));
        }
      }
    }
    MongoServer.shared().insert(database, table.name(), documents);
    return Map.of(
        "type", "mongo", "connection_string", MongoServer.shared().url(), "options", options);
  }

  private static BsonValue bson(Object value, Type type) {
    return switch (value) {
      case null -> BsonNull.VALUE;
      case Boolean truth -> BsonBoolean.valueOf(truth);
      case Double real -> new BsonDouble(real);
      case BigDecimal exact -> new BsonDecimal128(new Decimal128(exact));
      case Long days when type.equals(Type.DATE) -> new BsonDateTime(days * MILLIS_PER_DAY);
      case Long nanos when type.isTimestamp() -> new BsonDateTime(nanos / NANOS_PER_MILLI);
      case Long small when small == small.intValue() -> new BsonInt32(small.intValue());
      case Long large -> new BsonInt64(large);
      default -> new BsonString((String) value);
    };
  }

  @Override
  public void close() {
    if (database != null) {
      MongoServer.shared().run(database, "{dropDatabase: 1}");
    }
  }
}
