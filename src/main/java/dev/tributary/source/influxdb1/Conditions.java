package dev.tributary.source.influxdb1;

import dev.tributary.algebra.Expr;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The conditions on tags and fields that the server decides exactly as SQL does.
 *
 * @param columns what the conditions' columns are
 */
record Conditions(List<Key> columns) {
  /** The server's time for a chain of ORs grows faster than its length. */
  private static final int MAX_MEMBERS = 500;

  /** The condition in InfluxQL, or null. One on a field holds only for points that have it. */
  @Nullable String write(Expr condition) {
    String tags = onTags(condition);
    return tags != null ? tags : onField(condition);
  }

  /** A missing tag compares as the empty text. With no NOT, false serves for NULL. */
  private @Nullable String onTags(Expr condition) {
    if (!(condition instanceof Expr.Call given)) {
      return null;
    }
    Expr.Call call = columnFirst(given);
    if (call.isCall("and") || call.isCall("or")) {
      return joined(call.function(), call.arguments());
    }
    Key key = key(call, Key.Role.TAG);
    if (key == null) {
      return null;
    }
    String tag = key.asTag();
    return switch (call.function()) {
      case "is_null" -> tag + " = ''";
      case "is_not_null" -> tag + " <> ''";
      case "in" ->
          joined(
              "or",
              call.arguments().stream()
                  .skip(1)
                  .limit(MAX_MEMBERS + 1)
                  .<Expr>map(member -> Expr.predicate("=", call.argument(0), member))
                  .toList());
      case "=", "<>" -> {
        String value = Literals.tag(call.argument(1));
        if (value == null) {
          yield null;
        }
        yield call.isCall("=")
            ? tag + " = " + value
            : "(%s <> %s AND %1$s <> '')".formatted(tag, value);
      }
      default -> null;
    };
  }

  private @Nullable String joined(String operator, List<Expr> parts) {
    if (parts.isEmpty() || parts.size() > MAX_MEMBERS) {
      return null;
    }
    StringJoiner text = new StringJoiner(" " + operator.toUpperCase(Locale.ROOT) + " ", "(", ")");
    for (Expr part : parts) {
      String written = onTags(part);
      if (written == null) {
        return null;
      }
      text.add(written);
    }
    return text.toString();
  }

  private @Nullable String onField(Expr condition) {
    Expr comparison =
        condition instanceof Expr.Ref ? Expr.predicate("=", condition, Expr.TRUE) : condition;
    if (!(comparison instanceof Expr.Call given) || Expr.mirrored(given.function()) == null) {
      return null;
    }
    Expr.Call call = columnFirst(given);
    Key key = key(call, Key.Role.FIELD);
    String value = Literals.field(call.argument(1));
    if (key == null || value == null) {
      return null;
    }
    // A text column may stand for values of several types.
    Stored stored =
        switch (key.type().kind()) {
          case DOUBLE -> Stored.FLOAT;
          case BIGINT -> Stored.INTEGER;
          case BOOLEAN -> call.isCall("=") ? Stored.BOOLEAN : null;
          default -> null;
        };
    return stored == null ? null : stored.of(key.name()) + " " + call.function() + " " + value;
  }

  private static Expr.Call columnFirst(Expr.Call call) {
    String mirrored = Expr.mirrored(call.function());
    return mirrored != null && call.argument(0) instanceof Expr.Constant
        ? Expr.predicate(mirrored, call.argument(1), call.argument(0))
        : call;
  }

  /** In a condition, the server reads "Time" as the time and "_name" as the measurement. */
  private @Nullable Key key(Expr.Call call, Key.Role role) {
    if (call.arguments().isEmpty() || !(call.argument(0) instanceof Expr.Ref ref)) {
      return null;
    }
    Key key = columns.get(ref.index());
    boolean special = key.name().equalsIgnoreCase("time") || key.name().startsWith("_");
    return key.role() == role && !special ? key : null;
  }
}
