package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves calls against the function table. A call that does not fit fails with INVALID_SQL. */
public final class Functions {
  /** Where a function may stand. Some names, such as {@code first_value}, have two roles. */
  public enum Role {
    SCALAR,
    AGGREGATE,
    WINDOW
  }

  /** The definitions under one heading of the reference. */
  public record Topic(String title, List<Definition> definitions) {}

  private record Key(String name, Role role) {}

  private static final List<Topic> TOPICS =
      List.of(
          new Topic("Logic, comparisons and conditionals", Operators.definitions()),
          new Topic("Arithmetic", Arithmetic.definitions()),
          new Topic("Mathematics", MathFunctions.definitions()),
          new Topic("Text", StringFunctions.definitions()),
          new Topic("Bytes and code points", EncodingFunctions.definitions()),
          new Topic("Regular expressions", RegexFunctions.definitions()),
          new Topic("Dates and times", DateFunctions.definitions()),
          new Topic("Time zones", Zones.definitions()),
          new Topic("Lists, maps and structs", NestedFunctions.definitions()),
          new Topic("Aggregates, which may also stand in a window", Aggregates.aggregates()),
          new Topic("Window functions", Aggregates.windowFunctions()));

  private static final Map<Key, Definition> BY_NAME =
      TOPICS.stream()
          .flatMap(topic -> topic.definitions().stream())
          .flatMap(
              definition ->
                  Stream.concat(Stream.of(definition.name()), definition.aliases().stream())
                      .map(name -> Map.entry(new Key(name, definition.role()), definition)))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private Functions() {}

  /** The whole table. */
  public static List<Topic> topics() {
    return TOPICS;
  }

  /** Any aggregate may stand in a window, so that role falls back on the aggregates. */
  static Definition definition(String name, Role role) {
    Definition definition = BY_NAME.get(new Key(name, role));
    if (definition == null && role == Role.WINDOW) {
      definition = BY_NAME.get(new Key(name, Role.AGGREGATE));
    }
    if (definition == null) {
      throw Errors.invalidSql(
          "There is no " + role.name().toLowerCase(Locale.ROOT) + " function " + name);
    }
    return definition;
  }

  /** Whether a lower-case name or alias has this role. */
  public static boolean exists(String name, Role role) {
    return BY_NAME.containsKey(new Key(name, role));
  }

  /**
   * Types a call: picks the overload, casts the arguments to it, and gives the canonical name. An
   * argument of type NULL is cast to what its place needs, which is how parameters get their types.
   */
  public static Expr.Call resolve(String name, Role role, List<Expr> arguments) {
    Definition definition = definition(name, role);
    try {
      return definition.resolve(arguments);
    } catch (QueryException e) {
      String types =
          arguments.stream().map(a -> a.type().toString()).collect(Collectors.joining(", "));
      throw new QueryException(
          QueryException.Code.INVALID_SQL,
          "Cannot apply " + name + " to (" + types + "): " + e.getMessage(),
          e);
    }
  }

  /** The zone that {@code tz} attached to a timestamp in this expression, if any. */
  public static @Nullable Expr zoneOf(Expr timestamp) {
    return Zones.of(timestamp);
  }

  /** An explicit cast, if the one type converts to the other. */
  public static Expr cast(Expr value, Type target, boolean nullOnFailure) {
    if (!Coercion.canCast(value.type(), target)) {
      throw Errors.invalidSql("Cannot cast " + value.type() + " to " + target);
    }
    if (target.equals(Type.DATE) && value.type().isTimestamp()) {
      return Zones.onClock(value).castTo(target);
    }
    return nullOnFailure && !value.type().equals(target)
        ? Calls.of("try_cast", target, value)
        : value.castTo(target);
  }

  /** The type in which values of both types are compared or united, if there is one. */
  public static @Nullable Type commonType(Type first, Type second) {
    return Coercion.common(first, second);
  }
}
