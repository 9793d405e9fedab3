package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Codes;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;

/**
 * An expression of one column. Where that has {@link Codes}, it is computed for one active row of
 * each code, so it fails on exactly the values on which it would fail row by row.
 */
record OncePerCode(int input, Kernel plain) implements Kernel {
  /** Not for what may cost nothing for each row as it is. */
  static boolean suits(Expr.Call call) {
    boolean relabels = call.isCall("cast") && call.type().layout() == Type.Layout.BYTES;
    return !relabels
        && !call.isCall("is_null")
        && !call.isCall("is_not_null")
        && call.columns().cardinality() == 1;
  }

  @Override
  public Vector evaluate(Frame frame) {
    Column column = frame.column(input).column();
    Codes codes = column.codes();
    int count = codes == null ? 0 : frame.activeCount();
    if (codes == null || !codes.paysFor(count)) {
      return plain.evaluate(frame);
    }
    int[] active = Positions.identity(count);
    if (count < frame.rows()) {
      active = new int[count];
      frame.activeRows(active);
    }
    int[] firsts = codes.firstRows(active, count, column.validity() != null);
    Column distinct = column.take(firsts, firsts.length, frame.arena());
    Vector result = plain.evaluate(Frame.of(distinct, frame.arena()));
    if (result.isConstant()) {
      return result;
    }
    Column values = result.column();
    if (values.type().equals(Type.BOOLEAN)) {
      Buffer validity = values.validity();
      return frame.booleans(
          validity == null ? null : spreadBits(validity, firsts, codes, frame),
          spreadBits(values.values(), firsts, codes, frame));
    }
    int[] places = codes.spread(firsts, Positions.identity(firsts.length), frame.rows());
    // A result may be long, so inactive rows get no copy of it.
    for (int row = 0; count < places.length && row < places.length; row++) {
      places[row] = frame.isActive(row) ? places[row] : -1;
    }
    return Vector.of(values.take(places, places.length, frame.arena()));
  }

  private static Buffer spreadBits(Buffer results, int[] firsts, Codes codes, Frame frame) {
    byte[] byCode = new byte[codes.limit()];
    for (int i = 0; i < firsts.length; i++) {
      byCode[codes.get(firsts[i])] = (byte) (results.getBit(i) ? 1 : 0);
    }
    return frame.bitmap(
        word -> {
          long bits = 0;
          for (int row = word * 64, end = Math.min(frame.rows(), row + 64); row < end; row++) {
            bits |= (long) byCode[codes.get(row)] << row;
          }
          return bits;
        });
  }
}
