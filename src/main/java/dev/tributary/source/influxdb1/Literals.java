package dev.tributary.source.influxdb1;

import dev.tributary.algebra.Expr;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The one way in which names and values get into InfluxQL. */
final class Literals {
  private Literals() {}

  static String name(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }

  /**
   * A tag's value, or null if the server might compare it otherwise than SQL does. It takes the
   * empty one for NULL, alters control characters, and escapes backslashes twice in its index.
   */
  static @Nullable String tag(Expr value) {
    return value instanceof Expr.Constant(String text, _)
            && !text.isEmpty()
            && text.chars().noneMatch(c -> c < ' ' || c == '\\' || c == 0xFFFD)
        ? "'" + text.replace("'", "\\'") + "'"
        : null;
  }

  /** A field's value, or null if it has no literal. */
  static @Nullable String field(Expr value) {
    if (!(value instanceof Expr.Constant constant)) {
      return null;
    }
    return switch (constant.value()) {
      case Boolean truth -> truth.toString();
      case Long whole -> whole.toString();
      // There are no exponents, and without a point it would be an integer.
      case Double number when Double.isFinite(number) -> {
        BigDecimal digits = BigDecimal.valueOf(number);
        yield digits.setScale(Math.max(1, digits.scale())).toPlainString();
      }
      case null, default -> null;
    };
  }
}
