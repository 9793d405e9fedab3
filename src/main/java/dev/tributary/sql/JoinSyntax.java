package dev.tributary.sql;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Builds the syntax tree of joins for the grammar. */
final class JoinSyntax {
  /** The column of the one-row table that stands in for the right side of a semi or anti join. */
  static final String HIDDEN = "$hidden";

  private final Expressions x;
  private int semiJoins;

  JoinSyntax(Expressions x) {
    this.x = x;
  }

  /** {@code condition} is ON's expression or USING's names. */
  SqlNode join(
      SqlParserPos position,
      JoinType type,
      boolean natural,
      SqlNode left,
      SqlNode right,
      @Nullable SqlNode condition,
      @Nullable SqlNode match) {
    boolean asof = type == JoinType.ASOF || type == JoinType.LEFT_ASOF;
    boolean semi = type == JoinType.LEFT_SEMI_JOIN || type == JoinType.LEFT_ANTI_JOIN;
    if ((asof || semi) && (natural || condition instanceof SqlNodeList)) {
      throw SqlException.at(position, "An ASOF, SEMI or ANTI join takes its condition after ON");
    }
    if (asof) {
      return asofJoin(position, type, left, right, condition, match);
    }
    if (match != null) {
      throw SqlException.at(match.getParserPosition(), "MATCH_CONDITION belongs to an ASOF join");
    }
    if (semi) {
      SqlNode truth = x.bool(true, position);
      SqlNode exists = x.exists(position, Queries.simpleSelect(truth, right, condition));
      SqlNode oneRow =
          Queries.alias(
              Queries.simpleSelect(Queries.alias(truth, HIDDEN), null, null), "$" + semiJoins++);
      SqlNode test = x.notIf(type == JoinType.LEFT_ANTI_JOIN, exists);
      return join(position, JoinType.INNER, false, left, oneRow, test, null);
    }
    JoinConditionType how =
        condition == null
            ? JoinConditionType.NONE
            : condition instanceof SqlNodeList ? JoinConditionType.USING : JoinConditionType.ON;
    return new SqlJoin(
        position,
        left,
        SqlLiteral.createBoolean(natural, position),
        type.symbol(position),
        right,
        how.symbol(position),
        condition);
  }

  /** The one inequality may stand in MATCH_CONDITION, or among ON's equalities. */
  private SqlNode asofJoin(
      SqlParserPos position,
      JoinType type,
      SqlNode left,
      SqlNode right,
      @Nullable SqlNode on,
      @Nullable SqlNode match) {
    SqlNode condition = on == null ? null : ((SqlCall) on).operand(0);
    List<SqlNode> terms = new ArrayList<>();
    if (condition != null) {
      terms.addAll(
          Expressions.isCall(condition, "and")
              ? ((SqlCall) condition).getOperandList()
              : List.of(condition));
    }
    if (match != null) {
      terms.add(match);
    }
    List<SqlNode> inequalities =
        terms.stream().filter(t -> t.isA(SqlKind.ORDER_COMPARISON)).toList();
    if (match != null && !inequalities.contains(match)) {
      throw SqlException.at(
          match.getParserPosition(), "MATCH_CONDITION takes one of <, <=, > and >=");
    }
    if (inequalities.size() != 1) {
      throw SqlException.at(position, "An ASOF join needs exactly one of <, <=, > and >=");
    }
    terms.removeAll(inequalities);
    return new SqlAsofJoin(
        position,
        left,
        SqlLiteral.createBoolean(false, position),
        type.symbol(position),
        right,
        JoinConditionType.ON.symbol(position),
        terms.isEmpty() ? x.bool(true, position) : x.junction("and", terms),
        inequalities.getFirst());
  }
}
