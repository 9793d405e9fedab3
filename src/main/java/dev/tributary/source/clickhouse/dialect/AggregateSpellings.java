package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Ordering;
import dev.tributary.source.sql.Spelling;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Aggregates that give NULL for no values, never wrap, and take NaN as the greatest float. */
final class AggregateSpellings {
  /** More rows than any table has. */
  private static final double MAX_ROWS = 1e15;

  private static final Pattern CONDITIONAL = Pattern.compile("\\(CASE |if\\(|multiIf\\(");

  private static final Map<String, String> STATISTICS =
      Map.of(
          "stddev_samp", "stddevSampStable",
          "stddev_pop", "stddevPopStable",
          "var_samp", "varSampStable",
          "var_pop", "varPopStable");

  private AggregateSpellings() {}

  /**
   * @param hopeful whether these are for a {@link Shortcut}, and so may fail on rare values
   */
  static Spellings create(Capabilities capabilities, boolean hopeful) {
    boolean narrow = hopeful && capabilities.checksDecimals();
    Spellings spellings =
        new Spellings()
            .add("count", AggregateSpellings::count)
            .add("sum", _ -> narrow, AggregateSpellings::narrowTotal)
            .add("sum", AggregateSpellings::sum)
            .add("avg", _ -> narrow, call -> avg(call, narrowTotal(call)))
            .add("avg", call -> avg(call, total(call)))
            .add("min", onScalar(call -> extreme("min", call)))
            .add("max", onScalar(call -> extreme("max", call)))
            .add("bool_and", call -> orNull("min", call, call.text(0)))
            .add("bool_or", call -> orNull("max", call, call.text(0)))
            .add("any_value", onScalar(AggregateSpellings::anyValue))
            .add("first_value", onScalar(call -> atEnd(call, false)))
            .add("last_value", onScalar(call -> atEnd(call, true)))
            .add("median", call -> percentile(call, 0.5, hopeful))
            .add(
                "percentile_cont",
                call ->
                    call.value(1) instanceof Double fraction
                        ? percentile(call, fraction, hopeful)
                        : null);
    STATISTICS.forEach((ours, theirs) -> spellings.add(ours, call -> statistic(theirs, call)));
    return spellings;
  }

  private static Spelling onScalar(Spelling spelling) {
    return call -> call.type(0).isNested() ? null : spelling.write(call);
  }

  private static @Nullable String count(Call call) {
    boolean nested = call.arity() == 1 && call.type(0).isNested();
    return call.arity() > 1 || (call.distinct() && (call.arity() == 0 || nested))
        ? null
        : valueCount(call);
  }

  /** How many values take part in an aggregate. */
  private static String valueCount(Call call) {
    if (call.distinct()) {
      // A profile can make count(DISTINCT x) approximate.
      return "toInt64(ifNull(" + aggregate("uniqExact", call, identity(call.argument(0))) + ", 0))";
    }
    boolean rows = call.arity() == 0 || !call.argument(0).nullable();
    String counted = rows ? "" : ComparisonSpellings.presence(call.argument(0));
    return "toInt64(" + aggregate("count", call, counted) + ")";
  }

  /** A form of the value whose bytes are equal exactly where the values are. */
  private static String identity(Sql value) {
    if (value instanceof Sql.Stored stored
        && StoredType.of(stored.column().nativeType()).isEncodedText()) {
      return stored.raw();
    }
    return value.type().isFloat() ? Numbers.canonical(value) : value.text();
  }

  private static @Nullable String sum(Call call) {
    Sql value = call.argument(0);
    Type type = call.type();
    String total = total(call);
    if (total == null || type.isFloat() || sumFits(value)) {
      return total;
    }
    if (!type.isInteger()) {
      return Numbers.checkedDecimal(total, type);
    }
    return Numbers.checkedInteger(
        total, "Int128", List.of(new Sql.Opaque(total, type, !call.seesAValue())));
  }

  private static @Nullable String avg(Call call, @Nullable String total) {
    return total == null ? null : "(toFloat64(" + total + ") / " + valueCount(call) + ")";
  }

  /** The sum in a type that it cannot overflow. */
  private static @Nullable String total(Call call) {
    Sql value = call.argument(0);
    Type type = value.type();
    if (call.distinct() && type.isFloat()) {
      return null;
    }
    String widened = value.text();
    if (type.isInteger()) {
      widened = (sumFits(value) ? "toInt128(" : "toInt256(") + widened + ")";
    } else if (!type.isFloat() && !sumFits(value)) {
      widened = NumberSpellings.wideTerm(value);
    }
    return orNull(call.distinct() ? "sumDistinct" : "sum", call, widened);
  }

  /** ClickHouse adds Decimal64s in 128 bits, which no number of rows fills. */
  private static @Nullable String narrowTotal(Call call) {
    Sql value = call.argument(0);
    boolean wide = value.type().kind() == Type.Kind.DECIMAL && !sumFits(value) && !call.distinct();
    String term = wide ? NarrowDecimals.of(value) : null;
    return term == null ? null : orNull("sum", call, term);
  }

  private static boolean sumFits(Sql value) {
    Type widest = Type.decimal(Type.MAX_PRECISION, value.type().scale());
    return Magnitudes.fits(Magnitudes.of(value) * MAX_ROWS, widest);
  }

  private static String extreme(String function, Call call) {
    String value = call.text(0);
    if (call.type().isTimestamp() && call.seesAValue()) {
      // Compiled, as they are from their fourth run, min and max take a time before 1970 for the
      // latest. The OrNull forms are never compiled.
      return "assumeNotNull(" + aggregate(function + "OrNull", call, value) + ")";
    }
    if (!Numbers.mayBeNaN(call.argument(0))) {
      return orNull(function, call, value);
    }
    String nan = "isNaN(" + value + ")";
    if (function.equals("max")) {
      return "if(" + aggregate("max", call, nan) + ", nan, " + orNull("max", call, value) + ")";
    }
    String least = orNull("min", call, "if(" + nan + ", inf, " + value + ")");
    return "if(" + aggregate("min", call, nan) + ", nan, " + least + ")";
  }

  private static @Nullable String anyValue(Call call) {
    return call.order().isEmpty() ? orNull("any", call, call.text(0)) : null;
  }

  /** The tuple keeps a NULL value, which argMin would skip. */
  private static @Nullable String atEnd(Call call, boolean last) {
    List<Ordering> order = call.order();
    if (order.isEmpty() || call.distinct() || call.filter() != null) {
      return null;
    }
    boolean descending = order.getFirst().descending();
    for (Ordering key : order) {
      Sql value = key.value();
      if (key.descending() != descending
          || value.nullable()
          || value.type().isNested()
          || value.type().isFloat()) {
        return null;
      }
    }
    List<String> keys = order.stream().map(key -> key.value().text()).toList();
    String value =
        "tupleElement(%s(tuple(%s), %s), 1)"
            .formatted(
                descending == last ? "argMin" : "argMax",
                call.text(0),
                keys.size() == 1 ? keys.getFirst() : "(" + String.join(", ", keys) + ")");
    return call.grouped() ? value : "if(count() = 0, NULL, " + value + ")";
  }

  /** ClickHouse gives NaN for too few values, even with OrNull. */
  private static @Nullable String statistic(String function, Call call) {
    int needed = function.contains("Samp") ? 2 : 1;
    String result = aggregate(function, call, call.text(0));
    return call.distinct()
        ? null
        : "if(" + valueCount(call) + " < " + needed + ", NULL, " + result + ")";
  }

  private static @Nullable String percentile(Call call, double fraction, boolean hopeful) {
    if (call.distinct()) {
      return null;
    }
    String level = Literals.real(fraction);
    if (level == null) {
      return null;
    }
    String quantile = aggregate("quantileExactInclusiveOrNull(" + level + ")", call, call.text(0));
    if (!Numbers.mayBeNaN(call.argument(0))) {
      return quantile;
    }
    // The quantile functions skip NaN, and make NaN of a finite value next to an infinite one.
    if (hopeful) {
      String odd = aggregate("max", call, "(NOT isFinite(" + call.text(0) + " * 2))");
      return "(" + quantile + " - " + Numbers.failIf(odd, Shortcut.FAILURE) + ")";
    }
    String sorted = "arraySort(" + aggregate("groupArray", call, call.text(0)) + ")";
    String place = "(" + level + " * (" + valueCount(call) + " - 1))";
    String below = sorted + "[toInt64(floor(" + place + ")) + 1]";
    String above = sorted + "[toInt64(ceil(" + place + ")) + 1]";
    String share = "(" + place + " - floor(" + place + "))";
    return ("multiIf(%4$s = 0, NULL, %1$s = %2$s, %1$s, isFinite(%2$s - %1$s),"
            + " %1$s + (%2$s - %1$s) * %3$s, %1$s * (1 - %3$s) + %2$s * %3$s)")
        .formatted(below, above, share, valueCount(call));
  }

  private static String orNull(String function, Call call, String argument) {
    return aggregate(call.seesAValue() ? function : function + "OrNull", call, argument);
  }

  /** {@code function} may end in its parameters. */
  private static String aggregate(String function, Call call, String argument) {
    Sql filter = call.filter();
    if (Numbers.canFail(argument) || CONDITIONAL.matcher(argument).lookingAt()) {
      // ClickHouse would turn f(if(c, x, NULL)) into fIf(x, c), where c no longer guards x, and
      // f(if(c, NULL, x)) into fIf(x, NOT c), which loses the rows where c is NULL.
      String value =
          filter == null ? argument : "if(" + filter.text() + ", " + argument + ", NULL)";
      return function + "(identity(" + value + "))";
    }
    if (filter == null) {
      return function + "(" + argument + ")";
    }
    String arguments = argument.isEmpty() ? filter.text() : argument + ", " + filter.text();
    return function.replaceFirst("\\w+", "$0If") + "(" + arguments + ")";
  }
}
