package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlBasicVisitor.ArgHandler;
import org.apache.calcite.sql.util.SqlVisitor;
import org.jspecify.annotations.Nullable;

/** A scalar function of the function table, or a piece of syntax that is spelled out in those. */
final class ScalarOperator extends Operator {
  static final String GAP_FILL = "date_bin_gapfill";

  /** Hides an enclosing query's column from Calcite, which would ask that it be grouped by. */
  static final String OUTER_COLUMN = "outer column";

  /** The operators that Calcite's rules must recognise to move filters and to simplify joins. */
  static final Map<String, SqlOperator> STANDARD =
      Map.ofEntries(
          Map.entry("and", SqlStdOperatorTable.AND),
          Map.entry("or", SqlStdOperatorTable.OR),
          Map.entry("not", SqlStdOperatorTable.NOT),
          Map.entry("is_null", SqlStdOperatorTable.IS_NULL),
          Map.entry("is_not_null", SqlStdOperatorTable.IS_NOT_NULL),
          Map.entry("=", SqlStdOperatorTable.EQUALS),
          Map.entry("<>", SqlStdOperatorTable.NOT_EQUALS),
          Map.entry("<", SqlStdOperatorTable.LESS_THAN),
          Map.entry("<=", SqlStdOperatorTable.LESS_THAN_OR_EQUAL),
          Map.entry(">", SqlStdOperatorTable.GREATER_THAN),
          Map.entry(">=", SqlStdOperatorTable.GREATER_THAN_OR_EQUAL));

  /** The most nodes in a value that BETWEEN or a simple CASE repeats. */
  private static final int MAX_REPEATED = 2000;

  private final String function;
  private final @Nullable Type target;

  /** A cast has a {@code target}. */
  ScalarOperator(String function, @Nullable Type target) {
    super(
        target == null ? function : function + " as " + target,
        STANDARD.containsKey(function) ? STANDARD.get(function).getKind() : SqlKind.OTHER_FUNCTION);
    this.function = function;
    this.target = target;
  }

  /** The operator for one of Calcite's own, as its rules write them. */
  static ScalarOperator of(SqlKind kind) {
    String function =
        switch (kind) {
          case IS_TRUE -> "is_true";
          case IS_NOT_DISTINCT_FROM -> "not_distinct";
          default ->
              STANDARD.entrySet().stream()
                  .filter(entry -> entry.getValue().getKind() == kind)
                  .map(Map.Entry::getKey)
                  .findFirst()
                  .orElse(kind.lowerName);
        };
    return new ScalarOperator(function, null);
  }

  String function() {
    return function;
  }

  @Override
  public <R> void acceptCall(
      SqlVisitor<R> visitor, SqlCall call, boolean onlyExpressions, ArgHandler<R> handler) {
    if (!(onlyExpressions && function.equals(OUTER_COLUMN))) {
      super.acceptCall(visitor, call, onlyExpressions, handler);
    }
  }

  Expr resolve(List<Expr> arguments) {
    if (target != null) {
      return Functions.cast(arguments.getFirst(), target, function.equals("try_cast"));
    }
    return switch (function) {
      case "condition" -> condition(arguments.getFirst());
      case OUTER_COLUMN -> arguments.getFirst();
      case "mixed =" -> call("=", arguments.getFirst(), arguments.getLast());
      case "is_true" -> call("coalesce", condition(arguments.getFirst()), Expr.FALSE);
      case "between" -> {
        Expr value = repeatable(arguments.getFirst());
        yield call("and", call(">=", value, arguments.get(1)), call("<=", value, arguments.get(2)));
      }
      case "case_of" -> {
        Expr value = repeatable(arguments.getFirst());
        List<Expr> parts = new ArrayList<>(arguments.subList(1, arguments.size()));
        for (int i = 0; i + 1 < parts.size(); i += 2) {
          parts.set(i, call("=", value, parts.get(i)));
        }
        yield Functions.resolve("case", Functions.Role.SCALAR, parts);
      }
      case "nullif" -> nullIf(arguments);
      case "now", "current_timestamp" -> now(arguments);
      case "current_date", "today" -> now(arguments).castTo(Type.DATE);
      case "row" -> throw invalid("A row of values can only be compared");
      case GAP_FILL -> Functions.resolve("date_bin", Functions.Role.SCALAR, arguments);
      default -> Functions.resolve(function, Functions.Role.SCALAR, arguments);
    };
  }

  static Expr call(String function, Expr... arguments) {
    return Functions.resolve(function, Functions.Role.SCALAR, List.of(arguments));
  }

  static Expr condition(Expr value) {
    if (!value.type().equals(Type.BOOLEAN) && !value.type().equals(Type.NULL)) {
      throw invalid("A condition must be BOOLEAN, not " + value.type());
    }
    return value.castTo(Type.BOOLEAN);
  }

  /** The result has the first argument's type, whichever type the two are compared in. */
  private static Expr nullIf(List<Expr> arguments) {
    Expr call = Functions.resolve("nullif", Functions.Role.SCALAR, arguments);
    Expr value = arguments.getFirst();
    if (call.type().equals(value.type()) || !value.type().isNumber()) {
      return call;
    }
    Expr equal = call("=", repeatable(value), arguments.getLast());
    return call("case", equal, new Expr.Constant(null, value.type()), value);
  }

  private Expr now(List<Expr> arguments) {
    if (!arguments.isEmpty()) {
      throw invalid(function + " takes no arguments");
    }
    return Statement.NOW;
  }

  /** Nested repeats would double the expression at each level. */
  private static Expr repeatable(Expr value) {
    if (size(value) > MAX_REPEATED) {
      throw invalid("The value that BETWEEN, CASE or nullif compares is too large");
    }
    return value;
  }

  private static int size(Expr value) {
    return value instanceof Expr.Call call
        ? 1 + call.arguments().stream().mapToInt(ScalarOperator::size).sum()
        : 1;
  }

  private static QueryException invalid(String reason) {
    return new QueryException(QueryException.Code.INVALID_SQL, reason);
  }
}
