package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Over;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The window functions that ClickHouse computes exactly. */
final class WindowSpellings {
  static final Set<String> NAMES = Set.of("row_number", "rank", "dense_rank", "lag", "lead");

  private WindowSpellings() {}

  static @Nullable String of(Over over) {
    Call call = over.call();
    return switch (call.function()) {
      case "row_number", "rank", "dense_rank" ->
          "toInt64(" + over.unframed(call.function() + "()") + ")";
      case "lag" -> neighbour(over, "lagInFrame", "UNBOUNDED PRECEDING AND CURRENT ROW");
      case "lead" -> neighbour(over, "leadInFrame", "CURRENT ROW AND UNBOUNDED FOLLOWING");
      default -> over.frame() == null || call.arity() > 1 ? null : aggregate(over, over.frame());
    };
  }

  // A missing neighbour is the type's default, which is NULL only for a Nullable.
  private static @Nullable String neighbour(Over over, String function, String frame) {
    Long rows = over.distance();
    return rows == null || over.call().type().isNested()
        ? null
        : over.framed(
            "%s(toNullable(%s), %s)".formatted(function, over.call().text(0), rows),
            "ROWS BETWEEN " + frame);
  }

  /** The frame holds its own row, so the aggregate never sees no rows. */
  private static @Nullable String aggregate(Over over, String frame) {
    Call call = over.call();
    if (call.function().equals("count")) {
      // ClickHouse would read only the NULL map of a bare column, and then lose it.
      String counted = call.arity() == 0 ? "" : "identity(" + call.text(0) + ")";
      return call.arity() == 0 || !call.type(0).isNested()
          ? "toInt64(" + over.framed("count(" + counted + ")", frame) + ")"
          : null;
    }
    Type type = call.arity() == 1 ? call.type(0) : Type.NULL;
    return switch (call.function()) {
      case "sum", "avg" ->
          type.equals(Type.DOUBLE)
              ? over.framed(call.function() + "(" + call.text(0) + ")", frame)
              : type.equals(Type.BIGINT) && call.function().equals("sum")
                  ? over.framed("sum(toInt128(" + call.text(0) + "))", frame)
                  : null;
      case "min", "max" ->
          type.equals(Type.BIGINT)
              ? over.framed(call.function() + "(" + call.text(0) + ")", frame)
              : null;
      default -> null;
    };
  }
}
