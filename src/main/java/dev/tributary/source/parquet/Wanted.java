package dev.tributary.source.parquet;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Schemas;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a column of a read, or a member of one, comes from. */
public sealed interface Wanted {
  Type type();

  /**
   * A node's values, in a type to which they can be {@linkplain Widening widened}.
   *
   * @param children one for each of the type's children; those that are stored come from the node's
   */
  record Stored(Node node, Type type, List<Wanted> children) implements Wanted {}

  /** The same in every row, boxed as the type says. */
  record Constant(@Nullable Object value, Type type) implements Wanted {}

  /** A node in this type. Members are matched by name, and those that it lacks are NULL. */
  static Wanted byName(Node node, Type type) {
    if (type.kind() == Type.Kind.STRUCT && node.type().kind() == Type.Kind.STRUCT) {
      return new Stored(node, type, byName(node.children(), type.children()));
    }
    if (!type.isNested() || type.kind() != node.type().kind()) {
      return new Stored(node, type, List.of());
    }
    Node child = node.children().getFirst();
    if (type.kind() == Type.Kind.LIST) {
      return new Stored(node, type, List.of(byName(child, type.child(0))));
    }
    Type entry = type.child(0);
    List<Wanted> pair =
        List.of(
            byName(child.children().getFirst(), entry.child(0)),
            byName(child.children().getLast(), entry.child(1)));
    return new Stored(node, type, List.of(new Stored(child, entry, pair)));
  }

  /** For each field the node of its name, or NULL. */
  static List<Wanted> byName(List<Node> nodes, List<Field> fields) {
    int[] found = Schemas.match(fields, Node.fields(nodes));
    return IntStream.range(0, fields.size())
        .mapToObj(
            i ->
                found[i] < 0
                    ? new Constant(null, fields.get(i).type())
                    : byName(nodes.get(found[i]), fields.get(i).type()))
        .toList();
  }
}
