package dev.tributary.source.mysql;

import static dev.tributary.source.relational.Aggregates.over;
import static dev.tributary.source.relational.Terms.areAll;
import static dev.tributary.source.relational.Terms.is;
import static dev.tributary.source.relational.Terms.isFlat;
import static dev.tributary.source.relational.Terms.isPlainLike;
import static dev.tributary.source.relational.Terms.isText;
import static dev.tributary.source.relational.Terms.member;
import static dev.tributary.source.relational.Terms.signed;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.relational.RelationalDialect;
import dev.tributary.source.relational.Storage;
import dev.tributary.source.relational.Terms;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Ordering;
import dev.tributary.source.sql.Spellings;
import dev.tributary.source.sql.Sql;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All text in a statement is a binary string of UTF-8, which compares by code point, with its
 * trailing spaces, and never has a collation to clash with another.
 */
final class MySqlDialect extends RelationalDialect {
  static final String NAME = "MySQL";

  /** A sort looks at only so much of a string, and grouping may sort. */
  static final int SORTED_BYTES = 4000;

  /** The {@link Storage#name} of a string that can be longer. */
  static final String LONG = "long";

  static final MySqlDialect WITH_SHORT_STRINGS = new MySqlDialect(false);
  static final MySqlDialect WITH_LONG_STRINGS = new MySqlDialect(true);

  private static final String UNICODE = "utf8mb4";

  private static final Map<String, String> TRUNCATIONS =
      Map.of(
          "year", "%Y-01-01",
          "month", "%Y-%m-01",
          "day", "%Y-%m-%d",
          "hour", "%Y-%m-%d %H:00:00",
          "minute", "%Y-%m-%d %H:%i:00",
          "second", "%Y-%m-%d %H:%i:%s");

  private final boolean readsLongStrings;

  private MySqlDialect(boolean readsLongStrings) {
    // MariaDB wraps 0 minus the least integer. DIV checks the range.
    super(
        times()
            .add(
                "-",
                c ->
                    areAll(c, Kind.BIGINT) && !(c.value(1) instanceof Long n && n > Long.MIN_VALUE),
                "((CAST({0} AS DECIMAL(20)) - {1}) DIV 1)"));
    this.readsLongStrings = readsLongStrings;
    functions()
        .add("not_distinct", c -> isFlat(c.type(0)) && !c.type(0).isTimestamp(), "({0} <=> {1})")
        .add("/", Terms::dividesIntegers, c -> onIntegers(c, "DIV"))
        .add("date_trunc", c -> c.arity() == 2, MySqlDialect::truncation)
        .add("like", c -> isPlainLike(c) && !matchesOneByte(c), "({0} LIKE {1})")
        .add("length", c -> isText(c.type(0)), "CHAR_LENGTH(CONVERT({0} USING utf8mb4))");
    aggregates()
        .add("bool_and", c -> over("MIN", c, Sql::text))
        .add("bool_or", c -> over("MAX", c, Sql::text));
  }

  /**
   * IS NULL also finds the date 0000-00-00. And a lookup in an index rounds a time to the column's
   * digits, and does not test the rows that it finds again. A negated {@code <>} would become one.
   */
  private static Spellings times() {
    Predicate<Call> onTimes = c -> c.type(0).isTimestamp();
    Predicate<Call> onAConstant = onTimes.and(c -> c.arity() == 2 && c.value(1) != null);
    String between = "({0} >= {1} AND {0} <= {1})";
    return new Spellings()
        .add("is_null", onTimes.or(c -> is(c.type(0), Kind.DATE)), "({0} <=> NULL)")
        .add("<>", onTimes, "({0} < {1} OR {0} > {1})")
        .add("in", onAConstant, between)
        .add("=", onAConstant, between)
        .add("=", onTimes, "({0} = {1} AND " + between + ")");
  }

  /** Text that could be read in two ways, by the SQL mode, goes as hex. */
  static String quote(String text) {
    return "_utf8mb4 " + quoted(text);
  }

  private static String quoted(String text) {
    return text.chars().allMatch(c -> c >= ' ' && c != '\\')
        ? "'" + text.replace("'", "''") + "'"
        : hex(text.getBytes(UTF_8));
  }

  private static String hex(byte[] bytes) {
    return "X'" + HexFormat.of().formatHex(bytes) + "'";
  }

  static boolean isLong(SourceColumn column) {
    return column.type().layout() == Type.Layout.BYTES && Storage.of(column).name().equals(LONG);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String identifier(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String column(SourceColumn column, String raw) {
    if (isText(column.type())) {
      return "CAST(CONVERT(" + raw + " USING utf8mb4) AS BINARY)";
    }
    if (Storage.of(column).family() == Storage.Family.PLAIN) {
      return raw;
    }
    return switch (column.type().kind()) {
      case REAL, DOUBLE -> cast(raw, Type.DOUBLE);
      case BINARY -> "CAST(" + raw + " AS BINARY)";
      default -> "(" + raw + " + 0)";
    };
  }

  @Override
  public String output(Sql value) {
    return value instanceof Sql.Stored stored
            && Storage.of(stored.column()).charset().equals(UNICODE)
        ? stored.raw()
        : value.text();
  }

  @Override
  public boolean filtersGroups() {
    return false;
  }

  /** NULL is the least value here. Leaving out the test for it lets an index give the order. */
  @Override
  public String sortKey(Ordering key) {
    String value = sortable(key.value());
    String direction = key.descending() ? " DESC" : "";
    boolean moved = key.value().nullable() && key.nullsFirst() == key.descending();
    return (moved ? "(" + value + " IS NULL)" + direction + ", " : "") + value + direction;
  }

  @Override
  public String limit(long offset, long fetch) {
    return super.limit(offset, fetch < 0 ? Long.MAX_VALUE : fetch);
  }

  @Override
  protected @Nullable String string(Object value) {
    byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
    return bytes.length > SORTED_BYTES
        ? null
        : "_binary " + (value instanceof String text ? quoted(text) : hex(bytes));
  }

  /** It has no NaN or infinity, and reads a number without an exponent as a decimal. */
  @Override
  protected @Nullable String floatLiteral(double value, Type type) {
    String text = Double.toString(value);
    return Double.isFinite(value) ? signed(text.contains("E") ? text : text + "E0") : null;
  }

  @Override
  protected String cast(String value, Type type) {
    return switch (type.kind()) {
      case BIGINT, BOOLEAN -> "CAST(" + value + " AS SIGNED)";
      case HUGEINT -> "CAST(" + value + " AS DECIMAL(39))";
      case DECIMAL -> "CAST(" + value + " AS DECIMAL(65, " + Math.min(type.scale(), 30) + "))";
      case REAL, DOUBLE -> "(" + value + " * 1E0)";
      case DATE -> "CAST(" + value + " AS DATE)";
      case TIMESTAMP, TIMESTAMPTZ -> "CAST(" + value + " AS DATETIME(6))";
      default -> "CAST(" + value + " AS BINARY)";
    };
  }

  /**
   * A sum that overflowed is printed as 0, or stored in a temporary table as the greatest double.
   * Doubling either fails, and halving gives any other sum back exactly.
   */
  @Override
  protected String checkedSum(String sum) {
    return "(" + sum + " * 2E0 * 5E-1)";
  }

  @Override
  protected String ordered(Sql value) {
    return value.text();
  }

  /** A group's key is hashed as bits, and -0 + 0 is 0. */
  @Override
  protected String distinct(Sql value) {
    return value.type().isFloat() ? "(" + value.text() + " + 0E0)" : sortable(value);
  }

  private String sortable(Sql value) {
    if (value instanceof Sql.Stored stored
        ? isLong(stored.column())
        : readsLongStrings && value.type().layout() == Type.Layout.BYTES) {
      throw new NotExact("a sort or a grouping by strings of more than " + SORTED_BYTES + " bytes");
    }
    return value.text();
  }

  @Override
  protected String sameText(Sql value, List<Sql> members) {
    return member(value.text(), Sql.texts(members));
  }

  /** A character that the column's set lacks becomes "?", which the exact test then rejects. */
  @Override
  protected @Nullable String lookup(String raw, Storage storage, List<Sql> members) {
    String charset = storage.charset();
    // In some others, such as cp932, a character has two codes.
    if (storage.family() != Storage.Family.LOOSE_TEXT
        || !charset.matches("utf8.*|utf16|utf32|latin.|ascii")) {
      return null;
    }
    List<String> keys = new ArrayList<>();
    for (Sql key : members) {
      keys.add(
          key.value() instanceof String text && charset.equals(UNICODE)
              ? quote(text)
              : "CONVERT(CONVERT(%s USING utf8mb4) USING %s) COLLATE %s"
                  .formatted(key.text(), charset, identifier(storage.collation())));
    }
    return member(raw, keys);
  }

  private static boolean matchesOneByte(Call like) {
    return String.valueOf(like.value(1)).replaceAll("(?s)\\\\.", "").contains("_");
  }

  private static @Nullable String truncation(Call call) {
    String format = TRUNCATIONS.get(String.valueOf(call.value(0)));
    return format == null
        ? null
        : "CAST(DATE_FORMAT(" + call.text(1) + ", '" + format + "') AS DATETIME)";
  }
}
