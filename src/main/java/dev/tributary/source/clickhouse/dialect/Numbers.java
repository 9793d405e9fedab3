package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Sql;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Conversions that fail where ClickHouse would wrap. There, a BIGINT is any integer type that fits
 * Int64, a HUGEINT is a UInt64 or an Int128, and a DECIMAL has exactly its scale.
 */
final class Numbers {
  private static final Set<String> NULL_FROM_ANY_NULL = Set.of("+", "-", "*", "/", "%", "cast");
  private static final Pattern FAILING = Pattern.compile("intDiv|modulo|accurateCast|throwIf");
  private static final int DECIMAL64_DIGITS = 18;

  private Numbers() {}

  /** Whether a spelling holds a function that fails on some values. */
  static boolean canFail(String sql) {
    return FAILING.matcher(sql).find();
  }

  /**
   * Narrows a result that is NULL exactly where one of its operands is. accurateCast also checks
   * what lies beneath a NULL, so that is cleared first.
   */
  static String checkedInteger(String wide, String target, List<Sql> operands) {
    String anyNull = anyNull(operands);
    return anyNull.isEmpty()
        ? "accurateCast(" + wide + ", '" + target + "')"
        : "if(" + anyNull + ", NULL, accurateCast(ifNull(" + wide + ", 0), '" + target + "'))";
  }

  /** Narrows a Decimal256 of the type's scale. ClickHouse checks the bits, but not the digits. */
  static String checkedDecimal(String wide, Type type) {
    String limit = "toDecimal256('1" + "0".repeat(type.precision() - type.scale()) + "', 0)";
    String check =
        failIf("abs(" + wide + ") >= " + limit, "A value is out of the range of " + type);
    return "toDecimal128(" + wide + " + " + check + ", " + type.scale() + ")";
  }

  /** Gives 0, or fails the query. */
  static String failIf(String condition, String message) {
    return "throwIf(ifNull(" + condition + ", 0), " + Literals.string(message) + ")";
  }

  /**
   * A condition that some operand is NULL; empty if none can be. It names the operands' own
   * operands, so that the text of nested arithmetic does not double at each level.
   */
  static String anyNull(List<Sql> operands) {
    Set<String> tests = new LinkedHashSet<>();
    operands.forEach(operand -> addNullTests(operand, tests));
    return String.join(" OR ", tests);
  }

  private static void addNullTests(Sql value, Set<String> tests) {
    if (value instanceof Sql.Applied applied
        && NULL_FROM_ANY_NULL.contains(applied.call().function())) {
      applied.call().arguments().forEach(argument -> addNullTests(argument, tests));
    } else if (value.nullable()) {
      tests.add("isNull(" + value.text() + ")");
    }
  }

  /** The bits of the narrowest decimal that holds this magnitude at this scale. */
  static int decimalBits(double magnitude, int scale) {
    if (scale < DECIMAL64_DIGITS
        && Magnitudes.fits(magnitude, Type.decimal(DECIMAL64_DIGITS, scale))) {
      return 64;
    }
    return Magnitudes.fits(magnitude, Type.decimal(Type.MAX_PRECISION, scale)) ? 128 : 256;
  }

  static String decimal(String value, int bits, int scale) {
    return "toDecimal" + bits + "(" + value + ", " + scale + ")";
  }

  /** False only if the value is never NaN. */
  static boolean mayBeNaN(Sql value) {
    if (value instanceof Sql.Applied applied && applied.call().function().equals("cast")) {
      return value.type().isFloat() && mayBeNaN(applied.call().argument(0));
    }
    return value instanceof Sql.Literal
        ? value.value() instanceof Double number && number.isNaN()
        : value.type().isFloat();
  }

  /** A float whose bits are equal where its values are: GROUP BY, IN and joins compare bits. */
  static String canonical(Sql value) {
    return mayBeNaN(value)
        ? "if(isNaN(%1$s), nan, %1$s + 0.0)".formatted(value.text())
        : "(" + value.text() + " + 0.0)";
  }
}
