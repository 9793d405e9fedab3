package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.DataFusionValues.comparable;
import static dev.tributary.source.influxdb.DataFusionValues.isPlain;
import static dev.tributary.source.influxdb.DataFusionValues.mayBeNaN;

import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Logic, comparisons and patterns. */
final class DataFusionPredicates {
  /** The server walks a chain of ANDs or ORs by recursion. */
  private static final int MAX_CHAIN = 64;

  private DataFusionPredicates() {}

  static Spellings addTo(Spellings spellings) {
    for (String operator : List.of("=", "<>", "<", "<=", ">", ">=")) {
      spellings.add(operator, DataFusionValues::isPlain, call -> compare(call, operator));
    }
    return spellings
        .add(
            "not_distinct",
            DataFusionValues::isPlain,
            call -> compare(call, "IS NOT DISTINCT FROM"))
        .add("in", DataFusionValues::isPlain, DataFusionPredicates::in)
        .add("and", DataFusionPredicates::isSafeChain, call -> "(" + call.joined(" AND ") + ")")
        .add("or", DataFusionPredicates::isSafeChain, call -> "(" + call.joined(" OR ") + ")")
        .add("not", "(NOT {0})")
        .add("is_null", call -> isPlain(call), call -> "(" + stored(call.argument(0)) + " IS NULL)")
        .add(
            "is_not_null",
            call -> isPlain(call),
            call -> "(" + stored(call.argument(0)) + " IS NOT NULL)")
        .add("like", call -> like(call, "LIKE"))
        .add("ilike", DataFusionPredicates::foldsAlike, call -> like(call, "ILIKE"));
  }

  private static String compare(Call call, String operator) {
    return "(" + subject(call) + " " + operator + " " + comparable(call.argument(1)) + ")";
  }

  /**
   * The first argument, as it is stored if that gives the same answers, so that the server prunes.
   */
  private static String subject(Call call) {
    Sql subject = call.argument(0);
    for (Sql other : call.arguments().subList(1, call.arity())) {
      if (other.value() == null
          || (other.value() instanceof Double real && (real == 0 || mayBeNaN(subject)))) {
        return comparable(subject);
      }
    }
    return stored(subject);
  }

  private static String stored(Sql value) {
    return value instanceof Sql.Stored column
            && (Origin.TAG.holds(value) || column.column().arrowType().equals("Utf8"))
        ? column.raw()
        : value.text();
  }

  private static @Nullable String in(Call call) {
    StringJoiner members = new StringJoiner(", ", " IN (", "))");
    boolean hasNull = false;
    for (Sql member : call.arguments().subList(1, call.arity())) {
      if (!(member instanceof Sql.Literal)) {
        return null;
      }
      hasNull |= member.value() == null;
      if (member.value() != null) {
        members.add(comparable(member));
      }
    }
    if (call.arguments().stream().skip(1).allMatch(member -> member.value() == null)) {
      return null;
    }
    String test = "(" + subject(call) + members;
    return hasNull ? "(" + test + " OR " + DataFusionValues.cast("NULL", call.type()) + ")" : test;
  }

  /**
   * The optimiser intersects and subtracts two lists for one column, and an empty result becomes
   * TRUE or FALSE even where the column is NULL. Only their union is safe.
   */
  private static boolean isSafeChain(Call chain) {
    return chain.arity() <= MAX_CHAIN
        && unitesOnly(chain.arguments(), chain.function().equals("or"), new HashMap<>());
  }

  /** Records for each column whether all its tests so far are of the kind that is united. */
  private static boolean unitesOnly(List<Sql> tests, boolean united, Map<String, Boolean> seen) {
    for (Sql test : tests) {
      if (test instanceof Sql.Applied applied && !unitesOnly(applied.call(), united, seen)) {
        return false;
      }
    }
    return true;
  }

  private static boolean unitesOnly(Call test, boolean united, Map<String, Boolean> seen) {
    return switch (test.function()) {
      case "not" -> unitesOnly(test.arguments(), !united, seen);
      case "and", "or" -> !isOnOneValue(test) || unitesOnly(test.arguments(), united, seen);
      case "in", "=", "<>" -> {
        boolean safe = united != test.function().equals("<>");
        Boolean before = test.argument(0).nullable() ? seen.put(test.text(0), safe) : null;
        yield before == null || (before && safe);
      }
      default -> true;
    };
  }

  /** Whether a chain might be folded into one list. */
  private static boolean isOnOneValue(Call chain) {
    return chain.arguments().stream().map(DataFusionPredicates::tested).distinct().count() == 1;
  }

  private static String tested(Sql test) {
    return test instanceof Sql.Applied applied && applied.call().arity() > 0
        ? tested(applied.call().argument(0))
        : test.text();
  }

  /** Releases differ on backslashes, in matching and in pruning by a prefix. */
  private static @Nullable String like(Call call, String operator) {
    return call.value(1) instanceof String pattern && !pattern.contains("\\")
        ? "(" + stored(call.argument(0)) + " " + operator + " " + call.text(1) + ")"
        : null;
  }

  /** DataFusion 44 turns an ILIKE with no wildcard into an equality. */
  private static boolean foldsAlike(Call call) {
    return call.value(1) instanceof String pattern
        && (pattern.contains("%") || pattern.contains("_"))
        && pattern.chars().allMatch(c -> c < 0x80);
  }
}
