package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Maps;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Puts the values of single-row streams beside the rows of another, in a given column order. */
public final class SideBySide {
  private final Scope scope;
  private final List<Type> types;
  private final List<Integer> places = new ArrayList<>();
  private Multi<Batch> rows;

  /** The result has the columns {@code all}; those of {@code rows} go to {@code places}. */
  public SideBySide(Multi<Batch> rows, List<Integer> places, List<Type> all, Scope scope) {
    this.rows = rows;
    this.scope = scope;
    this.types = all;
    this.places.addAll(places);
  }

  /** Adds a stream of one row, whose columns go to {@code more}. */
  public void add(Multi<Batch> row, List<Integer> more) {
    Plan join = new Plan.Join(Plan.Join.Kind.INNER, shape(places), shape(more), Expr.TRUE);
    rows = Joins.inMemory(join, rows, row, scope);
    places.addAll(more);
  }

  public Multi<Batch> rows() {
    List<Expr> columns = shape(places).refs();
    return Maps.project(
        rows,
        IntStream.range(0, types.size()).mapToObj(i -> columns.get(places.indexOf(i))).toList(),
        scope);
  }

  private Plan shape(List<Integer> columns) {
    return Maps.shape(columns.stream().map(types::get).toList());
  }
}
