package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resolves calls against the function table. A call that does not fit fails with INVALID_SQL. */
public final class Functions {
  /** Where a function may stand. Some names, such as {@code first_value}, have two roles. */
  public enum Role {
    SCALAR,
    AGGREGATE,
    WINDOW
  }

  private Functions() {}

  /** Whether a lower-case name or alias has this role. */
  public static boolean exists(String name, Role role) {
    throw new UnsupportedOperationException();
  }

  /**
   * Types a call: picks the overload, casts the arguments to it, and gives the canonical name. An
   * argument of type NULL is cast to what its place needs, which is how parameters get their types.
   */
  public static Expr.Call resolve(String name, Role role, List<Expr> arguments) {
    throw new UnsupportedOperationException();
  }

  /** An explicit cast, if the one type converts to the other. */
  public static Expr cast(Expr value, Type target, boolean nullOnFailure) {
    throw new UnsupportedOperationException();
  }

  /** The type in which values of both types are compared or united, if there is one. */
  public static @Nullable Type commonType(Type first, Type second) {
    throw new UnsupportedOperationException();
  }
}
