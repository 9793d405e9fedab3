package dev.tributary.source.parquet;

import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;

/** A leaf's logical type, from the older kind of annotation if need be. */
final class Annotations {
  private Annotations() {}

  /** It has no field set if there is none, or one that is newer than the library. */
  static LogicalType of(SchemaElement element) {
    if (element.logicalType != null && element.logicalType.getSetField() != null) {
      return element.logicalType;
    }
    TimeUnit millis = TimeUnit.MILLIS(new MilliSeconds());
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    return switch (element.converted_type) {
      case UTF8, ENUM, JSON -> LogicalType.STRING(new StringType());
      case DECIMAL -> LogicalType.DECIMAL(new DecimalType(element.scale, element.precision));
      case DATE -> LogicalType.DATE(new DateType());
      case TIME_MILLIS -> LogicalType.TIME(new TimeType(true, millis));
      case TIME_MICROS -> LogicalType.TIME(new TimeType(true, micros));
      case TIMESTAMP_MILLIS -> LogicalType.TIMESTAMP(new TimestampType(true, millis));
      case TIMESTAMP_MICROS -> LogicalType.TIMESTAMP(new TimestampType(true, micros));
      case UINT_8, UINT_16, UINT_32, UINT_64 -> LogicalType.INTEGER(new IntType((byte) 0, false));
      case null, default -> new LogicalType();
    };
  }

  static long nanos(TimeUnit unit) {
    Unreadable.require(unit.getSetField() != null, "a time has no unit");
    return unit.isSetMILLIS() ? 1_000_000 : unit.isSetMICROS() ? 1_000 : 1;
  }
}
