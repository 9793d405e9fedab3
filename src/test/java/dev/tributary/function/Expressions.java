package dev.tributary.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions.Role;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;

/**
 * Reads the little SQL that tests of functions need, without the planner. Operators have no
 * precedence and associate to the left; {@code $0} is a column and {@code {p}} a parameter.
 */
public final class Expressions {
  private static final Pattern TOKEN =
      Pattern.compile(
          "'(?:[^']|'')*'|-?\\d[\\d.]*(?:e-?\\d+)?|\\$\\d+|\\{\\w+\\}|\\w+|::|[(),]|[^\\s\\w(),']+");

  private final Deque<String> tokens = new ArrayDeque<>();
  private final List<? extends Expr> columns;

  private Expressions(String sql, List<? extends Expr> columns) {
    this.columns = columns;
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      tokens.add(token.group());
    }
    tokens.add(")");
  }

  public static Expr read(String sql, List<? extends Expr> columns) {
    return new Expressions(sql, columns).expression();
  }

  private Expr expression() {
    Expr left = operand();
    while (!tokens.element().equals(")") && !tokens.element().equals(",")) {
      left = Functions.resolve(word(), Role.SCALAR, List.of(left, operand()));
    }
    return left;
  }

  private Expr operand() {
    Expr value = primary();
    while (skip("::")) {
      value = Functions.cast(value, type(), false);
    }
    return value;
  }

  private Expr primary() {
    String token = tokens.remove();
    return switch (token.charAt(0)) {
      case '\'' -> Expr.of(token.substring(1, token.length() - 1).replace("''", "'"));
      case '$' -> columns.get(Integer.parseInt(token.substring(1)));
      case '{' -> new Expr.Parameter(token, Type.NULL);
      case '(' -> arguments().getFirst();
      default -> Character.isLetter(token.charAt(0)) ? named(token) : number(token);
    };
  }

  private Expr named(String name) {
    if (name.equals("TRY_CAST") && skip("(")) {
      Expr value = operand();
      skip("AS");
      Expr cast = Functions.cast(value, type(), true);
      skip(")");
      return cast;
    }
    if (skip("(")) {
      return Functions.resolve(
          name, Functions.exists(name, Role.SCALAR) ? Role.SCALAR : Role.WINDOW, arguments());
    }
    return switch (name) {
      case "NULL" -> new Expr.Constant(null, Type.NULL);
      case "TRUE" -> Expr.TRUE;
      case "FALSE" -> Expr.FALSE;
      case "INTERVAL" -> Intervals.literal(tokens.remove().replace("'", ""));
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static Expr number(String token) {
    BigDecimal value = new BigDecimal(token);
    if (token.contains("e")) {
      return new Expr.Constant(Double.valueOf(token), Type.DOUBLE);
    }
    if (value.scale() > 0) {
      return new Expr.Constant(
          value, Type.decimal(Math.max(value.precision(), value.scale()), value.scale()));
    }
    return value.toBigInteger().bitLength() < 64
        ? Expr.of(value.longValue())
        : new Expr.Constant(value, Type.HUGEINT);
  }

  private List<Expr> arguments() {
    List<Expr> arguments = new ArrayList<>();
    while (!skip(")")) {
      arguments.add(expression());
      skip(",");
    }
    return arguments;
  }

  private Type type() {
    String name = tokens.remove();
    if (!skip("(")) {
      return Type.of(Type.Kind.valueOf(name));
    }
    List<Integer> digits =
        arguments().stream()
            .map(digit -> Integer.valueOf(String.valueOf(((Expr.Constant) digit).value())))
            .toList();
    return Type.decimal(digits.get(0), digits.get(1));
  }

  private String word() {
    return tokens.remove().toLowerCase(Locale.ROOT);
  }

  private boolean skip(String token) {
    return tokens.element().equals(token) && tokens.remove(token);
  }
}
