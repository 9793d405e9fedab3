package dev.tributary.sql;

import dev.tributary.algebra.Plans;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A subquery in an expression. Its operands are the values that it is compared with, then itself.
 */
final class SubqueryOperator extends Operator {
  static final String SCALAR = "scalar";
  static final String EXISTS = "exists";

  /** Calcite leaves alone the query inside a call of this kind. */
  private static final Operator HOLDER =
      new Operator("query", SqlKind.SCALAR_QUERY) {
        @Override
        public boolean argumentMustBeScalar(int ordinal) {
          return false;
        }
      };

  /** The name is {@link #SCALAR}, {@link #EXISTS}, or the comparison that ANY row must satisfy. */
  SubqueryOperator(String name) {
    super(name, SqlKind.OTHER_FUNCTION);
  }

  static SqlNode query(SqlCall call) {
    return ((SqlCall) call.getOperandList().getLast()).operand(0);
  }

  SqlCall at(SqlParserPos position, List<SqlNode> compared, SqlNode query) {
    return at(position, Plans.concat(compared, List.of(HOLDER.at(position, List.of(query)))));
  }

  /**
   * A converted subquery: a function of the compared values and then of the outer columns that it
   * reads. Calcite's rules move it like any other function, with no correlation to keep track of.
   */
  static final class Converted extends Operator {
    final String use;
    final RelNode query;
    final SqlParserPos position;

    /** The names of the parameters that stand for the outer columns inside {@link #query}. */
    final List<String> outerNames;

    Converted(int id, String use, RelNode query, List<String> outerNames, SqlParserPos position) {
      super("subquery " + id, SqlKind.OTHER_FUNCTION);
      this.use = use;
      this.query = query;
      this.outerNames = outerNames;
      this.position = position;
    }
  }
}
