package dev.tributary.source.mongo;

import dev.tributary.batch.Type;
import dev.tributary.source.mongo.Stored.Kind;
import dev.tributary.source.mongo.Stored.Member;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBinarySubType;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the values at one place in a collection's documents. A declaration settles its
 * type, then a validator, then the most frequent kind in the sample.
 *
 * <p>It outlives a sample, so a rare field stays a column, and a number stays as wide as it was.
 */
final class Shape {
  /** A document with more fields uses them as keys, and is read as ANY. */
  static final int MAX_FIELDS = 1000;

  private static final int MAX_DEPTH = 16;

  /** For a decimal of which no value has been seen, as in {@code CAST(x AS DECIMAL)}. */
  private static final int USUAL_SCALE = 10;

  private static final int MAX_SCALE = 34;

  private final int depth;
  private final Map<String, Shape> fields = new LinkedHashMap<>();
  private final Map<Kind, Long> votes = new EnumMap<>(Kind.class);
  private final Set<Kind> everSeen = EnumSet.noneOf(Kind.class);
  private final Set<Kind> validated = EnumSet.noneOf(Kind.class);
  private @Nullable Shape element;
  private @Nullable Stored declared;

  /** STRUCT or LIST, if something within it is declared. */
  private @Nullable Kind container;

  private Kind chosen = Kind.ANY;
  private int scale = -1;
  private boolean tooWide;

  Shape() {
    this(0);
  }

  private Shape(int depth) {
    this.depth = depth;
  }

  /** Whether the path is well-formed, and agrees with the earlier declarations. */
  boolean declare(String path, Stored stored) {
    Shape place = this;
    // A backslash keeps a dot within a name.
    for (String step : path.split("(?<!\\\\)\\.|(?=\\[])", -1)) {
      Kind needed = step.equals("[]") ? Kind.LIST : Kind.STRUCT;
      if (step.isEmpty()
          || place.depth >= MAX_DEPTH
          || place.declared != null
          || (needed == Kind.LIST && place.depth == 0)
          || (place.container != null && place.container != needed)) {
        return false;
      }
      place.container = needed;
      place = needed == Kind.LIST ? place.element() : place.field(step.replace("\\.", "."));
    }
    boolean free = place.container == null && place.declared == null;
    place.declared = stored;
    return free;
  }

  /** Forgets the last sample's counts and the last validator. */
  void restart() {
    votes.clear();
    validated.clear();
    fields.values().forEach(Shape::restart);
    if (element != null) {
      element.restart();
    }
  }

  /** Takes in a {@code $jsonSchema}. */
  void validate(BsonDocument schema) {
    BsonValue types = schema.get("bsonType", schema.get("type", new BsonArray()));
    for (BsonValue name : types instanceof BsonArray several ? several : List.of(types)) {
      if (name instanceof BsonString text && !text.getValue().equals("null")) {
        validated.add(kindNamed(text.getValue()));
      }
    }
    if (depth < MAX_DEPTH && schema.get("properties") instanceof BsonDocument properties) {
      properties.forEach((name, inner) -> field(name).validate(inner.asDocument()));
    }
    if (depth < MAX_DEPTH && schema.get("items") instanceof BsonDocument items) {
      element().validate(items);
    }
  }

  void add(BsonValue value) {
    if (value.isNull() || declared != null) {
      return;
    }
    Kind kind = kindOf(value);
    votes.merge(kind, 1L, Long::sum);
    everSeen.add(kind);
    if (value.isDecimal128()) {
      Decimal128 number = value.asDecimal128().getValue();
      scale = Math.max(scale, number.isFinite() ? Math.max(Bson.decimal(number).scale(), 0) : 0);
    } else if (depth < MAX_DEPTH && value.isArray()) {
      value.asArray().forEach(element()::add);
    } else if (depth < MAX_DEPTH && value.isDocument()) {
      value.asDocument().forEach(this::addField);
    }
  }

  private void addField(String name, BsonValue value) {
    if (fields.size() < MAX_FIELDS || fields.containsKey(name)) {
      field(name).add(value);
    } else {
      tooWide = true;
    }
  }

  boolean isTooWide() {
    return tooWide;
  }

  /** The fields, in the order in which they became known. */
  List<Member> members() {
    return fields.entrySet().stream()
        .map(field -> new Member(field.getKey(), field.getValue().stored()))
        .toList();
  }

  private Stored stored() {
    if (declared != null) {
      return declared;
    }
    chosen = container != null ? container : choose();
    return switch (chosen) {
      case STRUCT ->
          fields.isEmpty() || (tooWide && container == null)
              ? Stored.of(Kind.ANY)
              : Stored.struct(members());
      case LIST -> Stored.list(element == null ? Stored.of(Kind.ANY) : element.stored());
      case DECIMAL ->
          Stored.decimal(Type.MAX_PRECISION, scale < 0 ? USUAL_SCALE : Math.min(scale, MAX_SCALE));
      default -> Stored.of(chosen);
    };
  }

  private Kind choose() {
    if (!validated.isEmpty()) {
      List<Kind> allowed = validated.stream().map(k -> widened(k, validated)).distinct().toList();
      return allowed.size() > 1 ? Kind.ANY : refined(allowed.getFirst());
    }
    Map<Kind, Long> totals = new EnumMap<>(Kind.class);
    votes.forEach((kind, count) -> totals.merge(widened(kind, everSeen), count, Long::sum));
    return totals.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(chosen);
  }

  /** A validator has one name for bytes and UUIDs, and one for every number. */
  private Kind refined(Kind allowed) {
    if (allowed == Kind.BINARY && everSeen.equals(Set.of(Kind.UUID))) {
      return Kind.UUID;
    }
    return allowed == Kind.DOUBLE && everSeen.contains(Kind.DECIMAL) ? Kind.DECIMAL : allowed;
  }

  /** Integers go with the fractions that stand beside them. */
  private static Kind widened(Kind kind, Set<Kind> all) {
    if (kind == Kind.BIGINT && all.contains(Kind.DECIMAL)) {
      return Kind.DECIMAL;
    }
    return kind == Kind.BIGINT && all.contains(Kind.DOUBLE) ? Kind.DOUBLE : kind;
  }

  private Shape field(String name) {
    return fields.computeIfAbsent(name, _ -> new Shape(depth + 1));
  }

  private Shape element() {
    if (element == null) {
      element = new Shape(depth + 1);
    }
    return element;
  }

  private static Kind kindOf(BsonValue value) {
    boolean uuid =
        value.isBinary()
            && value.asBinary().getType() == BsonBinarySubType.UUID_STANDARD.getValue();
    return uuid ? Kind.UUID : kindNamed(Bson.typeName(value.getBsonType()));
  }

  private static Kind kindNamed(String bsonType) {
    return switch (bsonType) {
      case "bool", "boolean" -> Kind.BOOLEAN;
      case "int", "long" -> Kind.BIGINT;
      case "double", "number" -> Kind.DOUBLE;
      case "decimal" -> Kind.DECIMAL;
      case "string" -> Kind.VARCHAR;
      case "objectId" -> Kind.OBJECTID;
      case "binData" -> Kind.BINARY;
      case "date" -> Kind.TIMESTAMPTZ;
      case "array" -> Kind.LIST;
      case "object" -> Kind.STRUCT;
      default -> Kind.ANY;
    };
  }
}
