package dev.tributary.source.relational;

import static dev.tributary.source.relational.Terms.allOf;
import static dev.tributary.source.relational.Terms.areConstant;
import static dev.tributary.source.relational.Terms.isFlat;
import static dev.tributary.source.relational.Terms.isText;
import static dev.tributary.source.relational.Terms.member;
import static dev.tributary.source.relational.Terms.microseconds;

import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Comparisons that keep a column's index. Text is the hard part: a column's own comparison follows
 * its collation, and only that one uses its index. So an equality is written twice, once for the
 * index and once by code point.
 */
final class Comparisons {
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private final RelationalDialect dialect;

  Comparisons(RelationalDialect dialect) {
    this.dialect = dialect;
  }

  void addTo(Spellings functions) {
    functions
        .add("=", c -> isText(c.type(0)), this::textEquality)
        .add("in", c -> isText(c.type(0)), this::textEquality)
        .add(
            "in",
            c -> isFlat(c.type(0)),
            c -> member(unwidened(c.argument(0)).text(), Sql.texts(members(c))));
    for (String operator : List.of("=", "<>", "<", "<=", ">", ">=")) {
      functions.add(operator, c -> isFlat(c.type(0)), this::comparison);
    }
  }

  private String comparison(Call call) {
    String operator = call.function();
    String bound = null;
    // Every timestamp at the server is a whole number of microseconds.
    if (call.type(0).isTimestamp() && call.value(1) instanceof Long nanos) {
      bound =
          switch (operator) {
            case ">", "<=" -> microseconds(Math.floorDiv(nanos, 1000));
            case "<", ">=" -> microseconds(Math.ceilDiv(nanos, 1000));
            default -> null;
          };
    }
    String right = bound == null ? dialect.ordered(unwidened(call.argument(1))) : bound;
    return "(" + dialect.ordered(unwidened(call.argument(0))) + " " + operator + " " + right + ")";
  }

  private String textEquality(Call call) {
    Sql left = call.argument(0);
    List<Sql> members = members(call);
    List<String> conditions = new ArrayList<>();
    if (members.size() == 1
        && left instanceof Sql.Stored first
        && members.getFirst() instanceof Sql.Stored second
        && isLookedUpAlike(Storage.of(first.column()), Storage.of(second.column()))) {
      conditions.add(member(first.raw(), List.of(second.raw())));
    } else {
      Optional.ofNullable(lookup(left, members)).ifPresent(conditions::add);
      if (members.size() == 1) {
        Optional.ofNullable(lookup(members.getFirst(), List.of(left))).ifPresent(conditions::add);
      }
    }
    conditions.add(dialect.sameText(left, members));
    return allOf(conditions);
  }

  /** An exact number compares the same without a widening cast, which would hide its index. */
  private static Sql unwidened(Sql value) {
    return value instanceof Sql.Applied cast
            && cast.call().function().equals("cast")
            && Arithmetic.widensToDecimal(cast.call())
        ? unwidened(cast.call().argument(0))
        : value;
  }

  private static boolean isLookedUpAlike(Storage first, Storage second) {
    return first.isLike(second)
        && first.family() != Storage.Family.EXACT_TEXT
        && first.family() != Storage.Family.CONVERTED;
  }

  private @Nullable String lookup(Sql value, List<Sql> members) {
    if (!(value instanceof Sql.Stored stored)) {
      return null;
    }
    Storage storage = Storage.of(stored.column());
    if (storage.family() != Storage.Family.UUID) {
      return dialect.lookup(stored.raw(), storage, members);
    }
    if (!areConstant(members)) {
      return null;
    }
    // Other text is no UUID's, and the server would refuse it.
    List<String> valid =
        members.stream()
            .map(member -> String.valueOf(member.value()))
            .filter(UUID_TEXT.asMatchPredicate())
            .map(text -> "'" + text + "'")
            .toList();
    return valid.isEmpty() ? "(" + stored.raw() + " IS NULL)" : member(stored.raw(), valid);
  }

  private static List<Sql> members(Call call) {
    return call.arguments().subList(1, call.arity());
  }
}
