package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One of ClickHouse's types, and how it becomes one of ours. */
public final class StoredType {
  private static final Map<String, StoredType> PARSED = new ConcurrentHashMap<>();
  private static final List<String> TIME_UNITS =
      List.of("Second", "Millisecond", "Microsecond", "Nanosecond");

  private final TypeName name;
  private final boolean nullable;
  private final boolean lowCardinality;
  private final Mapping mapping;

  /**
   * Our type, and its name in the API.
   *
   * @param reader converts a value; text that is stored as a String stays as it is
   */
  private record Mapping(Type type, String arrowType, UnaryOperator<String> reader) {
    Mapping(Type type, String arrowType) {
      this(type, arrowType, UnaryOperator.identity());
    }
  }

  private StoredType(String text, boolean nullable, boolean lowCardinality, TypeName name) {
    this.name = name;
    this.nullable = nullable || name.family().matches("Dynamic|Variant");
    this.lowCardinality = lowCardinality;
    this.mapping = map(text.length());
  }

  /** The column for a row of {@code system.columns}. */
  public static SourceColumn column(String name, String nativeType) {
    StoredType stored = of(nativeType);
    return new SourceColumn(
        name, stored.mapping.type, stored.nullable, stored.mapping.arrowType, nativeType);
  }

  static StoredType of(String nativeType) {
    return PARSED.computeIfAbsent(nativeType, StoredType::parse);
  }

  /** The type of a value that is a table's column. */
  static @Nullable StoredType of(Sql value) {
    return value instanceof Sql.Stored stored ? of(stored.column().nativeType()) : null;
  }

  /** The family of a value that is a table's column, and otherwise empty. */
  static String familyOf(Sql value) {
    StoredType stored = of(value);
    return stored == null ? "" : stored.name.family();
  }

  private static StoredType parse(String text) {
    boolean nullable = false;
    boolean lowCardinality = false;
    TypeName name = TypeName.parse(text);
    while (name.family().matches("Nullable|LowCardinality|SimpleAggregateFunction")) {
      nullable |= name.family().equals("Nullable");
      lowCardinality |= name.family().equals("LowCardinality");
      name = TypeName.parse(name.arguments().getLast());
    }
    return new StoredType(text, nullable, lowCardinality, name);
  }

  /** The name without Nullable, LowCardinality and SimpleAggregateFunction around it. */
  TypeName name() {
    return name;
  }

  /** Whether this is a String that has no dictionary, so that a function of it is paid per row. */
  boolean isPlainString() {
    return name.family().equals("String") && !lowCardinality;
  }

  /** Whether each value is stored as a number that stands for one valid text. */
  boolean isEncodedText() {
    return switch (name.family()) {
      case "Enum8", "Enum16", "UUID", "IPv4", "IPv6" -> true;
      default -> false;
    };
  }

  /** The value in its planned type. Text inside a nested value is not yet valid UTF-8. */
  String read(String raw) {
    String value = mapping.reader.apply(raw);
    return mapping.type.equals(Type.VARCHAR) && !isEncodedText() ? Texts.repaired(value) : value;
  }

  /** {@code length}, which falls with each level of nesting, tells lambdas' variables apart. */
  private Mapping map(int length) {
    String family = name.family();
    return switch (family) {
      case "Bool" -> new Mapping(Type.BOOLEAN, "Boolean");
      case "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32" ->
          new Mapping(Type.BIGINT, family);
      case "UInt64" -> new Mapping(Type.HUGEINT, family);
      case "Int128" -> new Mapping(Type.HUGEINT, "Decimal128(38, 0)");
      case "UInt128", "Int256", "UInt256" ->
          new Mapping(Type.HUGEINT, "Decimal128(38, 0)", this::narrowInteger);
      case "Float32" -> new Mapping(Type.REAL, family);
      case "BFloat16" -> new Mapping(Type.REAL, "Float32", raw -> "toFloat32(" + raw + ")");
      case "Float64" -> new Mapping(Type.DOUBLE, family);
      case "Decimal" -> decimal(name.number(0), name.number(1));
      case "String" -> new Mapping(Type.VARCHAR, "Utf8");
      case "Date", "Date32" -> new Mapping(Type.DATE, "Date32");
      case "DateTime" -> timestamp(0);
      case "DateTime64" -> timestamp(name.number(0));
      case "Array" -> list(parse(name.arguments().getFirst()), "e" + length);
      case "Map" -> entries(parse(name.arguments().get(0)), parse(name.arguments().get(1)), length);
      case "Tuple" -> nullable || name.arguments().getFirst().isEmpty() ? text() : struct();
      case "Dynamic", "Variant" ->
          new Mapping(Type.VARCHAR, "Utf8", "if(isNull(%1$s), NULL, toString(%1$s))"::formatted);
      default -> text();
    };
  }

  private static Mapping text() {
    return new Mapping(Type.VARCHAR, "Utf8", raw -> "toString(" + raw + ")");
  }

  private String narrowInteger(String raw) {
    return "accurateCast(" + raw + (nullable ? ", 'Nullable(Int128)')" : ", 'Int128')");
  }

  private static Mapping decimal(int precision, int scale) {
    if (scale >= Type.MAX_PRECISION && precision > Type.MAX_PRECISION) {
      return text();
    }
    Type type = Type.decimal(Math.min(precision, Type.MAX_PRECISION), scale);
    return new Mapping(
        type,
        "Decimal128(" + type.precision() + ", " + scale + ")",
        raw -> precision > Type.MAX_PRECISION ? Numbers.checkedDecimal(raw, type) : raw);
  }

  private static Mapping timestamp(int digits) {
    String unit = TIME_UNITS.get(Math.ceilDiv(digits, 3));
    return new Mapping(Type.TIMESTAMPTZ, "Timestamp(" + unit + ", Some(\"UTC\"))");
  }

  private static Mapping list(StoredType element, String variable) {
    String converted = element.mapping.reader.apply(variable);
    return new Mapping(
        Type.list(element.mapping.type),
        "List(" + element.mapping.arrowType + ")",
        raw ->
            converted.equals(variable)
                ? raw
                : "arrayMap(" + variable + " -> " + converted + ", " + raw + ")");
  }

  private static Mapping entries(StoredType key, StoredType value, int length) {
    UnaryOperator<String> keys = list(key, "k" + length).reader;
    UnaryOperator<String> values = list(value, "v" + length).reader;
    boolean same = keys.apply("").isEmpty() && values.apply("").isEmpty();
    return new Mapping(
        Type.map(key.mapping.type, value.mapping.type),
        "Map(" + key.mapping.arrowType + ", " + value.mapping.arrowType + ")",
        raw ->
            same
                ? raw
                : "mapFromArrays(%s, %s)"
                    .formatted(
                        keys.apply("mapKeys(" + raw + ")"),
                        values.apply("mapValues(" + raw + ")")));
  }

  private Mapping struct() {
    List<Field> fields = new ArrayList<>();
    List<UnaryOperator<String>> readers = new ArrayList<>();
    StringJoiner arrowType = new StringJoiner(", ", "Struct(", ")");
    for (String element : name.arguments()) {
      int split = TypeName.nameLength(element);
      String label =
          split == 0
              ? String.valueOf(fields.size() + 1)
              : Literals.unquote(element.substring(0, split));
      Mapping member = parse(element.substring(split)).mapping;
      fields.add(new Field(label, member.type));
      readers.add(member.reader);
      arrowType.add(label + ": " + member.arrowType);
    }
    boolean same = readers.stream().allMatch(reader -> reader.apply("").isEmpty());
    return new Mapping(
        Type.struct(fields), arrowType.toString(), raw -> same ? raw : tuple(readers, raw));
  }

  private static String tuple(List<UnaryOperator<String>> readers, String raw) {
    StringJoiner members = new StringJoiner(", ", "tuple(", ")");
    for (int i = 0; i < readers.size(); i++) {
      members.add(readers.get(i).apply("tupleElement(" + raw + ", " + (i + 1) + ")"));
    }
    return members.toString();
  }
}
