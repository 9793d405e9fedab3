package dev.tributary.format.parquet;

import static org.apache.parquet.format.FieldRepetitionType.OPTIONAL;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.SchemaElement;

/**
 * Fields as Parquet's tree, and the splitting of rows into that tree's leaves. Any number of files
 * and threads may share one.
 */
public final class ParquetSchema {
  /** The tree, depth first. */
  final List<SchemaElement> elements = new ArrayList<>();

  final List<Leaf> leaves = new ArrayList<>();

  final ParquetOptions options;
  private final List<Node> columns;

  /** A stored column, with the highest levels that its entries can have. */
  record Leaf(List<String> path, Stored stored, int definition, int repetition) {}

  private interface Node {
    void split(Column column, Levels levels, List<Chunk> chunks);
  }

  private record Place(List<String> path, int definition, int repetition) {
    Place child(String name, FieldRepetitionType kind) {
      if (definition == Byte.MAX_VALUE) {
        throw Stored.refuse(path.getFirst(), "it is nested too deeply");
      }
      return new Place(
          Stream.concat(path.stream(), Stream.of(name)).toList(),
          definition + (kind == REQUIRED ? 0 : 1),
          repetition + (kind == REPEATED ? 1 : 0));
    }
  }

  /** The fields' names must differ. */
  public ParquetSchema(List<Field> fields, ParquetOptions options) {
    this.options = options;
    elements.add(new SchemaElement("schema").setNum_children(fields.size()));
    this.columns = members(fields, new Place(List.of(), 0, 0));
  }

  /** Adds some rows to the chunks, of which there is one for each leaf. */
  void split(List<Column> batch, int[] rows, List<Chunk> chunks) {
    split(columns, batch, Levels.of(rows), chunks);
  }

  private static void split(
      List<Node> nodes, List<Column> columns, Levels levels, List<Chunk> chunks) {
    for (int i = 0; i < nodes.size(); i++) {
      nodes.get(i).split(columns.get(i), levels, chunks);
    }
  }

  private List<Node> members(List<Field> fields, Place parent) {
    if (fields.isEmpty()) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE, "Parquet cannot hold a row or struct without fields");
    }
    Set<String> names = new HashSet<>();
    List<Node> nodes = new ArrayList<>();
    for (Field field : fields) {
      if (!names.add(field.name())) {
        throw Stored.refuse(field.name(), "another one has the same name; give it an alias");
      }
      nodes.add(node(field.name(), field.type(), OPTIONAL, parent));
    }
    return nodes;
  }

  private Node node(String name, Type type, FieldRepetitionType kind, Place parent) {
    Place place = parent.child(name, kind);
    SchemaElement element = new SchemaElement(name).setRepetition_type(kind);
    elements.add(element);
    Node content =
        switch (type.kind()) {
          case LIST -> list(type, element, place);
          case MAP -> map(type.child(0), element, place);
          case STRUCT -> {
            element.setNum_children(type.children().size());
            yield struct(members(type.children(), place));
          }
          default -> leaf(type, element, place);
        };
    if (kind == OPTIONAL) {
      return (column, levels, chunks) -> content.split(column, levels.present(column), chunks);
    }
    return (keys, levels, chunks) -> {
      if (!Arrays.equals(levels.rows(), levels.present(keys).rows())) {
        throw Stored.refuse(place.path.getFirst(), "a map has a NULL key");
      }
      content.split(keys, levels, chunks);
    };
  }

  private Node list(Type type, SchemaElement element, Place place) {
    element.setLogicalType(LogicalType.LIST(new ListType())).setConverted_type(ConvertedType.LIST);
    Place items = repeated("list", 1, element, place);
    return each(node("element", type.child(0), OPTIONAL, items), items);
  }

  private Node map(Type entry, SchemaElement element, Place place) {
    element.setLogicalType(LogicalType.MAP(new MapType())).setConverted_type(ConvertedType.MAP);
    Place entries = repeated("key_value", 2, element, place);
    Node key = node("key", entry.child(0), REQUIRED, entries);
    return each(struct(List.of(key, node("value", entry.child(1), OPTIONAL, entries))), entries);
  }

  private Place repeated(String name, int children, SchemaElement parent, Place place) {
    parent.setNum_children(1);
    elements.add(new SchemaElement(name).setRepetition_type(REPEATED).setNum_children(children));
    return place.child(name, REPEATED);
  }

  private static Node each(Node item, Place place) {
    return (list, levels, chunks) ->
        item.split(list.children().getFirst(), levels.elements(list, place.repetition), chunks);
  }

  private static Node struct(List<Node> members) {
    return (column, levels, chunks) -> split(members, column.children(), levels, chunks);
  }

  private Node leaf(Type type, SchemaElement element, Place place) {
    boolean unsigned = place.path.size() == 1 && options.unsigned().contains(element.getName());
    Stored stored = Stored.describe(type, unsigned, options.timestamps(), element);
    int index = leaves.size();
    leaves.add(new Leaf(place.path, stored, place.definition, place.repetition));
    return (column, levels, chunks) -> chunks.get(index).add(column, levels);
  }
}
