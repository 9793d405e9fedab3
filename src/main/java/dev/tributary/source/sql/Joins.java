package dev.tributary.source.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one join. */
final class Joins {
  private final Select.Context context;
  private final Dialect dialect;
  private final Expressions expressions;
  private final Kind kind;
  private final int leftWidth;
  private final int rightWidth;

  /** Equalities between the sides, each with the left side's expression first. */
  private final List<Expr.Call> keys = new ArrayList<>();

  private final List<Expr> others = new ArrayList<>();

  Joins(Select.Context context, Plan.Join join) {
    this.context = context;
    this.dialect = context.dialect();
    this.expressions = context.expressions();
    this.kind = join.kind();
    this.leftWidth = join.left().width();
    this.rightWidth = join.right().width();
    join.condition().conjuncts().forEach(this::classify);
  }

  Select write(Select left, Select right) {
    Select filtered = kind == Kind.SEMI ? asMembership(left, right) : null;
    if (filtered != null) {
      return filtered;
    }
    List<Expr> leftKeys = asColumns(left, keys.stream().map(key -> key.argument(0)).toList());
    List<Expr> rightKeys =
        asColumns(right, keys.stream().map(key -> key.argument(1).shift(-leftWidth)).toList());
    return join(
        side(left, kind == Kind.RIGHT || kind == Kind.FULL),
        leftKeys,
        side(right, kind == Kind.LEFT || kind == Kind.FULL),
        rightKeys);
  }

  /**
   * Adds a side's computed keys to its subquery. In the ON, one that the source simplifies to a
   * constant would no longer belong to a side, and could leave the join with no key.
   */
  private List<Expr> asColumns(Select side, List<Expr> sideKeys) {
    if (kind == Kind.INNER || dialect.joinsTablesDirectly()) {
      return sideKeys;
    }
    List<Sql> columns = new ArrayList<>(side.columns());
    List<Expr> moved = new ArrayList<>();
    for (Expr key : sideKeys) {
      Sql value = expressions.write(key, columns);
      if (key instanceof Expr.Call && value.level() != Sql.Level.CONSTANT) {
        moved.add(new Expr.Ref(columns.size(), key.type()));
        columns.add(value);
      } else {
        moved.add(key);
      }
    }
    side.project(columns);
    return moved;
  }

  private Select join(Select left, List<Expr> leftKeys, Select right, List<Expr> rightKeys) {
    List<Sql> both =
        Plans.concat(left.columns().subList(0, leftWidth), right.columns().subList(0, rightWidth));
    List<String> on = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      List<Sql> sides =
          List.of(
              expressions.write(leftKeys.get(i), left.columns()),
              expressions.write(rightKeys.get(i), right.columns()));
      Call equality = Call.of(keys.get(i).function(), sides, keys.get(i).type());
      String special = dialect.joinKey(kind, equality);
      on.add(special != null ? special : expressions.apply(equality).text());
    }
    List<Sql> conditions = expressions.write(others, both);
    if (kind == Kind.INNER) {
      String from =
          keys.isEmpty()
              ? left.from() + " " + dialect.crossJoin() + " " + right.from()
              : from(left, dialect.join(kind, true, false), right, on);
      Select select = new Select(context, from, true, both);
      conditions.forEach(select::filter);
      return select;
    }
    boolean mixed = others.stream().anyMatch(other -> readsLeft(other) && readsRight(other));
    String keywords = dialect.join(kind, !keys.isEmpty(), mixed);
    conditions.forEach(condition -> on.add(dialect.joinCondition(condition)));
    List<Sql> columns = kind == Kind.SEMI || kind == Kind.ANTI ? both.subList(0, leftWidth) : both;
    if (keywords.endsWith("EXISTS")) {
      String exists =
          "(%s (SELECT 1 FROM %s WHERE %s))".formatted(keywords, right.from(), allOf(on));
      return new Select(context, left.from(), false, columns)
          .filter(new Sql.Opaque(exists, Type.BOOLEAN, false));
    }
    return new Select(context, from(left, keywords, right, on), true, columns);
  }

  private String from(Select left, String keywords, Select right, List<String> on) {
    return left.from() + " " + keywords + " " + right.from() + " ON " + allOf(on);
  }

  private String allOf(List<String> on) {
    return on.isEmpty() ? expressions.literal(true, Type.BOOLEAN).text() : String.join(" AND ", on);
  }

  private Select side(Select select, boolean optional) {
    if (optional) {
      return select.nestAsOptional();
    }
    return select.isPlain() && dialect.joinsTablesDirectly() ? select : select.unordered().nest();
  }

  /** A semi-join as {@code key IN (subquery)}, which can use the left side's index. */
  private @Nullable Select asMembership(Select left, Select right) {
    if (keys.size() != 1 || !others.isEmpty() || !keys.getFirst().isCall("=")) {
      return null;
    }
    Expr leftKey = keys.getFirst().argument(0);
    Sql member =
        expressions.write(
            keys.getFirst().argument(1).renumber(i -> i - leftWidth), right.columns());
    String operator = dialect.semiJoinOperator(expressions.write(leftKey, left.columns()), member);
    if (operator == null) {
      return null;
    }
    Select outer = left.ungrouped();
    String members = right.unordered().write(List.of(member), Sql::text).sql();
    String key = expressions.write(leftKey, outer.columns()).text();
    return outer.filter(
        new Sql.Opaque("(" + key + " " + operator + " (" + members + "))", Type.BOOLEAN, true));
  }

  private void classify(Expr condition) {
    if (condition instanceof Expr.Call call && (call.isCall("=") || call.isCall("not_distinct"))) {
      for (List<Expr> pair : List.of(call.arguments(), call.arguments().reversed())) {
        Expr first = pair.getFirst();
        Expr second = pair.getLast();
        if (readsLeft(first) && !readsRight(first) && readsRight(second) && !readsLeft(second)) {
          keys.add(new Expr.Call(call.function(), pair, call.type()));
          return;
        }
      }
    }
    others.add(condition);
  }

  private boolean readsLeft(Expr expression) {
    BitSet columns = expression.columns();
    return !columns.isEmpty() && columns.nextSetBit(0) < leftWidth;
  }

  private boolean readsRight(Expr expression) {
    return expression.columns().length() > leftWidth;
  }
}
