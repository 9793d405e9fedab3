package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which types convert to which. */
public final class Coercion {
  private static final int BIGINT_DIGITS = 19;
  private static final int TEXT_SCALE = 18;

  private Coercion() {}

  static Type orText(Type type) {
    return type.equals(Type.NULL) ? Type.VARCHAR : type;
  }

  /** Text comes last, so that it is read as the type on which the others agree. */
  static @Nullable Type commonOf(List<Expr> values) {
    Type common = Type.NULL;
    boolean text = false;
    for (Expr value : values) {
      if (value.type().equals(Type.VARCHAR)) {
        text = true;
      } else if ((common = common(common, value.type())) == null) {
        return null;
      }
    }
    return text ? common(common, Type.VARCHAR) : common;
  }

  static @Nullable Type common(Type first, Type second) {
    if (first.equals(second) || second.equals(Type.NULL)) {
      return first;
    }
    if (first.equals(Type.NULL)) {
      return second;
    }
    if (first.isNested() || second.isNested()) {
      return commonNested(first, second);
    }
    if (first.equals(Type.VARCHAR) || second.equals(Type.VARCHAR)) {
      return forText(first.equals(Type.VARCHAR) ? second : first);
    }
    if (first.isNumber() && second.isNumber()) {
      return commonNumber(first, second);
    }
    if (isInstant(first) && isInstant(second)) {
      boolean zoned = first.equals(Type.TIMESTAMPTZ) || second.equals(Type.TIMESTAMPTZ);
      return zoned ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
    }
    return null;
  }

  /** In the decimal's own type, '1.54' would round to equal 1.5, and '12' would overflow. */
  private static Type forText(Type other) {
    if (other.kind() != Type.Kind.DECIMAL) {
      return other;
    }
    int room = Type.MAX_PRECISION - wholeDigits(other);
    return Type.decimal(Type.MAX_PRECISION, Math.max(other.scale(), Math.min(TEXT_SCALE, room)));
  }

  private static Type commonNumber(Type first, Type second) {
    if (first.isFloat() || second.isFloat()) {
      Type other = first.equals(Type.REAL) ? second : first;
      boolean real = first.equals(Type.REAL) || second.equals(Type.REAL);
      return real && other.kind() == Type.Kind.DECIMAL ? Type.REAL : Type.DOUBLE;
    }
    if (first.isInteger() && second.isInteger()) {
      return Type.HUGEINT;
    }
    int scale = Math.max(first.scale(), second.scale());
    return decimal(Math.max(wholeDigits(first), wholeDigits(second)) + scale, scale);
  }

  private static @Nullable Type commonNested(Type first, Type second) {
    if (first.kind() != second.kind() || first.children().size() != second.children().size()) {
      return null;
    }
    List<Field> children = new ArrayList<>();
    for (Field field : first.children()) {
      Field other = second.children().get(children.size());
      Type child = common(field.type(), other.type());
      if (child == null || !field.name().equals(other.name())) {
        return null;
      }
      children.add(new Field(field.name(), child));
    }
    return new Type(first.kind(), 0, 0, List.copyOf(children));
  }

  static Type decimal(int precision, int scale) {
    return Type.decimal(Math.min(precision, Type.MAX_PRECISION), scale);
  }

  /** The DECIMAL that holds an exact number. */
  static Type asDecimal(Type exact) {
    return Type.decimal(wholeDigits(exact) + exact.scale(), exact.scale());
  }

  /** The most digits before the point in an integer or a decimal. */
  public static int wholeDigits(Type exact) {
    return switch (exact.kind()) {
      case BIGINT -> BIGINT_DIGITS;
      case HUGEINT -> Type.MAX_PRECISION;
      default -> exact.precision() - exact.scale();
    };
  }

  private static boolean isInstant(Type type) {
    return type.isTimestamp() || type.equals(Type.DATE);
  }

  static boolean canCast(Type from, Type to) {
    if (from.equals(to) || from.equals(Type.NULL) || to.equals(Type.VARCHAR)) {
      return true;
    }
    if (from.isNested() || to.isNested()) {
      return from.kind() == to.kind()
          && from.children().size() == to.children().size()
          && IntStream.range(0, to.children().size())
              .allMatch(i -> canCast(from.child(i), to.child(i)));
    }
    if (from.equals(Type.VARCHAR)) {
      return !to.equals(Type.NULL);
    }
    return switch (to.kind()) {
      case BOOLEAN -> from.isNumber();
      case BIGINT -> !from.equals(Type.BINARY);
      case HUGEINT, DECIMAL, REAL -> from.isNumber() || from.equals(Type.BOOLEAN);
      case DOUBLE -> from.isNumber() || from.equals(Type.BOOLEAN) || from.isTimestamp();
      case DATE -> from.isTimestamp() || from.isInteger();
      case TIMESTAMP, TIMESTAMPTZ -> isInstant(from) || from.isNumber();
      default -> false;
    };
  }
}
