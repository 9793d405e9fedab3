package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Decimal arithmetic in 64 bits, the widest in which ClickHouse reports an overflow. The types
 * allow values that need 256 bits, but real amounts seldom do.
 */
final class NarrowDecimals {
  /** Leaves ten digits before the point. With fewer, the attempt would too often be wasted. */
  private static final int MAX_SCALE = 8;

  private NarrowDecimals() {}

  /**
   * The value as a Decimal64 of its scale, which is right or fails; null if it has no such form.
   */
  static @Nullable String of(Sql value) {
    Type type = value.type();
    if (type.scale() > MAX_SCALE) {
      return null;
    }
    if (isStoredIn64Bits(value)) {
      return value.text();
    }
    String narrow =
        value instanceof Sql.Applied applied && type.kind() == Type.Kind.DECIMAL
            ? of(applied.call())
            : null;
    if (narrow != null || Numbers.decimalBits(Magnitudes.of(value), type.scale()) > 64) {
      return narrow;
    }
    return value.value() instanceof BigDecimal constant
        ? Numbers.decimal(Literals.string(constant.toPlainString()), 64, type.scale())
        : interpreted(Numbers.decimal(value.text(), 64, type.scale()));
  }

  private static @Nullable String of(Call call) {
    return switch (call.function()) {
      case "+", "-", "*" -> arithmetic(call);
      case "round" -> rounded(call);
      case "cast" -> widening(call.argument(0), call.type());
      default -> null;
    };
  }

  private static @Nullable String arithmetic(Call call) {
    String left = of(call.argument(0));
    String right = of(call.argument(1));
    return left == null || right == null
        ? null
        : interpreted(left + " " + call.function() + " " + right);
  }

  /** Rounding checks nothing, so doubling first shows that there is room for it. */
  private static @Nullable String rounded(Call call) {
    Object digits = call.arity() > 1 ? call.value(1) : (Object) 0L;
    int scale = call.type().scale();
    String value = call.type(0).kind() == Type.Kind.DECIMAL ? of(call.argument(0)) : null;
    if (value == null || !Long.valueOf(scale).equals(digits) || scale >= call.type(0).scale()) {
      return null;
    }
    String checked = interpreted(interpreted(value + " + " + value) + " - " + value);
    return interpreted(Numbers.decimal("round(" + checked + ", " + scale + ")", 64, scale));
  }

  private static @Nullable String widening(Sql value, Type to) {
    Type from = value.type();
    if (from.scale() > to.scale() || !Magnitudes.fits(Magnitudes.of(value), to)) {
      return null;
    }
    String narrow = from.equals(Type.BIGINT) ? value.text() : of(value);
    if (narrow == null || (from.kind() == Type.Kind.DECIMAL && from.scale() == to.scale())) {
      return narrow;
    }
    return interpreted(Numbers.decimal(interpreted(narrow), 64, to.scale()));
  }

  private static boolean isStoredIn64Bits(Sql value) {
    StoredType stored = StoredType.of(value);
    return stored != null
        && stored.name().family().equals("Decimal")
        && stored.name().number(0) > 9
        && stored.name().number(0) <= 18;
  }

  /** Compiled code reports no overflow, and only a chain of functions is compiled. */
  private static String interpreted(String value) {
    return "identity(" + value + ")";
  }
}
