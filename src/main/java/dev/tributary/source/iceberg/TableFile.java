package dev.tributary.source.iceberg;

import dev.tributary.source.files.Bounds;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A data file of a snapshot.
 *
 * @param data without the library's statistics, which take several times the room
 * @param deletes the delete files that may apply to it
 * @param bounds of the columns that it was planned for, in their order
 */
record TableFile(DataFile data, PartitionSpec spec, List<DeleteFile> deletes, List<Bounds> bounds) {
  static TableFile of(FileScanTask task, List<NestedField> columns) {
    return new TableFile(
        task.file().copyWithoutStats(),
        task.spec(),
        task.deletes(),
        columns.stream().map(column -> bounds(task.file(), task.spec(), column)).toList());
  }

  /** Where the partition has a field's own value, or -1. */
  static int identity(PartitionSpec spec, int fieldId) {
    List<PartitionField> fields = spec.fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).sourceId() == fieldId && fields.get(i).transform().isIdentity()) {
        return i;
      }
    }
    return -1;
  }

  private static Bounds bounds(DataFile file, PartitionSpec spec, NestedField column) {
    try {
      int part = identity(spec, column.fieldId());
      return part < 0
          ? statistics(file, column.fieldId(), column.type())
          : Bounds.of(Columns.value(column.type(), file.partition().get(part, Object.class)));
    } catch (ArithmeticException | UncheckedIOException e) {
      // A time beyond our range, or text that was cut within a character.
      return Bounds.UNKNOWN;
    }
  }

  private static Bounds statistics(DataFile file, int id, Type type) {
    if (!type.isPrimitiveType()) {
      return Bounds.UNKNOWN;
    }
    Long nulls = get(file.nullValueCounts(), id);
    Object least = bound(type, get(file.lowerBounds(), id));
    Object greatest = bound(type, get(file.upperBounds(), id));
    // The bounds leave NaN out, which for us is the greatest.
    if (Columns.type(type).isFloat() && !Long.valueOf(0).equals(get(file.nanValueCounts(), id))) {
      greatest = null;
    }
    if (least instanceof Double real && real.isNaN()) {
      least = null;
    }
    return new Bounds(
        least, greatest, nulls == null || nulls != 0, nulls == null || nulls != file.recordCount());
  }

  /** Writers differ on the order of UUIDs, and a shape's bounds are the corners of a box. */
  private static @Nullable Object bound(Type type, @Nullable ByteBuffer stored) {
    return switch (type.typeId()) {
      case UUID, TIME, GEOMETRY, GEOGRAPHY, UNKNOWN -> null;
      default -> Columns.value(type, Conversions.fromByteBuffer(type, stored));
    };
  }

  private static <T> @Nullable T get(@Nullable Map<Integer, T> byField, int id) {
    return byField == null ? null : byField.get(id);
  }
}
