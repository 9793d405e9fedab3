package dev.tributary.source.cassandra;

import dev.tributary.batch.QueryException;
import dev.tributary.source.Condition;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One statement, which reads one partition or the whole table.
 *
 * @param columns at least one, and each once
 * @param order by the first clustering column
 * @param limit 0 for none
 */
record Select(Layout layout, List<Integer> columns, List<Test> tests, Order order, int limit) {
  /** A condition on a key column. A timestamp stands for the millisecond in which it lies. */
  record Test(int column, Condition.Operator operator, Object value) {}

  /** The order that is asked for. */
  enum Order {
    ANY,
    ASC,
    DESC
  }

  List<Member> members() {
    return columns.stream().map(layout.columns()::get).toList();
  }

  /** How the statement names the column that it is ordered by. */
  String orderField() {
    return layout.columns().get(layout.partitionSize()).field();
  }

  /** One row of the answer, from a function of each column's position and description. */
  static @Nullable Object[] row(
      List<Member> members, BiFunction<Integer, Member, @Nullable Object> cell) {
    @Nullable Object[] row = new Object[members.size()];
    for (int i = 0; i < row.length; i++) {
      try {
        row[i] = cell.apply(i, members.get(i));
      } catch (QueryException misfit) {
        throw new QueryException(
            misfit.code(), "Column '%s': %s".formatted(members.get(i).name(), misfit.getMessage()));
      }
    }
    return row;
  }
}
