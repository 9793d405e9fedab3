package dev.tributary.source.influxdb;

import dev.tributary.source.SourceColumn;
import dev.tributary.source.sql.Sql;

/** Where a column comes from. Its name is the column's {@code nativeType}. */
enum Origin {
  /** A measurement's time, also where a query passes it on. */
  TIME,
  /** A measurement's tag, which the server holds as a dictionary. */
  TAG,
  /** A measurement's field. Line protocol has no NaN and no infinity. */
  FIELD,
  /** A tag or a field that a query passes on, perhaps in a union with other values. */
  PASSED_ON,
  COMPUTED,
  /** A query's column of a type that we do not have, which is read as text. */
  FOREIGN;

  static Origin of(SourceColumn column) {
    return valueOf(column.nativeType());
  }

  /** Whether the value is a bare column of this origin. */
  boolean holds(Sql value) {
    return value instanceof Sql.Stored stored && of(stored.column()) == this;
  }
}
