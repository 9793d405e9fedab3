package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions.Role;
import java.util.List;

/** The names and types of aggregate and window functions, which the operators compute. */
final class Aggregates {
  private static final String ONE = "double -> double";
  private static final String TWO = "double, double -> double";

  private Aggregates() {}

  static List<Definition> aggregates() {
    return List.of(
        aggregate("count", "any? -> bigint", "Counts rows, or values that are not NULL."),
        aggregate(
                "sum", "number -> number", "The sum: HUGEINT for integers, 38 digits for decimals.")
            .refined(call -> Calls.typed(call, sumType(call.type()))),
        aggregate("avg mean", "number -> double", "The mean."),
        aggregate("min", "any -> any", "The least value."),
        aggregate("max", "any -> any", "The greatest value."),
        aggregate("any_value", "any -> any", "Any one value of the group."),
        aggregate("bool_and every", "boolean -> boolean", "Whether all values are true."),
        aggregate("bool_or", "boolean -> boolean", "Whether some value is true."),
        aggregate("stddev_samp stddev", ONE, "The sample standard deviation."),
        aggregate("stddev_pop", ONE, "The population standard deviation."),
        aggregate("var_samp var variance var_sample", ONE, "The sample variance."),
        aggregate("var_pop var_population", ONE, "The population variance."),
        aggregate("covar_samp covar", TWO, "The sample covariance."),
        aggregate("covar_pop", TWO, "The population covariance."),
        aggregate("corr", TWO, "Pearson's correlation coefficient."),
        aggregate("median approx_median", ONE, "The exact median."),
        aggregate(
                "percentile_cont quantile_cont approx_percentile_cont",
                TWO,
                "The exact percentile at a fraction from 0 to 1, interpolated.")
            .refined(Aggregates::checkFraction),
        aggregate(
                "percentile_disc quantile_disc",
                "any, double -> any",
                "The first value at or past a fraction from 0 to 1.")
            .refined(Aggregates::checkFraction),
        aggregate("string_agg", "printable, text -> text", "The values joined by a separator."),
        aggregate("array_agg", "any -> list", "The values as a list.")
            .refined(call -> Calls.typed(call, Type.list(call.argument(0).type()))),
        aggregate("first_value", "any -> any", "The first value in the call's ORDER BY."),
        aggregate("last_value", "any -> any", "The last value in the call's ORDER BY."),
        selector("selector_first", "The `value` and `time` of the earliest row."),
        selector("selector_last", "The `value` and `time` of the latest row."),
        selector("selector_min", "The `value` and `time` of the row with the least value."),
        selector("selector_max", "The `value` and `time` of the row with the greatest value."));
  }

  static List<Definition> windowFunctions() {
    return List.of(
        window("row_number", "-> bigint", "The row's position in its partition, from 1."),
        window("rank", "-> bigint", "The rank, with gaps after ties."),
        window("dense_rank", "-> bigint", "The rank, without gaps."),
        window("percent_rank", "-> double", "(rank - 1) / (rows - 1)."),
        window("cume_dist", "-> double", "The share of rows up to this one and its peers."),
        window("ntile", "bigint -> bigint", "The row's bucket, of so many nearly equal ones."),
        window(
            "lag",
            "T, bigint?, T? -> T",
            "The value so many rows earlier (1), or the default (NULL)."),
        window(
            "lead",
            "T, bigint?, T? -> T",
            "The value so many rows later (1), or the default (NULL)."),
        window("first_value", "any -> any", "The value of the frame's first row."),
        window("last_value", "any -> any", "The value of the frame's last row."),
        window("nth_value", "any, bigint -> any", "The value of the frame's nth row, from 1."));
  }

  private static Definition aggregate(String names, String signatures, String summary) {
    return Definition.overRows(Role.AGGREGATE, names, signatures, summary);
  }

  private static Definition window(String names, String signatures, String summary) {
    return Definition.overRows(Role.WINDOW, names, signatures, summary);
  }

  private static Definition selector(String name, String summary) {
    return aggregate(name, "any, timestamp -> struct", summary)
        .refined(
            call ->
                Calls.typed(
                    call,
                    Type.struct(
                        List.of(
                            new Field("value", call.argument(0).type()),
                            new Field("time", call.argument(1).type())))));
  }

  private static Type sumType(Type argument) {
    if (argument.isFloat()) {
      return Type.DOUBLE;
    }
    return argument.isInteger() ? Type.HUGEINT : Type.decimal(Type.MAX_PRECISION, argument.scale());
  }

  private static Expr.Call checkFraction(Expr.Call call) {
    if (!call.argument(1).columns().isEmpty()
        || (Calls.constant(call, 1) instanceof Double fraction
            && !(fraction >= 0 && fraction <= 1))) {
      throw Errors.invalidSql("the fraction must be a constant from 0 to 1");
    }
    return call;
  }
}
