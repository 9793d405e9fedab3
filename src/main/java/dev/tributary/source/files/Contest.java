package dev.tributary.source.files;

import dev.tributary.algebra.Expr;
import dev.tributary.function.Values;
import dev.tributary.source.Cutoff;
import dev.tributary.source.SourceQuery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A top-N on one of a scan's columns, which wants ever fewer rows. It is safe on any thread. */
public final class Contest {
  private final Cutoff cutoff;
  private final int column;
  private final Function<Expr, SourceQuery.Selector> compiler;
  private volatile @Nullable Bar bar;

  /** What a row had to meet at one moment. */
  private record Bar(Expr condition, Sieve sieve, ColumnTest test) {}

  Contest(Cutoff cutoff, int column, Function<Expr, SourceQuery.Selector> compiler) {
    this.cutoff = cutoff;
    this.column = column;
    this.compiler = compiler;
  }

  public int column() {
    return column;
  }

  /** What a value must pass now, if anything. It is the same object until that changes. */
  public @Nullable ColumnTest test() {
    Bar now = bar();
    return now == null ? null : now.test();
  }

  boolean mayMatch(IntFunction<Bounds> columns) {
    Bar now = bar();
    return now == null || now.sieve().mayMatch(_ -> columns.apply(column));
  }

  private @Nullable Bar bar() {
    Expr condition = cutoff.condition();
    Bar known = bar;
    if (!condition.equals(known == null ? Expr.TRUE : known.condition())) {
      known =
          new Bar(
              condition,
              new Sieve(condition),
              new ColumnTest(compiler.apply(condition), false, false));
      bar = known;
    }
    return known;
  }

  /**
   * Those whose best values are best come first, so that the others can be skipped. Where bounds do
   * not tell, later ones are taken to have the greater values, as they do of times and ids.
   */
  <T> List<T> bestFirst(List<T> parts, BiFunction<T, Integer, Bounds> bounds) {
    boolean descending = cutoff.key().descending();
    record Ranked<T>(T part, @Nullable Object best) {}
    List<Ranked<T>> ranked = new ArrayList<>();
    for (T part : descending ? parts.reversed() : parts) {
      Bounds known = bounds.apply(part, column);
      ranked.add(new Ranked<>(part, descending ? known.greatest() : known.least()));
    }
    Comparator<Object> rising = Values::compare;
    Comparator<@Nullable Object> order =
        Comparator.nullsFirst(descending ? rising.reversed() : rising);
    ranked.sort((first, second) -> order.compare(first.best(), second.best()));
    return ranked.stream().map(Ranked::part).toList();
  }
}
