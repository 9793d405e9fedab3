package dev.tributary.exec.window;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.sort.Partitions;
import java.util.List;
import java.util.function.IntFunction;

/** All of an operator's input, by place in its {@link Partitions}. */
record SortedRows(List<Column> columns, Partitions partitions) {
  int count() {
    return partitions.rows();
  }

  List<Type> types() {
    return columns.stream().map(Column::type).toList();
  }

  /** The columns of some rows, each gathered when it is asked for. */
  IntFunction<Column> at(int[] rows, int count, Arena arena) {
    return column -> columns.get(column).take(rows, count, arena);
  }

  /** The rows at the places from {@code from} up to {@code to}. */
  int[] rows(int from, int to) {
    return Positions.read(partitions.positions(), from, to);
  }

  /** An expression's value at each place; the values of further ones, of its type, follow on. */
  Column evaluate(List<Expr> expressions, Arena arena) {
    ColumnBuilder values = new ColumnBuilder(expressions.getFirst().type(), count(), arena);
    for (Expr expression : expressions) {
      Expressions evaluator = new Expressions(List.of(expression));
      for (int from = 0; from < count(); from = Positions.batchEnd(from, count())) {
        int[] rows = rows(from, Positions.batchEnd(from, count()));
        try (Arena scratch = arena.scope().arena()) {
          List<Column> part =
              evaluator.evaluate(at(rows, rows.length, scratch), rows.length, scratch);
          values.appendRange(part.getFirst(), 0, rows.length);
        }
      }
    }
    return values.build();
  }
}
