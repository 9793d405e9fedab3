package dev.tributary.sql;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** The columns that a subquery takes from the queries around it, which to it are constants. */
final class OuterColumns {
  private OuterColumns() {}

  static boolean includes(SqlQualified column, SqlValidatorScope scope) {
    SqlValidatorScope.ResolvedImpl found = new SqlValidatorScope.ResolvedImpl();
    scope.resolve(
        column.prefix(), scope.getValidator().getCatalogReader().nameMatcher(), false, found);
    return !scope.equals(found.only().scope);
  }

  /** Lets a SELECT that aggregates read them without grouping by them. */
  static void hide(SqlSelect select, SqlValidatorScope scope) {
    for (SqlNodeList clause :
        new @Nullable SqlNodeList[] {
          select.getSelectList(), select.getGroup(), select.getOrderList()
        }) {
      if (clause != null) {
        clause.replaceAll(item -> hide(item, scope));
      }
    }
    SqlNode having = select.getHaving();
    select.setHaving(having == null ? null : hide(having, scope));
    SqlNode qualify = select.getQualify();
    select.setQualify(qualify == null ? null : hide(qualify, scope));
  }

  private static SqlNode hide(SqlNode expression, SqlValidatorScope scope) {
    return Trees.replace(
        expression,
        node -> {
          if (node instanceof SqlCall call && call.getKind() == SqlKind.AS) {
            SqlIdentifier alias = call.operand(1);
            return Queries.alias(hide(call.<SqlNode>operand(0), scope), alias.getSimple());
          }
          if (!(node instanceof SqlIdentifier name) || name.isStar()) {
            return Expressions.isCall(node, ScalarOperator.OUTER_COLUMN) ? node : null;
          }
          SqlQualified column = scope.fullyQualify(name);
          return includes(column, scope)
              ? new ScalarOperator(ScalarOperator.OUTER_COLUMN, null)
                  .at(name.getParserPosition(), List.of(column.identifier))
              : null;
        });
  }
}
