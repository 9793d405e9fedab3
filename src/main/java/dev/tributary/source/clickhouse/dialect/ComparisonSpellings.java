package dev.tributary.source.clickhouse.dialect;

import static dev.tributary.source.clickhouse.dialect.IndexedComparisons.infix;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Comparisons, in which NaN equals itself and is greatest, and IN follows three-valued logic. */
final class ComparisonSpellings {
  private ComparisonSpellings() {}

  /** Takes whether the user's profile leaves NULL IN (…) as NULL. */
  static void addTo(Spellings spellings, boolean standardIn) {
    for (String operator : List.of("=", "<>", "<", "<=", ">", ">=")) {
      spellings.add(
          operator,
          ComparisonSpellings::onScalars,
          call -> compare(operator, call.argument(0), call.argument(1)));
    }
    for (String function : List.of("greatest", "least")) {
      spellings.add(function, ComparisonSpellings::hasPlainOrder, function + "({*})");
      spellings.add(
          function, call -> onScalars(call) && call.arity() == 2, ComparisonSpellings::either);
    }
    spellings
        .add("coalesce", call -> onScalars(call) && canFailLater(call), ComparisonSpellings::lazily)
        .add("is_null", call -> nullTest(call, "IS NULL"))
        .add("is_not_null", call -> nullTest(call, "IS NOT NULL"))
        .add("not_distinct", ComparisonSpellings::onScalars, ComparisonSpellings::notDistinct)
        .add(
            "nullif",
            ComparisonSpellings::onScalars,
            call -> "if(" + equal(call) + ", NULL, " + call.text(0) + ")")
        .add(
            "in",
            call -> onScalars(call) && (standardIn || !call.argument(0).nullable()),
            ComparisonSpellings::in);
  }

  /** The value in its cheapest form that is NULL in the same rows. */
  static String presence(Sql value) {
    return value instanceof Sql.Stored stored ? stored.raw() : Texts.bytes(value);
  }

  private static boolean onScalars(Call call) {
    return !call.type(0).isNested();
  }

  /**
   * Whether greatest skips NULLs depends on the version, and compiled it takes Int128 as unsigned.
   */
  private static boolean hasPlainOrder(Call call) {
    return onScalars(call)
        && call.arity() > 1
        && !call.hasNullableArgument()
        && !call.type().isFloat()
        && !call.type().equals(Type.HUGEINT);
  }

  /** The greater or the lesser of two, and the first if they tie. */
  private static String either(Call call) {
    String better = call.function().equals("greatest") ? ">" : "<";
    String second = compare(better, call.argument(1), call.argument(0));
    return "if(%s, %s, %s)"
        .formatted(
            call.hasNullableArgument()
                ? "ifNull(" + second + ", isNull(" + call.text(0) + "))"
                : second,
            call.text(1),
            call.text(0));
  }

  private static boolean canFailLater(Call call) {
    return call.arguments().stream().skip(1).anyMatch(later -> Numbers.canFail(later.text()));
  }

  /** ClickHouse's coalesce computes every argument. */
  private static String lazily(Call call) {
    StringBuilder text = new StringBuilder("multiIf(");
    for (int i = 0; i + 1 < call.arity(); i++) {
      text.append("isNotNull(%1$s), %1$s, ".formatted(call.text(i)));
    }
    return text.append(call.text(call.arity() - 1)).append(")").toString();
  }

  private static String nullTest(Call call, String test) {
    return "(" + presence(call.argument(0)) + " " + test + ")";
  }

  private static String equal(Call call) {
    return compare("=", call.argument(0), call.argument(1));
  }

  private static String notDistinct(Call call) {
    return call.hasNullableArgument()
        ? "ifNull(%s, isNull(%s) AND isNull(%s))".formatted(equal(call), call.text(0), call.text(1))
        : equal(call);
  }

  private static String compare(String operator, Sql left, Sql right) {
    String indexed = IndexedComparisons.compare(operator, left, right);
    if (indexed != null) {
      return indexed;
    }
    if (!left.type().isFloat()) {
      return infix(left.text(), operator, right.text());
    }
    return switch (operator) {
      case "=" -> floatsEqual(left, right);
      case "<>" -> "(NOT " + floatsEqual(left, right) + ")";
      case ">", ">=" -> floatAbove(operator, left, right);
      default -> floatAbove(operator.replace('<', '>'), right, left);
    };
  }

  private static String floatsEqual(Sql left, Sql right) {
    String plain = infix(left.text(), "=", right.text());
    return Numbers.mayBeNaN(left) && Numbers.mayBeNaN(right)
        ? "(%s OR (isNaN(%s) AND isNaN(%s)))".formatted(plain, left.text(), right.text())
        : notForNaN(plain, left, right);
  }

  /**
   * Spells out that a comparison with a constant is false for NaN. An index of least and greatest
   * values takes NOT (x < 1) for x >= 1, and would skip the rows with NaN.
   */
  private static String notForNaN(String comparison, Sql value, Sql other) {
    return Numbers.mayBeNaN(value) && other.value() != null
        ? withoutNaN(comparison, value)
        : comparison;
  }

  private static String withoutNaN(String condition, Sql value) {
    return infix(condition, "AND", "(NOT isNaN(" + value.text() + "))");
  }

  private static String floatAbove(String operator, Sql high, Sql low) {
    String plain = infix(high.text(), operator, low.text());
    if (!Numbers.mayBeNaN(high)) {
      return notForNaN(plain, low, high);
    }
    String nan = "isNaN(" + high.text() + ")";
    if (operator.equals(">") && Numbers.mayBeNaN(low)) {
      nan = withoutNaN(nan, low);
    } else if (low.nullable()) {
      nan = infix(nan, "AND", "isNotNull(" + low.text() + ")");
    }
    return infix(plain, "OR", nan);
  }

  /** ClickHouse ignores NULL members, and cuts members to the type on the left. */
  private static @Nullable String in(Call call) {
    Sql value = call.argument(0);
    boolean computedTime = IndexedComparisons.isTime(value) && !(value instanceof Sql.Stored);
    List<String> listed = new ArrayList<>();
    List<String> alternatives = new ArrayList<>();
    for (Sql member : call.arguments().subList(1, call.arity())) {
      String literal =
          computedTime && member.value() instanceof Long ticks
              ? ticks.toString()
              : IndexedComparisons.equalTo(value, member);
      if (literal != null) {
        listed.add(literal);
      } else if (member instanceof Sql.Literal && member.nullable()) {
        alternatives.add("CAST(NULL AS Nullable(UInt8))");
      } else {
        alternatives.add(compare("=", value, member));
      }
    }
    if (!listed.isEmpty()) {
      String operand = computedTime ? ticks(value) : IndexedComparisons.operand(value);
      String list = infix(operand, "IN", "(" + String.join(", ", listed) + ")");
      alternatives.addFirst(Numbers.mayBeNaN(value) ? withoutNaN(list, value) : list);
    }
    return switch (alternatives.size()) {
      case 0 -> null;
      case 1 -> alternatives.getFirst();
      default -> "(" + String.join(" OR ", alternatives) + ")";
    };
  }

  private static String ticks(Sql time) {
    return time.type().equals(Type.DATE) ? "toInt64(" + time.text() + ")" : Instants.ticks(time, 1);
  }
}
