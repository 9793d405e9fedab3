package dev.tributary.source.cassandra;

import dev.tributary.batch.Type;
import java.util.Locale;

/** The families of CQL types, each with its name in Stargate's schema if it is a scalar. */
enum Kind {
  ASCII("Ascii", Type.VARCHAR, "Utf8"),
  TEXT("String", Type.VARCHAR, "Utf8"),
  BOOLEAN("Boolean", Type.BOOLEAN, "Boolean"),
  TINYINT("TinyInt", Type.BIGINT, "Int8"),
  SMALLINT("SmallInt", Type.BIGINT, "Int16"),
  INT("Int", Type.BIGINT, "Int32"),
  BIGINT("BigInt", Type.BIGINT, "Int64"),
  COUNTER("Counter", Type.BIGINT, "Int64"),
  VARINT("Varint", Type.HUGEINT, "Decimal128(38, 0)"),
  DECIMAL("Decimal", Type.NULL, "Decimal128"),
  FLOAT("Float32", Type.REAL, "Float32"),
  DOUBLE("Float", Type.DOUBLE, "Float64"),
  TIMESTAMP("Timestamp", Type.TIMESTAMP, "Timestamp(Millisecond, None)"),
  DATE("Date", Type.DATE, "Date32"),
  TIME("Time", Type.VARCHAR, "Utf8"),
  DURATION("Duration", Type.VARCHAR, "Utf8"),
  UUID("Uuid", Type.VARCHAR, "Utf8"),
  TIMEUUID("TimeUuid", Type.VARCHAR, "Utf8"),
  INET("Inet", Type.VARCHAR, "Utf8"),
  BLOB("Blob", Type.BINARY, "Binary"),
  /** Lists, sets and vectors. */
  LIST("", Type.NULL, "List"),
  MAP("", Type.NULL, "Map"),
  /** Tuples and user-defined types. */
  STRUCT("", Type.NULL, "Struct");

  final String graphql;
  final String arrow;

  /** NULL where it depends on more than the kind. */
  @SuppressWarnings("ImmutableEnumChecker") // Its list of children is empty and immutable.
  final Type sql;

  Kind(String graphql, Type sql, String arrow) {
    this.graphql = graphql;
    this.sql = sql;
    this.arrow = arrow;
  }

  String cql() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether Cassandra orders the values as SQL orders what they are read as. */
  boolean isOrdered() {
    return switch (this) {
      case ASCII, TEXT, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, VARINT -> true;
      case TIMESTAMP, DATE, TIME, BLOB -> true;
      default -> false;
    };
  }

  /** Whether values that SQL takes as equal have one stored form, unlike 0.0 and -0.0. */
  boolean isFindable() {
    return isOrdered() || this == UUID || this == TIMEUUID;
  }
}
