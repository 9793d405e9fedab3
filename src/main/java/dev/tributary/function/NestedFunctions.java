package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists, maps and structs. A map's value is a list of entries, each a list of key and value. */
final class NestedFunctions {
  private NestedFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "item array_element get_field",
                "list, bigint -> T; map, value -> T; struct, text -> T",
                "`x[key]`: a list's element from 1 (or from -1 at the end), a map's value, or a struct's field.",
                NestedFunctions::item)
            .refined(NestedFunctions::typeItem),
        scalar(
                "make_array make_list",
                "T?... -> list",
                "`[a, b]`: a list of the arguments.",
                row -> arguments(row, 0, 1))
            .seesNulls()
            .refined(
                call ->
                    call.arguments().isEmpty()
                        ? Calls.typed(call, Type.list(Type.NULL))
                        : Calls.typed(call, Type.list(call.argument(0).type()))),
        scalar(
            "cardinality array_length list_length",
            "list -> bigint; map -> bigint",
            "The number of elements or entries.",
            row -> (long) row.list(0).size()),
        scalar(
                "array_has array_contains list_has list_contains",
                "list, value -> boolean",
                "Whether the list holds the value.",
                row -> position(row) != null)
            .refined(NestedFunctions::onElementType),
        scalar(
                "array_position list_position",
                "list, value -> bigint",
                "Where the list first holds the value, from 1, or NULL.",
                NestedFunctions::position)
            .refined(NestedFunctions::onElementType),
        scalar(
            "array_to_string array_join",
            "list, text -> text",
            "The elements that are not NULL, joined by a separator.",
            row ->
                Text.join(
                    row.text(1),
                    row.list(0).stream()
                        .filter(Objects::nonNull)
                        .map(element -> Values.format(element, row.type(0).child(0)))
                        .toList())),
        scalar(
                "named_struct",
                "text, any... -> struct",
                "A struct of constant names and values, in turn.",
                row -> arguments(row, 1, 2))
            .seesNulls()
            .refined(NestedFunctions::typeStruct),
        entryParts("map_keys", "A map's keys, as a list.", 0),
        entryParts("map_values", "A map's values, as a list.", 1));
  }

  private static Definition entryParts(String name, String summary, int part) {
    return scalar(
            name,
            "map -> list",
            summary,
            row -> row.list(0).stream().map(entry -> ((List<?>) entry).get(part)).toList())
        .refined(
            call -> Calls.typed(call, Type.list(call.argument(0).type().child(0).child(part))));
  }

  private static List<@Nullable Object> arguments(Row row, int first, int step) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = first; i < row.count(); i += step) {
      values.add(row.nullable(i));
    }
    return values;
  }

  private static Expr.Call typeItem(Expr.Call call) {
    Type container = call.argument(0).type();
    if (container.kind() == Type.Kind.LIST) {
      return Calls.typed(call, container.child(0));
    }
    if (container.kind() == Type.Kind.MAP) {
      Type value = container.child(0).child(1);
      Type key = commonWith(container.child(0).child(0), call.argument(1));
      return Calls.of(
          "item",
          value,
          call.argument(0).castTo(Type.map(key, value)),
          call.argument(1).castTo(key));
    }
    if (!(Calls.constant(call, 1) instanceof String name)) {
      throw Errors.invalidSql("a field's name must be a constant");
    }
    List<Field> alike =
        container.children().stream().filter(f -> f.name().equalsIgnoreCase(name)).toList();
    for (Field field : alike) {
      if (alike.size() == 1 || field.name().equals(name)) {
        return Calls.of("item", field.type(), call.argument(0), Expr.of(field.name()));
      }
    }
    throw Errors.invalidSql("there is no field " + Errors.quote(name));
  }

  private static @Nullable Object item(Row row) {
    List<?> members = row.list(0);
    if (row.type(0).kind() == Type.Kind.STRUCT) {
      return members.get(row.type(0).children().indexOf(new Field(row.text(1), row.resultType())));
    }
    if (row.type(0).kind() == Type.Kind.LIST) {
      long index = row.integer(1) < 0 ? members.size() + row.integer(1) : row.integer(1) - 1;
      return index >= 0 && index < members.size() ? members.get((int) index) : null;
    }
    for (Object member : members) {
      if (member instanceof List<?> entry && Values.compare(entry.get(0), row.value(1)) == 0) {
        return entry.get(1);
      }
    }
    return null;
  }

  private static Expr.Call onElementType(Expr.Call call) {
    Type element = commonWith(call.argument(0).type().child(0), call.argument(1));
    return Calls.of(
        call.function(),
        call.type(),
        call.argument(0).castTo(Type.list(element)),
        call.argument(1).castTo(element));
  }

  private static Type commonWith(Type member, Expr sought) {
    Type common = Coercion.common(member, sought.type());
    if (common == null) {
      throw Errors.invalidSql(member + " cannot be compared with " + sought.type());
    }
    return Coercion.orText(common);
  }

  private static @Nullable Long position(Row row) {
    for (int i = 0; i < row.list(0).size(); i++) {
      if (Values.compare(row.list(0).get(i), row.value(1)) == 0) {
        return i + 1L;
      }
    }
    return null;
  }

  private static Expr.Call typeStruct(Expr.Call call) {
    List<Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (int i = 0; i < call.arguments().size(); i += 2) {
      if (i + 1 == call.arguments().size()
          || !(Calls.constant(call, i) instanceof String name)
          || !names.add(name)) {
        throw Errors.invalidSql("it takes pairs of a distinct constant name and a value");
      }
      fields.add(new Field(name, call.argument(i + 1).type()));
    }
    return Calls.typed(call, Type.struct(fields));
  }
}
