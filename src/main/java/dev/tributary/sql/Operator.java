package dev.tributary.sql;

import java.util.List;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * An operator that {@link Validator} types and {@link Converter} converts, and of which Calcite
 * knows only the operands. Calcite compares operators by name, so the name says everything.
 */
abstract class Operator extends SqlOperator {
  Operator(String name, SqlKind kind) {
    super(name, kind, MDX_PRECEDENCE, true, null, null, null);
  }

  SqlCall at(SqlParserPos position, List<SqlNode> operands) {
    return new SqlBasicCall(this, operands, position);
  }

  @Override
  public SqlSyntax getSyntax() {
    return SqlSyntax.FUNCTION;
  }
}
