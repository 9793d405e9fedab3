package dev.tributary.function;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One overload, read from the notation that the reference shows: {@code text, bigint? -> text}. A
 * {@code ?} marks an optional parameter and {@code ...} one that repeats. A result named like a
 * parameter has the type of the first such argument.
 */
record Signature(
    String text, List<Accepts> parameters, int required, boolean repeats, Accepts result) {
  static final int NO_FIT = 1 << 20;
  private static final int READABLE = 4;

  /** What a parameter takes, and the type that a NULL or a convertible value becomes. */
  enum Accepts {
    BOOLEAN(Type.BOOLEAN),
    BIGINT(Type.BIGINT),
    DOUBLE(Type.DOUBLE),
    TEXT(Type.VARCHAR),
    BINARY(Type.BINARY),
    DATE(Type.DATE),
    INTERVAL(Type.INTERVAL),
    MONTHS(Type.MONTHS),
    TIMESTAMP(Type.TIMESTAMP),
    TIMESTAMPTZ(Type.TIMESTAMPTZ),
    /** Any number, in its own type, except that REAL widens. */
    NUMBER(Type.BIGINT),
    /** Any value, cast to text. */
    PRINTABLE(Type.VARCHAR),
    LIST(Type.list(Type.VARCHAR)),
    MAP(Type.map(Type.VARCHAR, Type.VARCHAR)),
    STRUCT(Type.NULL),
    ANY(Type.VARCHAR),
    /** Left as it is, even a NULL, for the definition's refinement to type. */
    VALUE(Type.NULL),
    /** All such arguments are cast to their common type. */
    T(Type.VARCHAR);

    @SuppressWarnings("ImmutableEnumChecker") // A Type is a record of immutable parts.
    private final Type type;

    Accepts(Type type) {
      this.type = type;
    }

    private boolean keeps(Type given) {
      return switch (this) {
        case VALUE -> true;
        case ANY, T -> !given.equals(Type.NULL);
        case NUMBER -> given.isNumber() && !given.equals(Type.REAL);
        case TIMESTAMP -> given.isTimestamp();
        case LIST, MAP -> given.kind() == type.kind();
        case STRUCT -> given.kind() == Type.Kind.STRUCT;
        default -> given.equals(type);
      };
    }

    private int cost(Expr argument) {
      Type given = argument.type();
      if (keeps(given)) {
        return 0;
      }
      if (given.equals(Type.NULL)) {
        return this == STRUCT ? NO_FIT : 1;
      }
      return switch (this) {
        case PRINTABLE -> 3;
        case NUMBER, DOUBLE -> given.isNumber() ? 1 : NO_FIT;
        case BIGINT -> given.isInteger() ? 2 : NO_FIT;
        case TIMESTAMP, TIMESTAMPTZ ->
            given.equals(Type.DATE) || given.isTimestamp() ? 2 : costOfParsing(argument);
        case INTERVAL, MONTHS -> costOfParsing(argument);
        // Any other text would make a date of the left side of `text + 1`.
        case DATE ->
            argument instanceof Expr.Constant && costOfParsing(argument) == READABLE
                ? READABLE
                : NO_FIT;
        case TEXT -> given.isNumber() ? 10 : NO_FIT;
        default -> NO_FIT;
      };
    }

    /**
     * A literal picks the overload that can read it: {@code t - '1 month'}, {@code t -
     * '2024-01-01'}.
     */
    private int costOfParsing(Expr argument) {
      if (!argument.type().equals(Type.VARCHAR)) {
        return NO_FIT;
      }
      boolean unreadable =
          argument instanceof Expr.Constant(String literal, Type given)
              && Casts.tryCast(literal, given, type) == null;
      return unreadable ? 20 : READABLE;
    }
  }

  static Signature parse(String text) {
    int arrow = text.indexOf("->");
    List<String> words =
        Stream.of(text.substring(0, arrow).split(",")).filter(w -> !w.isBlank()).toList();
    return new Signature(
        text,
        words.stream().map(Signature::accepts).toList(),
        (int) words.stream().filter(word -> !word.contains("?")).count(),
        text.contains("..."),
        accepts(text.substring(arrow + 2)));
  }

  private static Accepts accepts(String word) {
    return Accepts.valueOf(
        word.replace("?", "").replace("...", "").strip().toUpperCase(Locale.ROOT));
  }

  /** How much conversion the arguments need; at least {@link #NO_FIT} if they do not fit. */
  int cost(List<Expr> arguments) {
    if (arguments.size() < required
        || (arguments.size() > parameters.size() && !repeats)
        || common(arguments, Accepts.T) == null) {
      return NO_FIT;
    }
    int cost = 0;
    for (int i = 0; i < arguments.size() && cost < NO_FIT; i++) {
      cost += parameter(i).cost(arguments.get(i));
    }
    return cost;
  }

  Expr.Call apply(String name, List<Expr> arguments) {
    Type shared = Coercion.orText(requireNonNull(common(arguments, Accepts.T)));
    Type number = requireNonNull(common(arguments, Accepts.NUMBER));
    List<Expr> cast = new ArrayList<>();
    Type type = null;
    for (Expr argument : arguments) {
      Accepts parameter = parameter(cast.size());
      Type target = parameter.type;
      if (parameter == Accepts.T) {
        target = shared;
      } else if (parameter.keeps(argument.type())) {
        target = argument.type();
      } else if (parameter == Accepts.NUMBER && number.isNumber()) {
        target = number.isFloat() || argument.type().isFloat() ? Type.DOUBLE : number;
      }
      cast.add(argument.castTo(target));
      if (type == null && parameter == result) {
        type = target;
      }
    }
    return new Expr.Call(name, List.copyOf(cast), type == null ? result.type : type);
  }

  private Accepts parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1));
  }

  private @Nullable Type common(List<Expr> arguments, Accepts kind) {
    return Coercion.commonOf(
        IntStream.range(0, arguments.size())
            .filter(i -> parameter(i) == kind)
            .mapToObj(arguments::get)
            .toList());
  }
}
