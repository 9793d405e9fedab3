package dev.tributary.exec.kernel;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.function.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code ||} and {@code concat}, on bytes.
 *
 * @param strict whether a NULL makes the result NULL; otherwise it is left out
 * @param rowWise the same call over its arguments as columns, which judges very long results
 */
record Concatenation(List<Kernel> arguments, boolean strict, Kernel rowWise) implements Kernel {
  @Override
  public Vector evaluate(Frame frame) {
    Vector[] parts = Kernel.evaluateAll(arguments, frame);
    Buffer validity = strict ? frame.validity(parts) : null;
    Buffer offsets = frame.arena().allocate((frame.rows() + 1L) * 4);
    offsets.setInt(0, 0);
    long size = 0;
    for (int row = 0; row < frame.rows(); row++) {
      long length = isWanted(frame, validity, row) ? length(parts, row) : 0;
      size += length;
      if (length > Text.MAX_LENGTH || size > Integer.MAX_VALUE) {
        return rowWise.evaluate(frame.over(parts));
      }
      offsets.setInt(row + 1, (int) size);
    }
    Buffer data = frame.arena().allocate(size);
    for (int row = 0, at = 0; row < frame.rows(); row++) {
      for (int i = 0; at < offsets.getInt(row + 1); i++) {
        int length = length(parts[i], row);
        data.copyWords(at, parts[i].column().data(), parts[i].start(row), length);
        at += length;
      }
    }
    return Vector.of(Column.bytes(Type.VARCHAR, frame.rows(), validity, offsets, data));
  }

  private static boolean isWanted(Frame frame, @Nullable Buffer validity, int row) {
    return frame.isActive(row) && (validity == null || validity.getBit(row));
  }

  private static long length(Vector[] parts, int row) {
    long length = 0;
    for (Vector part : parts) {
      length += length(part, row);
    }
    return length;
  }

  private static int length(Vector part, int row) {
    return part.column().isNull(row & part.mask()) ? 0 : part.end(row) - part.start(row);
  }
}
