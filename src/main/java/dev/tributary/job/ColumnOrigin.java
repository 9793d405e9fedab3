package dev.tributary.job;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;
import java.util.Optional;

/** Follows a result's column back to the stored column that it passes on unchanged. */
final class ColumnOrigin {
  private ColumnOrigin() {}

  static Optional<SourceColumn> of(Plan plan, int column) {
    return switch (plan) {
      case Plan.Scan scan ->
          Optional.of(((SourceTable) scan.table()).columns().get(scan.columns().get(column)));
      case Plan.Values _ -> Optional.empty();
      case Plan.Project project -> of(project.input(), project.expressions().get(column));
      case Plan.Aggregate groups ->
          column < groups.keys().size()
              ? of(groups.input(), groups.keys().get(column))
              : Optional.empty();
      case Plan.Unary unary ->
          column < unary.input().width() ? of(unary.input(), column) : Optional.empty();
      case Plan.Union union -> {
        List<Optional<SourceColumn>> origins =
            union.inputs().stream().map(input -> of(input, column)).distinct().toList();
        yield origins.size() == 1 ? origins.getFirst() : Optional.empty();
      }
      case Plan.Join join when join.kind() == Plan.Join.Kind.MARK ->
          column < join.left().width() ? of(join.left(), column) : Optional.empty();
      case Plan.Join _, Plan.AsofJoin _ -> {
        Plan left = plan.inputs().getFirst();
        yield column < left.width()
            ? of(left, column)
            : of(plan.inputs().getLast(), column - left.width());
      }
    };
  }

  private static Optional<SourceColumn> of(Plan input, Expr value) {
    return value instanceof Expr.Ref ref ? of(input, ref.index()) : Optional.empty();
  }
}
