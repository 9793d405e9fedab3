package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.math.BigDecimal;

/** Gives a written number, in SQL or in a request, the narrowest type that holds it. */
public final class Numbers {
  private Numbers() {}

  /** An integer or a DECIMAL, or a DOUBLE where that would take more than 38 digits. */
  public static Expr.Constant exact(BigDecimal number) {
    long digits =
        Math.max(number.precision() - (long) number.scale(), 1) + Math.max(number.scale(), 0);
    if (digits > Type.MAX_PRECISION) {
      return new Expr.Constant(number.doubleValue(), Type.DOUBLE);
    }
    if (number.scale() > 0) {
      return new Expr.Constant(number, Type.decimal((int) digits, number.scale()));
    }
    return number.toBigInteger().bitLength() < Long.SIZE
        ? Expr.of(number.longValue())
        : new Expr.Constant(number.setScale(0), Type.HUGEINT);
  }
}
