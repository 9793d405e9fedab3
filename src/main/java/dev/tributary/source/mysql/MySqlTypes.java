package dev.tributary.source.mysql;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.relational.Selection;
import dev.tributary.source.relational.Shape;
import dev.tributary.source.relational.Storage;
import dev.tributary.source.relational.Storage.Family;
import java.util.List;

/** MySQL's types as ours, by the protocol's numbers. What has no counterpart is text. */
final class MySqlTypes {
  static final int NOT_NULL = 1;
  static final int UNSIGNED = 32;
  static final int ENUM_OR_SET = 256 | 2048;

  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int TIMESTAMP = 7;
  static final int DATE = 10;
  static final int DATETIME = 12;
  static final int YEAR = 13;

  private static final int BIT = 16;
  private static final int VECTOR = 242;
  private static final int GEOMETRY = 255;
  private static final int BINARY_COLLATION = 63;

  /** The scale of a DOUBLE that is declared without one. */
  private static final int FLOATING = 31;

  private MySqlTypes() {}

  /** Takes the column's name, its type's, its character set and its collation. */
  static SourceColumn column(List<String> listed, Shape shape, Selection selection) {
    Type type = type(shape, listed.get(1), selection);
    // A character has at most 4 bytes in UTF-8, and at least 1 in another set.
    long bytes = listed.get(2).matches("utf8.*|") ? shape.size() : 4 * shape.size();
    boolean isLong = type.layout() == Type.Layout.BYTES && bytes > MySqlDialect.SORTED_BYTES;
    String name = isLong ? MySqlDialect.LONG : "";
    return Storage.of(family(type, shape, listed.get(1)), shape, name, listed.get(2), listed.get(3))
        .column(listed.getFirst(), type, (shape.flags() & NOT_NULL) == 0);
  }

  private static Type type(Shape shape, String name, Selection selection) {
    boolean unsigned = (shape.flags() & UNSIGNED) != 0;
    return switch (shape.type()) {
      case 1, 2, 3, 9, YEAR -> Type.BIGINT;
      case 8 -> unsigned ? Type.HUGEINT : Type.BIGINT;
      case BIT -> shape.size() == 1 ? Type.BOOLEAN : shape.size() < 64 ? Type.BIGINT : Type.HUGEINT;
      case FLOAT -> Type.REAL;
      case DOUBLE -> Type.DOUBLE;
      // The size counts the sign and the point.
      case 246 ->
          selection.decimal(
              (int) shape.size() - (unsigned ? 0 : 1) - Math.min(1, shape.scale()), shape.scale());
      case DATE -> Type.DATE;
      case DATETIME -> Type.TIMESTAMP;
      case TIMESTAMP -> Type.TIMESTAMPTZ;
      case GEOMETRY, VECTOR -> Type.BINARY;
      case 15, 249, 250, 251, 252, 253, 254 ->
          shape.collation() == BINARY_COLLATION && !name.equals("json")
              ? Type.BINARY
              : Type.VARCHAR;
      default -> Type.VARCHAR;
    };
  }

  private static Family family(Type type, Shape shape, String name) {
    if (type.equals(Type.VARCHAR)) {
      return name.matches("(var)?char|.*text|enum")
          ? Family.LOOSE_TEXT
          : name.equals("uuid") ? Family.UUID : Family.CONVERTED;
    }
    // A FLOAT is printed with six digits, a DOUBLE(m, d) is compared loosely, and the year 24 is
    // 2024.
    return switch (shape.type()) {
      case FLOAT, YEAR, BIT, GEOMETRY, VECTOR -> Family.CONVERTED;
      case DOUBLE -> shape.scale() < FLOATING ? Family.CONVERTED : Family.PLAIN;
      default -> Family.PLAIN;
    };
  }
}
