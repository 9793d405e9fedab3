package dev.tributary.source.postgres;

import static dev.tributary.source.relational.Aggregates.over;
import static dev.tributary.source.relational.Terms.allOf;
import static dev.tributary.source.relational.Terms.areConstant;
import static dev.tributary.source.relational.Terms.is;
import static dev.tributary.source.relational.Terms.isFlat;
import static dev.tributary.source.relational.Terms.isPlainLike;
import static dev.tributary.source.relational.Terms.isText;
import static dev.tributary.source.relational.Terms.member;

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
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL orders NULL, NaN and the two zeros as we do. Text needs the collation "C". */
final class PostgresDialect extends RelationalDialect {
  static final String NAME = "PostgreSQL";
  static final PostgresDialect UNICODE = new PostgresDialect(true);

  /** There the order of bytes is not that of code points, and most characters are refused. */
  static final PostgresDialect OTHER_ENCODING = new PostgresDialect(false);

  private static final String BYTEWISE = "\"C\"";

  private final boolean unicode;

  private PostgresDialect(boolean unicode) {
    super(new Spellings());
    this.unicode = unicode;
    functions()
        .add(
            "not_distinct",
            c -> isFlat(c.type(0)),
            c ->
                "(%s IS NOT DISTINCT FROM %s)"
                    .formatted(distinct(c.argument(0)), distinct(c.argument(1))))
        .add("/", Terms::dividesIntegers, c -> onIntegers(c, "/"))
        .add("negate", c -> is(c.type(), Kind.BIGINT), "(- CAST({0} AS bigint))")
        .add("date_trunc", PostgresDialect::hasPlainUnit, "date_trunc({0}, {1})")
        .add("like", c -> unicode && isPlainLike(c), "(({0} COLLATE \"C\") LIKE {1})")
        .add("length", c -> unicode && isText(c.type(0)), "char_length({0})");
    aggregates()
        .add("bool_and", c -> over("bool_and", c, Sql::text))
        .add("bool_or", c -> over("bool_or", c, Sql::text));
  }

  /** This form means the same whatever standard_conforming_strings is. */
  static String quote(String text) {
    return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  @Override
  public String name() {
    return NAME;
  }

  /** The cast drops the padding of a {@code char(n)}. */
  @Override
  public String column(SourceColumn column, String raw) {
    return isText(column.type()) ? raw + "::text" : raw;
  }

  @Override
  public String sortKey(Ordering key) {
    return ordered(key.value()) + key.direction();
  }

  /** The count fills the stored result, which is then read in its order. */
  @Override
  protected String computedFirst(String statement) {
    return "WITH whole AS (%s) SELECT * FROM whole WHERE (SELECT count(*) FROM whole) > 0"
        .formatted(statement);
  }

  @Override
  protected @Nullable String string(Object value) {
    if (value instanceof String text) {
      return text.chars().allMatch(c -> c > 0 && (unicode || c < 128)) ? quote(text) : null;
    }
    return "decode('" + HexFormat.of().formatHex((byte[]) value) + "', 'hex')";
  }

  @Override
  protected String floatLiteral(double value, Type type) {
    return "'" + value + (is(type, Kind.REAL) ? "'::float4" : "'::float8");
  }

  @Override
  protected String cast(String value, Type type) {
    String name =
        switch (type.kind()) {
          case HUGEINT, DECIMAL -> "numeric";
          case DOUBLE -> "float8";
          case VARCHAR -> "text";
          case BINARY -> "bytea";
          default -> type.toString().toLowerCase(Locale.ROOT);
        };
    return "CAST(" + value + " AS " + name + ")";
  }

  @Override
  protected String ordered(Sql value) {
    if (isText(value.type()) && !unicode) {
      throw new NotExact("an order of text, in a database whose encoding is not UTF8");
    }
    return distinct(value);
  }

  @Override
  protected String distinct(Sql value) {
    if (!isFlat(value.type())) {
      throw new NotExact("a comparison of " + value.type());
    }
    return isText(value.type()) ? collated(value, BYTEWISE) : value.text();
  }

  /** Every deterministic collation has the same equality, so each side is given its index's. */
  @Override
  protected String sameText(Sql value, List<Sql> members) {
    List<String> collations =
        Stream.of(value, members.getFirst())
            .filter(Sql.Stored.class::isInstance)
            .map(stored -> Storage.of(((Sql.Stored) stored).column()))
            .filter(storage -> storage.family() == Storage.Family.EXACT_TEXT)
            .map(Storage::collation)
            .distinct()
            .toList();
    List<String> tests = new ArrayList<>();
    for (String collation : collations.isEmpty() ? List.of(BYTEWISE) : collations) {
      List<String> others =
          members.stream().map(m -> m.value() == null ? collated(m, collation) : m.text()).toList();
      tests.add(member(collated(value, collation), others));
    }
    return allOf(tests);
  }

  @Override
  protected @Nullable String lookup(String raw, Storage storage, List<Sql> members) {
    if (storage.family() == Storage.Family.ENUM && areConstant(members)) {
      // Text that is no label would be refused. An empty array would make NULL unequal.
      return "(%s = ANY (array_append(ARRAY(SELECT e FROM unnest(enum_range(NULL::%s)) AS e WHERE %s), NULL)))"
          .formatted(raw, storage.name(), member("e::text", Sql.texts(members)));
    }
    if (storage.family() != Storage.Family.LOOSE_TEXT) {
      return null;
    }
    String stored = " AS " + storage.name() + ") COLLATE " + storage.collation();
    return member(raw, members.stream().map(m -> "CAST(" + m.text() + stored).toList());
  }

  private static String collated(Sql value, String collation) {
    return "(" + value.text() + " COLLATE " + collation + ")";
  }

  private static boolean hasPlainUnit(Call call) {
    return call.value(0) instanceof String unit
        && unit.matches("year|quarter|month|week|day|hour|minute|second");
  }
}
