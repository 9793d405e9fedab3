package dev.tributary.algebra;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A relational operator. Columns have positions and no names. The order of a {@link Sort} is kept
 * by the Filter, Project, Limit and Fetch above it, and by nothing else.
 */
public sealed interface Plan {
  List<Type> types();

  List<Plan> inputs();

  default int width() {
    return types().size();
  }

  /** A reference to each output column. */
  default List<Expr> refs() {
    List<Type> types = types();
    return IntStream.range(0, types.size())
        .<Expr>mapToObj(i -> new Expr.Ref(i, types.get(i)))
        .toList();
  }

  /** An operator with one input, whose columns it passes on unless it says otherwise. */
  sealed interface Unary extends Plan {
    Plan input();

    @Override
    default List<Plan> inputs() {
      return List.of(input());
    }

    @Override
    default List<Type> types() {
      return input().types();
    }
  }

  /** Some of a table's columns, possibly none. */
  record Scan(Table table, List<Integer> columns) implements Plan {
    /** All of the table's columns. */
    public static Scan of(Table table) {
      return new Scan(table, IntStream.range(0, table.fields().size()).boxed().toList());
    }

    @Override
    public List<Type> types() {
      List<Field> fields = table.fields();
      return columns.stream().map(column -> fields.get(column).type()).toList();
    }

    @Override
    public int width() {
      return columns.size();
    }

    @Override
    public List<Plan> inputs() {
      return List.of();
    }
  }

  /** Rows of expressions that read no column. */
  record Values(List<Type> types, List<List<Expr>> rows) implements Plan {
    @Override
    public List<Plan> inputs() {
      return List.of();
    }
  }

  /** Marks a subtree that its tables' source runs. Every Scan that is executed lies below one. */
  record Fetch(Plan input) implements Unary {}

  record Filter(Plan input, Expr condition) implements Unary {}

  record Project(Plan input, List<Expr> expressions) implements Unary {
    @Override
    public List<Type> types() {
      return expressions.stream().map(Expr::type).toList();
    }
  }

  /** The keys, then the calls. With no keys there is exactly one row, even for no input. */
  record Aggregate(Plan input, List<Expr> keys, List<AggregateCall> calls) implements Unary {
    @Override
    public List<Type> types() {
      return Stream.concat(keys.stream().map(Expr::type), calls.stream().map(AggregateCall::type))
          .toList();
    }
  }

  record Sort(Plan input, List<SortKey> keys) implements Unary {}

  /**
   * Skips {@code offset} rows and gives at most {@code fetch}. Once bound, both are BIGINT
   * constants of at least 0, and a NULL {@code fetch} means all rows.
   */
  record Limit(Plan input, Expr offset, Expr fetch) implements Unary {}

  /** The input's columns, then the calls. */
  record Window(Plan input, List<Integer> partition, List<SortKey> order, List<WindowCall> calls)
      implements Unary {
    @Override
    public List<Type> types() {
      return Plans.concat(input.types(), calls.stream().map(call -> call.call().type()).toList());
    }
  }

  /**
   * Adds a row for each missing time bin of each series that has any.
   *
   * @param time the column of bin starts
   * @param stride a constant INTERVAL
   * @param first the constant start of the first bin; NULL gives no bins
   * @param last the constant start of the last bin
   * @param fills for each column, what an added row, or a NULL in an existing one, gets
   */
  record GapFill(Plan input, int time, Expr stride, Expr first, Expr last, List<Fill> fills)
      implements Unary {
    /** How a column is filled. */
    public enum Fill {
      /** The time column, and the columns that tell series apart. */
      KEY,
      NULL,
      /** A count. */
      ZERO,
      /** The series' latest value that is not NULL. */
      PREVIOUS,
      /** Linear between the neighbours that are not NULL; the ends stay NULL. */
      LINEAR
    }
  }

  /** UNION ALL of inputs with the same types. */
  record Union(List<Plan> inputs) implements Plan {
    @Override
    public List<Type> types() {
      return inputs.getFirst().types();
    }
  }

  /** When run locally, the right side is held in memory and the left is streamed. */
  record Join(Kind kind, Plan left, Plan right, Expr condition) implements Plan {
    /** Which rows a join gives. */
    public enum Kind {
      INNER,
      LEFT,
      RIGHT,
      FULL,
      /** Left rows with a match; only the left columns. */
      SEMI,
      /** Left rows with no match; only the left columns. */
      ANTI,
      /**
       * Each left row once, with a BOOLEAN: the OR of the condition over all right rows, which is
       * NULL if none is true and one is NULL, as for {@code x IN (subquery)}.
       */
      MARK
    }

    @Override
    public List<Type> types() {
      return switch (kind) {
        case INNER, LEFT, RIGHT, FULL -> Plans.concat(left.types(), right.types());
        case SEMI, ANTI -> left.types();
        case MARK -> Plans.concat(left.types(), List.of(Type.BOOLEAN));
      };
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }
  }

  /**
   * Joins each left row to the nearest right row that satisfies {@code match}.
   *
   * @param outer whether a left row with no such row is kept
   * @param condition equalities of a left and a right expression, or TRUE
   * @param match one of {@code < <= > >=}, with a left expression first and a right one second
   */
  record AsofJoin(boolean outer, Plan left, Plan right, Expr condition, Expr match)
      implements Plan {
    @Override
    public List<Type> types() {
      return Plans.concat(left.types(), right.types());
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }
  }
}
