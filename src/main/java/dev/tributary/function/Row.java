package dev.tributary.function;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The arguments of one call for one row, as a function's body reads them. */
final class Row {
  private final Expr.Call call;
  private IntFunction<@Nullable Object> values = index -> null;
  private @Nullable Object rememberedKey;
  private @Nullable Object remembered;

  Row(Expr.Call call) {
    this.call = call;
  }

  void moveTo(IntFunction<@Nullable Object> next) {
    values = next;
  }

  int count() {
    return call.arguments().size();
  }

  Type type(int index) {
    return call.argument(index).type();
  }

  Type resultType() {
    return call.type();
  }

  @Nullable Object nullable(int index) {
    return values.apply(index);
  }

  Object value(int index) {
    return requireNonNull(nullable(index));
  }

  /** Any value of the LONG layout. */
  long integer(int index) {
    return (Long) value(index);
  }

  long integer(int index, long absent) {
    return index < count() ? integer(index) : absent;
  }

  double real(int index) {
    return (Double) value(index);
  }

  BigDecimal decimal(int index) {
    return (BigDecimal) value(index);
  }

  String text(int index) {
    return (String) value(index);
  }

  String text(int index, String absent) {
    return index < count() ? text(index) : absent;
  }

  List<?> list(int index) {
    return (List<?>) value(index);
  }

  /** Compiles a pattern or the like once for as long as consecutive rows repeat it. */
  @SuppressWarnings("unchecked")
  <K, V> V compiled(K key, Function<K, V> compiler) {
    if (!key.equals(rememberedKey)) {
      remembered = compiler.apply(key);
      rememberedKey = key;
    }
    return (V) requireNonNull(remembered);
  }
}
