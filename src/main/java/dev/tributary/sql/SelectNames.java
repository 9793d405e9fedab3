package dev.tributary.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * Spells out a SELECT's stars, aliases and ordinals before Calcite validates it, by DataFusion's
 * rules. A bare name in ORDER BY is first an alias. In GROUP BY and QUALIFY it is first a column,
 * and in HAVING first a grouped column. Inside an aggregate it is always a column.
 */
final class SelectNames {
  private final Validator validator;
  private final SqlSelect select;
  private final Expressions x;
  private final ColumnNames naming;
  private final List<FromColumns.Column> columns;

  /** {@link #columns}, then those of the enclosing queries that they do not hide. */
  private final List<FromColumns.Column> visible;

  private final List<String> aliases = new ArrayList<>();
  private final List<SqlNode> values = new ArrayList<>();

  SelectNames(Validator validator, SqlSelect select, Slots slots, @Nullable SelectNames outer) {
    this.validator = validator;
    this.select = select;
    this.x = new Expressions(slots);
    this.naming = new ColumnNames(slots, validator.getWhereScope(select));
    SqlNode from = select.getFrom();
    this.columns = from == null ? List.of() : new FromColumns(validator, x).of(from);
    this.visible = new ArrayList<>(columns);
    if (outer != null) {
      List<String> own = FromColumns.names(columns);
      outer.visible.stream()
          .filter(column -> own.stream().noneMatch(column.name()::equalsIgnoreCase))
          .forEach(visible::add);
    }
  }

  void resolve() {
    select.getSelectList().forEach(this::addItem);
    List<SqlNode> items = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (int i = 0; i < values.size(); i++) {
      String name =
          SqlValidatorUtil.uniquify(aliases.get(i), taken, (base, n, _) -> base + ":" + (n + 1));
      items.add(Queries.alias(values.get(i), name));
    }
    select.setSelectList(new SqlNodeList(items, select.getParserPosition()));

    update(select.getWhere(), this::merge, select::setWhere);
    SqlNodeList groups = select.getGroup();
    if (groups != null) {
      groups.replaceAll(this::groupKey);
    }
    update(select.getHaving(), having -> substitute(having, this::isGrouped), select::setHaving);
    SqlNodeList order = select.getOrderList();
    if (order != null) {
      order.replaceAll(item -> Ordering.of(item).wrap(sortKey(Ordering.key(item))));
    }
    update(select.getQualify(), this::qualify, select::setQualify);
  }

  private static void update(
      @Nullable SqlNode clause, UnaryOperator<SqlNode> change, Consumer<SqlNode> set) {
    if (clause != null) {
      set.accept(change.apply(clause));
    }
  }

  private void addItem(SqlNode item) {
    if (!(item instanceof SqlIdentifier name)) {
      SqlNode value = merge(SqlUtil.stripAs(item));
      add(item.getKind() == SqlKind.AS ? SqlValidatorUtil.alias(item, 0) : naming.of(value), value);
    } else if (!name.isStar()) {
      SqlNode value = merge(name);
      add(value instanceof SqlIdentifier column ? naming.stored(column) : name.getSimple(), value);
    } else if (name.names.size() > 1 || columns.isEmpty()) {
      for (SqlNode column : validator.expandStar(SqlNodeList.of(name), select, false)) {
        SqlIdentifier qualified = (SqlIdentifier) SqlUtil.stripAs(column);
        add(qualified.names.getLast(), qualified);
      }
    } else {
      columns.forEach(column -> add(column.name(), column.value()));
    }
  }

  private void add(String alias, SqlNode value) {
    aliases.add(alias);
    values.add(value);
  }

  private SqlNode merge(SqlNode expression) {
    return Trees.replace(expression, node -> FromColumns.merged(visible, node));
  }

  private SqlNode groupKey(SqlNode key) {
    if (key instanceof SqlCall call
        && !(call.getOperator() instanceof Operator)
        && !Trees.isAggregate(call)) {
      // ROLLUP, CUBE, GROUPING SETS, or a list in one of them.
      List<SqlNode> keys = call.getOperandList().stream().map(this::groupKey).toList();
      return call.getOperator().createCall(call.getParserPosition(), keys);
    }
    SqlNode value =
        key instanceof SqlNumericLiteral ordinal ? item(ordinal) : substitute(key, this::isColumn);
    if (Trees.contains(value, Trees::isWindow)) {
      throw SqlException.at(
          key.getParserPosition(), "A window function is not allowed in GROUP BY");
    }
    return value;
  }

  private SqlNode sortKey(SqlNode key) {
    if (key instanceof SqlNumericLiteral ordinal) {
      return item(ordinal);
    }
    boolean selected = key instanceof SqlCall && values.stream().anyMatch(v -> same(v, merge(key)));
    return selected ? merge(key) : substitute(key, _ -> false);
  }

  /** DISTINCT ON keeps the row that ORDER BY puts first among those with the same keys. */
  private SqlNode qualify(SqlNode condition) {
    if (!Expressions.isCall(condition, Queries.DISTINCT_ON)) {
      return substitute(condition, this::isColumn);
    }
    SqlParserPos position = condition.getParserPosition();
    WindowSyntax window = new WindowSyntax();
    ((SqlCall) condition).getOperandList().forEach(key -> window.partition.add(sortKey(key)));
    SqlNodeList order = select.getOrderList();
    if (order != null) {
      window.order.addAll(order);
    }
    SqlNode number = new CallSyntax("row_number", position).toNode(x, window);
    return x.call("=", position, number, x.number("1", position));
  }

  private SqlNode item(SqlNumericLiteral ordinal) {
    int number = ordinal.intValue(true);
    if (number > values.size()) {
      throw SqlException.at(ordinal.getParserPosition(), "There is no column number " + number);
    }
    return values.get(number - 1);
  }

  /**
   * Replaces aliases by their values, unless {@code columnFirst} says that the name is a column.
   */
  private SqlNode substitute(SqlNode expression, Predicate<SqlIdentifier> columnFirst) {
    return Trees.replace(
        expression,
        node -> {
          if (Trees.isAggregate(node)) {
            return ((SqlCall) node).getOperator() instanceof CallShape.Aggregator operator
                    && operator.shape.function().equals(CallShape.GROUPING)
                ? operator.createCall(
                    node.getParserPosition(),
                    ((SqlCall) node).getOperandList().stream().map(this::groupKey).toList())
                : merge(node);
          }
          if (node instanceof SqlIdentifier name && name.isSimple() && !columnFirst.test(name)) {
            int index = Catalog.find(aliases, name.getSimple());
            if (index >= 0) {
              return unambiguous(index, name);
            }
          }
          return FromColumns.merged(visible, node);
        });
  }

  private SqlNode unambiguous(int index, SqlIdentifier name) {
    for (int i = index + 1; i < aliases.size(); i++) {
      if (aliases.get(i).equals(aliases.get(index)) && !same(values.get(i), values.get(index))) {
        throw SqlException.at(name.getParserPosition(), "Column '" + name + "' is ambiguous");
      }
    }
    return values.get(index);
  }

  private boolean isColumn(SqlIdentifier name) {
    return Catalog.find(FromColumns.names(columns), name.getSimple()) >= 0;
  }

  private boolean isGrouped(SqlIdentifier name) {
    SqlNodeList groups = select.getGroup();
    return groups != null && groups.stream().anyMatch(key -> groupsBy(key, name));
  }

  private static boolean groupsBy(SqlNode key, SqlIdentifier name) {
    return key instanceof SqlCall call
        ? !(call.getOperator() instanceof Operator)
            && call.getOperandList().stream().anyMatch(part -> groupsBy(part, name))
        : key instanceof SqlIdentifier column
            && column.names.getLast().equalsIgnoreCase(name.getSimple());
  }

  private boolean same(SqlNode first, SqlNode second) {
    return first.equalsDeep(second, Litmus.IGNORE)
        || (first instanceof SqlIdentifier a
            && second instanceof SqlIdentifier b
            && naming.of(a).equals(naming.of(b)));
  }
}
