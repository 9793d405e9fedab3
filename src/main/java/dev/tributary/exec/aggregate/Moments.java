package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import java.util.List;

/**
 * Variance, covariance and correlation, from means and from sums of products of deviations, which
 * stay accurate when the values are large and close together. A variance is the covariance of a
 * column with itself.
 */
final class Moments extends FixedState {
  /** What is computed. */
  enum Statistic {
    COVARIANCE,
    DEVIATION,
    CORRELATION
  }

  private static final int COUNT = 0;
  private static final int MEAN_X = 8;
  private static final int MEAN_Y = 16;
  private static final int XX = 24;
  private static final int YY = 32;
  private static final int XY = 40;

  private final Statistic statistic;
  private final int lostDegrees;

  Moments(Statistic statistic, boolean sample, Arena arena) {
    super(6, arena);
    this.statistic = statistic;
    this.lostDegrees = sample ? 1 : 0;
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Buffer xs = inputs.getFirst().values();
    Buffer ys = inputs.getLast().values();
    int[] rows = selection.rows();
    int[] groups = selection.groups();
    for (int i = 0; i < selection.count(); i++) {
      long at = at(groups[rows[i]]);
      double x = xs.getDouble(rows[i]);
      double y = ys.getDouble(rows[i]);
      // One value has no spread, unless it is infinite: then the result is NaN wherever it comes.
      double spread = Double.isFinite(x) && Double.isFinite(y) ? 0 : Double.NaN;
      store(at, at, 1, x, y, spread, spread, spread);
    }
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    for (int i = 0; i < steps; i++) {
      long second = at(seconds[i]);
      store(
          at(targets[i]),
          at(firsts[i]),
          getDouble(second + COUNT),
          getDouble(second + MEAN_X),
          getDouble(second + MEAN_Y),
          getDouble(second + XX),
          getDouble(second + YY),
          getDouble(second + XY));
    }
  }

  /** Stores at {@code target} the state at {@code source} merged with that of more rows. */
  private void store(
      long target, long source, double count, double x, double y, double xx, double yy, double xy) {
    double before = getDouble(source + COUNT);
    double share = count == 0 ? 0 : count / (before + count);
    double weight = before * share;
    double dx = x - getDouble(source + MEAN_X);
    double dy = y - getDouble(source + MEAN_Y);
    setDouble(target + COUNT, before + count);
    setDouble(target + MEAN_X, getDouble(source + MEAN_X) + dx * share);
    setDouble(target + MEAN_Y, getDouble(source + MEAN_Y) + dy * share);
    // The weight comes first: it is zero for a first row, whose square may overflow.
    setDouble(target + XX, getDouble(source + XX) + xx + weight * dx * dx);
    setDouble(target + YY, getDouble(source + YY) + yy + weight * dy * dy);
    setDouble(target + XY, getDouble(source + XY) + xy + weight * dx * dy);
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(Type.DOUBLE, to - from, arena);
    for (int group = from; group < to; group++) {
      long at = at(group);
      double divisor =
          statistic == Statistic.CORRELATION
              ? Math.sqrt(getDouble(at + XX)) * Math.sqrt(getDouble(at + YY))
              : getDouble(at + COUNT) - lostDegrees;
      if (divisor <= 0 || getDouble(at + COUNT) <= lostDegrees) {
        result.appendNull();
        continue;
      }
      double ratio = getDouble(at + XY) / divisor;
      result.appendDouble(
          switch (statistic) {
            case COVARIANCE -> ratio;
            case DEVIATION -> Math.sqrt(ratio);
            case CORRELATION -> Math.clamp(ratio, -1.0, 1.0);
          });
    }
    return result.build();
  }
}
