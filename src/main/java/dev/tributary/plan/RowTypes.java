package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.sql.RowsTable;
import dev.tributary.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Infers the columns of {@code VALUES {rows}} from the types that the plan converts them to. */
final class RowTypes {
  private record Cell(String parameter, int column) {}

  private static final Cell OTHER = new Cell("", 0);

  private final Map<Cell, Type> types = new HashMap<>();

  RowTypes(Plan plan) {
    trace(plan);
  }

  /** The row's STRUCT. A column that nothing converts stays NULL, and takes any scalar. */
  Type of(RowsTable table) {
    List<Field> fields = new ArrayList<>();
    for (Field field : table.fields()) {
      Cell cell = new Cell(table.parameter(), fields.size());
      fields.add(new Field(field.name(), types.getOrDefault(cell, field.type())));
    }
    return Type.struct(fields);
  }

  /** The cell that each of the plan's columns passes on unchanged. */
  private List<Cell> trace(Plan plan) {
    if (plan instanceof Plan.Scan(RowsTable table, List<Integer> columns)) {
      return columns.stream().map(column -> new Cell(table.parameter(), column)).toList();
    }
    List<Cell> input = plan.inputs().stream().flatMap(each -> trace(each).stream()).toList();
    Plans.expressions(plan).forEach(expression -> note(expression, input));
    List<Cell> passed =
        switch (plan) {
          case Plan.Project project -> origins(project.expressions(), input);
          case Plan.Aggregate aggregate -> origins(aggregate.keys(), input);
          default -> input;
        };
    return IntStream.range(0, plan.width())
        .mapToObj(i -> i < passed.size() ? passed.get(i) : OTHER)
        .toList();
  }

  private static List<Cell> origins(List<Expr> expressions, List<Cell> input) {
    return expressions.stream()
        .map(value -> value instanceof Expr.Ref ref ? input.get(ref.index()) : OTHER)
        .toList();
  }

  private void note(Expr expression, List<Cell> input) {
    if (!(expression instanceof Expr.Call call)) {
      return;
    }
    if (isUntypedCell(call) && !call.type().equals(Type.VARCHAR) && !call.type().isNested()) {
      infer(call, input);
    }
    // A value of no type falls back to text, which says something only beside real text.
    if (call.arguments().stream()
        .anyMatch(it -> it.type().equals(Type.VARCHAR) && !isUntypedCell(it))) {
      call.arguments().stream().filter(RowTypes::isUntypedCell).forEach(cast -> infer(cast, input));
    }
    call.arguments().forEach(argument -> note(argument, input));
  }

  private static boolean isUntypedCell(Expr value) {
    return value instanceof Expr.Call call
        && call.function().endsWith("cast")
        && call.argument(0) instanceof Expr.Ref ref
        && ref.type().equals(Type.NULL);
  }

  private void infer(Expr cast, List<Cell> input) {
    types.merge(input.get(cast.columns().nextSetBit(0)), cast.type(), Statement::unite);
  }
}
