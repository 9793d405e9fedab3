package dev.tributary.source.influxdb1;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;

/**
 * What a column shows: the time, a tag or a field.
 *
 * @param name the server's name for it, which a tag and a field may share
 */
record Key(Role role, String name, Type type) {
  static final Key TIME = new Key(Role.TIME, "time", Type.TIMESTAMP);

  enum Role {
    TIME,
    TAG,
    FIELD
  }

  SourceColumn column(String columnName) {
    String arrowType =
        switch (type.kind()) {
          case TIMESTAMP -> "Timestamp(Nanosecond, None)";
          case DOUBLE -> "Float64";
          case BIGINT -> "Int64";
          case HUGEINT -> "UInt64";
          case BOOLEAN -> "Boolean";
          default -> "Utf8";
        };
    return new SourceColumn(columnName, type, role != Role.TIME, arrowType, role.name());
  }

  String asTag() {
    return Literals.name(name) + "::tag";
  }
}
