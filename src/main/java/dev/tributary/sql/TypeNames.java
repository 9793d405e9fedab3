package dev.tributary.sql;

import dev.tributary.batch.Type;
import java.util.List;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The types that a cast can name. */
final class TypeNames {
  private TypeNames() {}

  static Type of(String name, List<String> sizes, SqlParserPos position) {
    return switch (name) {
      case "boolean", "bool" -> Type.BOOLEAN;
      case "tinyint", "smallint", "int", "integer", "bigint", "int2", "int4", "int8" -> Type.BIGINT;
      case "ubigint", "hugeint" -> Type.HUGEINT;
      case "decimal", "numeric", "dec" -> decimal(sizes, position);
      case "real", "float", "float4" -> Type.REAL;
      case "double", "float8" -> Type.DOUBLE;
      case "varchar", "text", "string", "char", "character" -> Type.VARCHAR;
      case "bytea", "binary", "varbinary" -> Type.BINARY;
      case "date" -> Type.DATE;
      case "timestamp", "datetime" -> timestamp(Type.TIMESTAMP, sizes, position);
      case "timestamptz" -> timestamp(Type.TIMESTAMPTZ, sizes, position);
      case "interval" -> Type.INTERVAL;
      default -> throw SqlException.unsupported(position, "The type " + name);
    };
  }

  private static Type timestamp(Type type, List<String> sizes, SqlParserPos position) {
    if (!sizes.isEmpty() && !sizes.equals(List.of("9"))) {
      throw SqlException.at(position, "Timestamps have nanoseconds; cut them with date_trunc");
    }
    return type;
  }

  private static Type decimal(List<String> sizes, SqlParserPos position) {
    if (sizes.isEmpty()) {
      return Type.decimal(Type.MAX_PRECISION, 10);
    }
    if (sizes.stream().allMatch(size -> size.matches("\\d{1,2}"))) {
      int precision = Integer.parseInt(sizes.getFirst());
      int scale = sizes.size() == 1 ? 0 : Integer.parseInt(sizes.getLast());
      if (precision >= 1 && precision <= Type.MAX_PRECISION && scale <= precision) {
        return Type.decimal(precision, scale);
      }
    }
    throw SqlException.at(position, "A DECIMAL has 1 to 38 digits, and no more after the point");
  }
}
