package dev.tributary.source.relational;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;

/**
 * How a column is stored, as far as a dialect has to know. It is kept in the column's {@code
 * nativeType}.
 *
 * @param signature of the column's {@link Shape}, which each request checks
 * @param name what the dialect calls the type
 * @param collation as a statement may spell it; empty if there is none
 */
public record Storage(
    Family family, String signature, String name, String charset, String collation) {
  /** No name in a database holds it. */
  private static final String SEPARATOR = "\0";

  /** How the stored value relates to the value that queries see. */
  public enum Family {
    /** They are the same. */
    PLAIN,
    /** Text that is equal only to the same code points. */
    EXACT_TEXT,
    /** Text whose own equality is wider than ours: it ignores case, say, or trailing spaces. */
    LOOSE_TEXT,
    UUID,
    ENUM,
    /** It is converted, and no index serves the result. */
    CONVERTED
  }

  public static Storage of(
      Family family, Shape shape, String name, String charset, String collation) {
    return new Storage(family, shape.signature(), name, charset, collation);
  }

  public static Storage of(SourceColumn column) {
    String[] parts = column.nativeType().split(SEPARATOR, -1);
    return new Storage(Family.valueOf(parts[0]), parts[1], parts[2], parts[3], parts[4]);
  }

  public SourceColumn column(String columnName, Type type, boolean nullable) {
    String packed = String.join(SEPARATOR, family.name(), signature, name, charset, collation);
    return new SourceColumn(columnName, type, nullable, arrowType(type), packed);
  }

  /** Whether the two can be compared as they are stored. */
  boolean isLike(Storage other) {
    return family == other.family && name.equals(other.name) && collation.equals(other.collation);
  }

  private static String arrowType(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> "Boolean";
      case BIGINT -> "Int64";
      case HUGEINT -> "UInt64";
      case DECIMAL -> "Decimal128(" + type.precision() + ", " + type.scale() + ")";
      case REAL -> "Float32";
      case DOUBLE -> "Float64";
      case BINARY -> "Binary";
      case DATE -> "Date32";
      case TIMESTAMP -> "Timestamp(Microsecond, None)";
      case TIMESTAMPTZ -> "Timestamp(Microsecond, Some(\"UTC\"))";
      case LIST -> "List(" + arrowType(type.child(0)) + ")";
      default -> "Utf8";
    };
  }
}
