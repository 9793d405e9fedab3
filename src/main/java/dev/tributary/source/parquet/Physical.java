package dev.tributary.source.parquet;

import dev.tributary.batch.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * How a leaf's values are stored. Decoders give them as BOOLEAN, BIGINT, DOUBLE or BINARY.
 *
 * @param width the bytes of each value; 0 for booleans and for byte arrays of any length
 */
record Physical(org.apache.parquet.format.Type kind, int width, boolean unsigned) {
  static Physical of(SchemaElement element, LogicalType logical) {
    int width =
        switch (element.type) {
          case BOOLEAN, BYTE_ARRAY -> 0;
          case INT32, FLOAT -> 4;
          case INT64, DOUBLE -> 8;
          case INT96 -> 12;
          case FIXED_LEN_BYTE_ARRAY -> {
            Unreadable.require(element.type_length > 0, "a fixed length is invalid");
            yield element.type_length;
          }
        };
    return new Physical(
        element.type, width, logical.isSetINTEGER() && !logical.getINTEGER().isSigned);
  }

  Type type() {
    return switch (kind) {
      case BOOLEAN -> Type.BOOLEAN;
      case INT32, INT64 -> Type.BIGINT;
      case FLOAT, DOUBLE -> Type.DOUBLE;
      case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> Type.BINARY;
    };
  }

  boolean isBytes() {
    return type().equals(Type.BINARY);
  }

  boolean canHoldDecimal() {
    return isBytes() || type().equals(Type.BIGINT);
  }

  /** A 32-bit value as a long. */
  long extend(int value) {
    return unsigned ? Integer.toUnsignedLong(value) : value;
  }

  /** One value of a statistic, boxed as a decoder's column would give it. */
  Object read(byte[] bytes) {
    Unreadable.require(
        type().equals(Type.BOOLEAN) ? bytes.length == 1 : width == 0 || bytes.length == width,
        "a statistic has the wrong length");
    ByteBuffer value = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return switch (kind) {
      case BOOLEAN -> bytes[0] != 0;
      case INT32 -> extend(value.getInt());
      case INT64 -> value.getLong();
      case FLOAT -> (double) value.getFloat();
      case DOUBLE -> value.getDouble();
      case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> bytes;
    };
  }
}
