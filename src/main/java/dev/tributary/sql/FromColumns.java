package dev.tributary.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a FROM clause shows. Listing them turns USING and NATURAL into ON, since Calcite
 * merges the common column of only two tables, and only in some clauses.
 */
final class FromColumns {
  /** The operand of a join that holds ON. An ASOF join's inequality follows it. */
  static final int CONDITION = 5;

  /** A column, which is {@code merged} if USING made it of two. */
  record Column(String name, SqlNode value, boolean merged) {}

  private final Validator validator;
  private final Expressions x;

  FromColumns(Validator validator, Expressions x) {
    this.validator = validator;
    this.x = x;
  }

  List<Column> of(SqlNode from) {
    return from instanceof SqlJoin join ? ofJoin(join) : ofTable(from);
  }

  private List<Column> ofTable(SqlNode table) {
    String alias = SqlValidatorUtil.alias(table, 0);
    List<Column> columns = new ArrayList<>();
    List<String> names =
        Objects.requireNonNull(validator.getNamespace(table)).getRowType().getFieldNames();
    for (String name : names) {
      if (!name.equals(JoinSyntax.HIDDEN)) {
        SqlNode value = new SqlIdentifier(List.of(alias, name), table.getParserPosition());
        columns.add(new Column(name, value, false));
      }
    }
    return columns;
  }

  private List<Column> ofJoin(SqlJoin join) {
    List<Column> left = of(join.getLeft());
    List<Column> right = of(join.getRight());
    SqlParserPos position = join.getParserPosition();
    List<Column> columns = new ArrayList<>();
    SqlNode condition = join.getCondition();
    if (join.isNatural() ? condition == null : condition instanceof SqlNodeList) {
      List<String> common =
          condition instanceof SqlNodeList using
              ? SqlIdentifier.simpleNames(using.stream().map(SqlIdentifier.class::cast).toList())
              : names(left).stream().filter(name -> Catalog.find(names(right), name) >= 0).toList();
      List<SqlNode> equalities = new ArrayList<>();
      for (String name : common) {
        Column first = take(left, name, position);
        Column second = take(right, name, position);
        equalities.add(x.call("=", position, first.value(), second.value()));
        SqlNode value =
            switch (join.getJoinType()) {
              case FULL -> x.call("coalesce", position, first.value(), second.value());
              case RIGHT -> second.value();
              default -> first.value();
            };
        columns.add(new Column(first.name(), value, true));
      }
      join.setOperand(1, SqlLiteral.createBoolean(false, position));
      join.setOperand(4, JoinConditionType.ON.symbol(position));
      join.setOperand(
          CONDITION, common.isEmpty() ? x.bool(true, position) : x.junction("and", equalities));
    }
    columns.addAll(left);
    columns.addAll(right);
    if (condition != null && !(condition instanceof SqlNodeList)) {
      for (int i = CONDITION; i < join.operandCount(); i++) {
        join.setOperand(i, Trees.replace(join.operand(i), node -> merged(columns, node)));
      }
    }
    return columns;
  }

  /** The value of a bare name that means a merged column and no other. */
  static @Nullable SqlNode merged(List<Column> columns, SqlNode node) {
    if (node instanceof SqlIdentifier name && name.isSimple()) {
      List<String> names = names(columns);
      int index = Catalog.find(names, name.getSimple());
      if (index >= 0
          && columns.get(index).merged()
          && names.lastIndexOf(names.get(index)) == index) {
        return columns.get(index).value();
      }
    }
    return null;
  }

  static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  private static Column take(List<Column> side, String name, SqlParserPos position) {
    int index = Catalog.find(names(side), name);
    Column column = index < 0 ? null : side.remove(index);
    if (column == null || names(side).contains(column.name())) {
      throw SqlException.at(position, "Each side of the join needs one column '" + name + "'");
    }
    return column;
  }
}
