package dev.tributary.source.relational;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.SourceTable;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Dialect;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What both servers compute exactly. Text is the hard part: a column's own comparison follows its
 * collation, and only that one uses its index. So an equality is written twice, once for the index
 * and once by code point.
 */
public abstract class RelationalDialect implements Dialect {
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  /** MySQL's limit. */
  private static final int MAX_SCALE = 30;

  private final Spellings functions;
  private final Spellings aggregates = new Spellings();

  /** Adds what is shared to {@code functions}, whose own spellings come first. */
  protected RelationalDialect(Spellings functions) {
    this.functions = functions;
    functions
        .addLogic()
        .add("=", c -> isText(c.type(0)), this::textEquality)
        .add("in", c -> isText(c.type(0)), this::textEquality)
        .add(
            "in",
            c -> isFlat(c.type(0)),
            c -> member(unwidened(c.argument(0)).text(), Sql.texts(members(c))))
        .add("cast", c -> c.type(0).isTimestamp() && c.type().isTimestamp(), "{0}")
        .add("cast", c -> c.type(0).isTimestamp() && is(c.type(), Kind.DATE), "CAST({0} AS DATE)")
        .add("cast", c -> is(c.type(0), Kind.BIGINT) && is(c.type(), Kind.HUGEINT), "{0}")
        .add("cast", RelationalDialect::widensToDecimal, c -> cast(c.text(0), c.type()))
        .add("cast", RelationalDialect::becomesDouble, c -> cast(c.text(0), Type.DOUBLE))
        .add("negate", c -> is(c.type(), Kind.DOUBLE), "(- {0})")
        .add("negate", c -> isSafeDecimal(c.type()), c -> "(- " + signedDecimal(c) + ")")
        .add("%", RelationalDialect::dividesIntegers, c -> onIntegers(c, "%"));
    for (String operator : List.of("=", "<>", "<", "<=", ">", ">=")) {
      functions.add(operator, c -> isFlat(c.type(0)), this::comparison);
    }
    for (String operator : List.of("+", "-", "*")) {
      functions
          .add(operator, c -> areAll(c, Kind.BIGINT), c -> onIntegers(c, operator))
          .add(operator, c -> areAll(c, Kind.DOUBLE), "({0} " + operator + " {1})")
          .add(
              operator,
              c -> areAll(c, Kind.DECIMAL) && isSafeDecimal(c.type()),
              c -> "(" + signedDecimal(c) + " " + operator + " " + c.text(1) + ")");
    }
    aggregates
        .add(
            "count",
            c -> c.arity() <= 1,
            c -> over("COUNT", c, c.distinct() ? this::distinct : Sql::text))
        .add("sum", this::sum)
        .add("avg", this::average);
    for (String extreme : List.of("min", "max")) {
      aggregates.add(
          extreme,
          c -> isFlat(c.type()) && !is(c.type(), Kind.BOOLEAN) && !is(c.type(), Kind.BINARY),
          c -> over(extreme.toUpperCase(Locale.ROOT), c, this::ordered));
    }
  }

  /** Text or bytes as a constant, if the server has one. */
  protected abstract @Nullable String string(Object value);

  protected abstract @Nullable String floatLiteral(double value, Type type);

  /** A number as a BIGINT, a DECIMAL or a DOUBLE that holds it, or NULL as any type. */
  protected abstract String cast(String value, Type type);

  /** A value that compares as ours do. */
  protected abstract String ordered(Sql value);

  /** A value by which rows can be grouped. */
  protected abstract String distinct(Sql value);

  /** Whether the first value has the same code points as one of the others. */
  protected abstract String sameText(Sql value, List<Sql> members);

  /**
   * A condition on the stored column that its index serves, and that holds at least where the
   * column is one of the members. Null if there is none.
   */
  protected abstract @Nullable String lookup(String raw, Storage storage, List<Sql> members);

  @Override
  public final Spellings functions() {
    return functions;
  }

  @Override
  public final Spellings aggregates() {
    return aggregates;
  }

  @Override
  public final @Nullable String literal(@Nullable Object value, Type type) {
    if (value == null) {
      return isFlat(type) ? cast("NULL", type) : null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> (Boolean) value ? "TRUE" : "FALSE";
      case BIGINT -> signed(value.toString());
      case HUGEINT, DECIMAL ->
          type.scale() <= MAX_SCALE ? signed(((BigDecimal) value).toPlainString()) : null;
      case REAL, DOUBLE -> floatLiteral((Double) value, type);
      case VARCHAR, BINARY -> string(value);
      case DATE ->
          (Long) value >= FIRST_DAY && (Long) value <= LAST_DAY
              ? "DATE '" + LocalDate.ofEpochDay((Long) value) + "'"
              : null;
      case TIMESTAMP, TIMESTAMPTZ ->
          (Long) value % 1000 == 0 ? microseconds((Long) value / 1000) : null;
      default -> null;
    };
  }

  @Override
  public final String table(SourceTable table, String alias) {
    RelationalTable own = (RelationalTable) table;
    return identifier(own.schema()) + "." + identifier(own.name()) + " AS " + alias;
  }

  /** A statement that gives these columns as they are stored, and no rows. */
  final String describe(String schema, String table, List<String> columns) {
    return columns.stream().map(this::identifier).collect(joining(", ", "SELECT ", " FROM "))
        + (identifier(schema) + "." + identifier(table) + " WHERE FALSE");
  }

  @Override
  public final Sql groupKey(Sql value) {
    String key = distinct(value);
    return key.equals(value.text()) ? value : new Sql.Opaque(key, value.type(), value.nullable());
  }

  @Override
  public final boolean outerJoinsStoredColumns() {
    return true;
  }

  /** Without a key, a server compares every pair of rows. */
  @Override
  public final String join(Plan.Join.Kind kind, boolean keyed, boolean mixed) {
    if (!keyed) {
      throw new NotExact("a join without an equality");
    }
    return switch (kind) {
      case INNER, LEFT, RIGHT -> kind + " JOIN";
      case SEMI -> "EXISTS";
      case ANTI -> "NOT EXISTS";
      case FULL, MARK -> throw new NotExact("a join of kind " + kind);
    };
  }

  @Override
  public final String crossJoin() {
    throw new NotExact("a join without an equality");
  }

  @Override
  public final @Nullable String joinKey(Plan.Join.Kind kind, Call equality) {
    // MySQL hashes the two zeros apart, and PostgreSQL cannot hash a key whose NULLs match.
    if (equality.type(0).isFloat() || !equality.function().equals("=")) {
      throw new NotExact("a join on floats, or one in which NULLs match");
    }
    return null;
  }

  /** Room for 10,000 join keys, written twice. */
  @Override
  public final int maxLength() {
    return 4 << 20;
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
    String right = bound == null ? ordered(unwidened(call.argument(1))) : bound;
    return "(" + ordered(unwidened(call.argument(0))) + " " + operator + " " + right + ")";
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
    conditions.add(sameText(left, members));
    return allOf(conditions);
  }

  /** An exact number compares the same without a widening cast, which would hide its index. */
  private static Sql unwidened(Sql value) {
    return value instanceof Sql.Applied cast
            && cast.call().function().equals("cast")
            && widensToDecimal(cast.call())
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
      return lookup(stored.raw(), storage, members);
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

  private @Nullable String sum(Call call) {
    String sum =
        over(
            "SUM",
            call,
            value -> {
              String number = call.distinct() ? distinct(value) : value.text();
              return is(value.type(), Kind.REAL) ? cast(number, Type.DOUBLE) : number;
            });
    // MySQL prints a sum that overflowed as a number, and fails only once it computes with it.
    return sum != null && call.type(0).isFloat() ? cast(sum, Type.DOUBLE) : sum;
  }

  /** The servers' own means of exact numbers are rounded decimals. */
  private @Nullable String average(Call call) {
    String sum = sum(call);
    return sum == null
        ? null
        : "("
            + (call.type(0).isFloat() ? sum : cast(sum, Type.DOUBLE))
            + " / "
            + over("COUNT", call, Sql::text)
            + ")";
  }

  /** An aggregate of at most one argument, whose FILTER becomes a CASE. */
  protected final @Nullable String over(String name, Call call, Function<Sql, String> argument) {
    if (!call.order().isEmpty()) {
      return null;
    }
    String value = call.arity() == 0 ? "1" : argument.apply(call.argument(0));
    Sql filter = call.filter();
    if (filter != null) {
      value = "CASE WHEN " + filter.text() + " THEN " + value + " END";
    } else if (call.arity() == 0) {
      value = "*";
    }
    return name + (call.distinct() ? "(DISTINCT " : "(") + value + ")";
  }

  /** Columns may be narrower than 64 bits, or unsigned. */
  protected final String onIntegers(Call call, String operator) {
    return "(%s %s %s)"
        .formatted(cast(call.text(0), Type.BIGINT), operator, cast(call.text(1), Type.BIGINT));
  }

  /** The first operand. A column may be unsigned, and a whole constant is read as an integer. */
  private String signedDecimal(Call call) {
    return cast(call.text(0), call.type(0));
  }

  /** Only by a constant, so that no row can be divided by zero. */
  protected static boolean dividesIntegers(Call call) {
    return areAll(call, Kind.BIGINT) && call.value(1) instanceof Long divisor && divisor > 0;
  }

  /** A constant pattern that does not end in a lone backslash. */
  protected static boolean isPlainLike(Call call) {
    return call.value(1) instanceof String pattern
        && CharMatcher.is('\\').trimTrailingFrom(pattern).length() % 2 == pattern.length() % 2;
  }

  protected static String member(String value, List<String> members) {
    return members.size() == 1
        ? "(" + value + " = " + members.getFirst() + ")"
        : "(" + value + " IN (" + String.join(", ", members) + "))";
  }

  protected static String allOf(List<String> conditions) {
    return conditions.size() == 1
        ? conditions.getFirst()
        : "(" + String.join(" AND ", conditions) + ")";
  }

  /** Whether each is a constant other than NULL. */
  protected static boolean areConstant(List<Sql> values) {
    return values.stream().allMatch(value -> value.value() != null);
  }

  protected static boolean isText(Type type) {
    return is(type, Kind.VARCHAR);
  }

  protected static boolean is(Type type, Kind kind) {
    return type.kind() == kind;
  }

  protected static String signed(String number) {
    return number.startsWith("-") ? "(" + number + ")" : number;
  }

  /** Whether the servers have the type. */
  protected static boolean isFlat(Type type) {
    return switch (type.kind()) {
      case NULL, INTERVAL, MONTHS, LIST, MAP, STRUCT -> false;
      default -> true;
    };
  }

  protected static boolean areAll(Call call, Kind kind) {
    return is(call.type(), kind) && call.arguments().stream().allMatch(a -> is(a.type(), kind));
  }

  /** A result of 38 digits may have overflowed here, and would not there. */
  private static boolean isSafeDecimal(Type type) {
    return is(type, Kind.DECIMAL)
        && type.precision() < Type.MAX_PRECISION
        && type.scale() <= MAX_SCALE;
  }

  private static boolean widensToDecimal(Call call) {
    Type from = call.type(0);
    Type to = call.type();
    int digits = is(from, Kind.BIGINT) ? 19 : from.precision() - from.scale();
    return (is(from, Kind.BIGINT) || is(from, Kind.DECIMAL))
        && is(to, Kind.DECIMAL)
        && to.scale() >= from.scale()
        && to.scale() <= MAX_SCALE
        && to.precision() - to.scale() >= digits;
  }

  private static boolean becomesDouble(Call call) {
    return call.type(0).isNumber() && is(call.type(), Kind.DOUBLE);
  }

  private static List<Sql> members(Call call) {
    return call.arguments().subList(1, call.arity());
  }

  private static String microseconds(long micros) {
    String text = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
    return "TIMESTAMP '" + text.replace('T', ' ').replace("Z", "") + "'";
  }
}
