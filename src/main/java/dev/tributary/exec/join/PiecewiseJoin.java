package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.rows.Sequence;
import dev.tributary.exec.sort.Sorts;
import dev.tributary.exec.spill.Footprint;
import dev.tributary.exec.spill.Run;
import dev.tributary.exec.spill.Spill;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins runs whose keys are skewed, or that have none. The right side is cut into pieces that fit,
 * and the left is read again for each. What is known of the left rows is <i>carried</i> on disk
 * from one piece to the next: which of them have no match yet, or their marks so far.
 */
final class PiecewiseJoin {
  private final Run left;
  private final List<Run> pieces;
  private final Spill spill;
  private final Scope scope;
  private final List<Expr> leftColumns;
  private Run carried;
  private volatile @Nullable SpillFile carriedFile;

  private PiecewiseJoin(Run left, List<Run> pieces, Spill spill) {
    this.left = left;
    this.pieces = pieces;
    this.spill = spill;
    this.scope = spill.scope();
    this.leftColumns = Maps.shape(left.types()).refs();
    this.carried = left;
  }

  static Multi<Batch> join(Plan plan, Run left, Run right, Footprint footprint, Spill spill) {
    Scope scope = spill.scope();
    List<Run> pieces = right.cut(scope.room(), footprint);
    if (pieces.size() <= 1) {
      return Joins.inMemory(plan, left.read(scope), right.read(scope), scope);
    }
    if (plan instanceof Plan.Join join) {
      PiecewiseJoin passes = new PiecewiseJoin(left, pieces, spill);
      return passes.closing(join.kind() == Kind.MARK ? passes.marks(join) : passes.matches(join));
    }
    // With the nearest values first, the first piece in which a row has a match has its best one.
    Plan.AsofJoin asof = (Plan.AsofJoin) plan;
    Expr.Call match = (Expr.Call) asof.match();
    Expr value = match.argument(1).shift(-asof.left().width());
    Plan.Project valued =
        new Plan.Project(asof.right(), Plans.concat(asof.right().refs(), List.of(value)));
    boolean backward = match.isCall(">") || match.isCall(">=");
    return Sorts.withSorted(
        Maps.project(right.read(scope), valued.expressions(), scope),
        valued.types(),
        List.of(new SortKey(asof.right().width(), backward, false)),
        spill,
        sorted -> {
          PiecewiseJoin passes =
              new PiecewiseJoin(left, sorted.cut(scope.room(), footprint), spill);
          return passes.closing(passes.nearest(asof, valued));
        });
  }

  private Multi<Batch> matches(Plan.Join join) {
    Kind kind = join.kind();
    Function<Run, Multi<Batch>> found =
        piece ->
            switch (kind) {
              case INNER, LEFT -> run(as(Kind.INNER, join), left, piece);
              case RIGHT, FULL -> run(as(Kind.RIGHT, join), left, piece);
              case SEMI -> run(join, carried, piece);
              case ANTI, MARK -> Multi.createFrom().empty();
            };
    return kind == Kind.INNER || kind == Kind.RIGHT
        ? Sequence.each(pieces, found)
        : passes(join, found, piece -> run(as(Kind.ANTI, join), carried, piece));
  }

  /** {@code valued} is the right side and then its value, which is not NULL in a match. */
  private Multi<Batch> nearest(Plan.AsofJoin join, Plan valued) {
    Plan inner = new Plan.AsofJoin(false, join.left(), valued, join.condition(), join.match());
    Plan outer = new Plan.AsofJoin(true, join.left(), valued, join.condition(), join.match());
    Expr unmatched = Expr.predicate("is_null", outer.refs().getLast());
    return passes(
        join,
        piece -> Maps.project(run(inner, carried, piece), join.refs(), scope),
        piece ->
            Maps.project(
                Maps.filter(run(outer, carried, piece), unmatched, scope), leftColumns, scope));
  }

  /** In the end, the rows without a match are joined with nothing, which keeps or drops them. */
  private Multi<Batch> passes(
      Plan join, Function<Run, Multi<Batch>> found, Function<Run, Multi<Batch>> unmatched) {
    return Sequence.of(
        Sequence.each(
            pieces,
            piece ->
                Sequence.of(found.apply(piece), () -> carry(unmatched.apply(piece), left.types()))),
        () -> run(join, carried, new Run(join.inputs().getLast().types())));
  }

  private Multi<Batch> marks(Plan.Join join) {
    int width = leftColumns.size();
    Expr condition = join.condition().renumber(column -> column < width ? column : column + 1);
    Plan again = new Plan.Join(Kind.MARK, Maps.shape(join.types()), join.right(), condition);
    Expr either = Expr.predicate("or", again.refs().get(width), again.refs().getLast());
    List<Expr> merged = Plans.concat(leftColumns, List.of(either));
    Function<Run, Multi<Batch>> marked =
        piece ->
            carried.equals(left)
                ? run(join, left, piece)
                : Maps.project(run(again, carried, piece), merged, scope);
    return Sequence.of(
        Sequence.each(pieces, piece -> carry(marked.apply(piece), join.types())),
        () -> carried.read(scope));
  }

  private Multi<Batch> carry(Multi<Batch> rows, List<Type> types) {
    SpillFile before = carriedFile;
    SpillFile file = spill.newFile();
    carriedFile = file;
    carried = new Run(types);
    return carried.fill(rows, file, scope).onTermination().invoke(() -> close(before));
  }

  private Multi<Batch> closing(Multi<Batch> rows) {
    return rows.onTermination().invoke(() -> close(carriedFile));
  }

  private Multi<Batch> run(Plan join, Run lefts, Run rights) {
    return Joins.inMemory(join, lefts.read(scope), rights.read(scope), scope);
  }

  private static Plan as(Kind kind, Plan.Join join) {
    return new Plan.Join(kind, join.left(), join.right(), join.condition());
  }

  private static void close(@Nullable SpillFile file) {
    if (file != null) {
      file.close();
    }
  }
}
