package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import org.jspecify.annotations.Nullable;

/** Lists, maps and structs, none of which can be NULL in ClickHouse. */
final class NestedSpellings {
  private NestedSpellings() {}

  static void addTo(Spellings spellings) {
    spellings
        .add("item", NestedSpellings::item)
        .add("cardinality", "toInt64(length({0}))")
        .add("array_has", NestedSpellings::seeksExactly, "has({0}, {1})")
        .add("map_keys", "mapKeys({0})")
        .add("map_values", "mapValues({0})");
  }

  private static boolean seeksExactly(Call call) {
    return call.value(1) instanceof String text && Texts.isIntact(text);
  }

  /** ClickHouse gives a default value, not NULL, for a missing element. */
  private static @Nullable String item(Call call) {
    String container = call.text(0);
    String element = "arrayElement(" + container + ", " + call.text(1) + ")";
    String value = null;
    if (call.type(0).kind() == Type.Kind.STRUCT && call.value(1) instanceof String name) {
      int position = call.type(0).children().indexOf(new Field(name, call.type())) + 1;
      value = "tupleElement(" + container + ", " + position + ")";
    } else if (call.type().isNested()) {
      return null;
    } else if (call.type(0).kind() == Type.Kind.MAP) {
      String present = "mapContains(" + container + ", " + call.text(1) + ")";
      value = seeksExactly(call) ? "if(" + present + ", " + element + ", NULL)" : null;
    } else if (call.value(1) instanceof Long index && index != 0 && index == index.intValue()) {
      value = "if(length(" + container + ") >= " + Math.abs(index) + ", " + element + ", NULL)";
    }
    return value != null && call.type().equals(Type.VARCHAR) ? Texts.repaired(value) : value;
  }
}
