package dev.tributary.exec.kernel;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Int128;
import dev.tributary.batch.Type;
import dev.tributary.function.RowFunction;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fixed-width result of a function that is NULL where an argument is. A loop fills it for all
 * rows, garbage included, and never throws: it {@linkplain #defer defers} each row that it cannot
 * compute. So the row-wise body alone decides errors, and computes what overflows a fast path.
 */
final class Output {
  /** Computes a whole vector. */
  interface Loop {
    void run(Vector[] arguments, Output output);
  }

  private final RowFunction function;
  private final Vector[] arguments;
  private final Frame frame;
  private final @Nullable Buffer validity;
  private final Buffer values;
  private final int rows;

  private Output(Type type, RowFunction function, Vector[] arguments, Frame frame) {
    this.function = function;
    this.arguments = arguments;
    this.frame = frame;
    this.rows = frame.rows();
    this.validity = frame.validity(arguments);
    this.values =
        switch (type.layout()) {
          case BIT -> frame.arena().allocateBits(rows);
          case LONG, DOUBLE -> frame.arena().allocate(rows * 8L);
          case INT128 -> frame.arena().allocate(rows * 16L);
          case BYTES, LIST, STRUCT ->
              throw new IllegalArgumentException(type + " has no fixed width");
        };
  }

  static Kernel kernel(Expr.Call call, List<Kernel> arguments, Loop loop) {
    RowFunction function = new RowFunction(call);
    return frame -> {
      Vector[] vectors = Kernel.evaluateAll(arguments, frame);
      Output output = new Output(call.type(), function, vectors, frame);
      loop.run(vectors, output);
      return Vector.of(Column.fixed(call.type(), output.rows, output.validity, output.values));
    };
  }

  int rows() {
    return rows;
  }

  void setBit(int row, boolean value) {
    values.setBit(row, value);
  }

  /** As {@link #setBit}, for a 1 or 0 and a row that is not set yet. */
  void addBit(int row, long bit) {
    values.setLong(row >>> 6, values.getLong(row >>> 6) | bit << row);
  }

  /** Stores the bits gathered up to this row if they end a word, and gives those still pending. */
  long flushBits(int row, long pending) {
    if ((row & 63) != 63 && row != rows - 1) {
      return pending;
    }
    values.setLong(row >>> 6, pending);
    return 0;
  }

  void setLong(int row, long value) {
    values.setLong(row, value);
  }

  void setDouble(int row, double value) {
    values.setDouble(row, value);
  }

  void setInt128(int row, long high, long low) {
    values.setLong(2 * row, low);
    values.setLong(2 * row + 1, high);
  }

  void setProduct(int row, long first, long second) {
    setInt128(row, Math.multiplyHigh(first, second), first * second);
  }

  /** False if none of the 64 rows from this multiple of 64 will be read. */
  boolean wantsAnyOf64(int first) {
    return frame.activeWord(first >>> 6) != 0;
  }

  /** The rows that may be read, if they are fewer than {@code limit}. */
  int @Nullable [] activeRowsBelow(int limit) {
    int count = frame.activeCount();
    if (count >= limit) {
      return null;
    }
    int[] active = new int[count];
    frame.activeRows(active);
    return active;
  }

  /** Whether the row's value will be read. */
  boolean isWanted(int row) {
    return frame.isActive(row) && (validity == null || validity.getBit(row));
  }

  /** Computes the row with the row-wise body, which may throw, if it is wanted. */
  void defer(int row) {
    if (isWanted(row)) {
      switch (requireNonNull(function.apply(index -> arguments[index].get(row)))) {
        case Boolean value -> setBit(row, value);
        case Long value -> setLong(row, value);
        case Double value -> setDouble(row, value);
        case Object value -> Int128.set(values, row, ((BigDecimal) value).unscaledValue());
      }
    }
  }
}
