package dev.tributary.source.iceberg;

import dev.tributary.batch.Type;
import dev.tributary.source.parquet.Node;
import dev.tributary.source.parquet.Wanted;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds fields in one Parquet file: by id, or else by the table's mapping of names. A field that a
 * data file lacks has its partition's value, or its initial default, or is NULL.
 *
 * @param spec null for a delete file, which must have each field
 */
record FieldMapping(
    ContentFile<?> file, @Nullable PartitionSpec spec, @Nullable NameMapping names) {
  List<Wanted> wanted(List<NestedField> fields, List<Node> nodes) {
    if (names == null && !fields.isEmpty() && nodes.stream().allMatch(node -> node.id() == null)) {
      throw fault("has no field ids, and the table has no schema.name-mapping.default");
    }
    return fields.stream()
        .map(
            field ->
                nodes.stream()
                    .filter(node -> is(node, field))
                    .findFirst()
                    .map(node -> stored(field, node))
                    .orElseGet(() -> absent(field)))
        .toList();
  }

  private boolean is(Node node, NestedField field) {
    Integer id = node.id();
    if (id != null) {
      return id == field.fieldId();
    }
    MappedField mapped = names == null ? null : names.find(field.fieldId());
    return mapped != null && mapped.names().contains(node.name());
  }

  private Wanted stored(NestedField field, Node node) {
    Type type = Columns.type(field.type());
    if (!type.isNested() || type.kind() != node.type().kind()) {
      // Some writers leave a UUID's 16 bytes without their annotation.
      return new Wanted.Stored(
          field.type().typeId() == TypeID.UUID ? node.asUuid() : node, type, List.of());
    }
    List<NestedField> children = Columns.children(field.type());
    Node inner = node.children().getFirst();
    return new Wanted.Stored(
        node,
        type,
        switch (type.kind()) {
          case LIST -> List.of(stored(children.getFirst(), inner));
          case MAP -> {
            Wanted key = stored(children.getFirst(), inner.children().getFirst());
            Wanted value = stored(children.getLast(), inner.children().getLast());
            yield List.of(new Wanted.Stored(inner, type.child(0), List.of(key, value)));
          }
          default -> wanted(children, node.children());
        });
  }

  private Wanted absent(NestedField field) {
    int part = spec == null ? -1 : TableFile.identity(spec, field.fieldId());
    Object value = part < 0 ? field.initialDefault() : file.partition().get(part, Object.class);
    if (spec == null || (value == null && field.isRequired())) {
      throw fault("lacks the required field '" + field.name() + "'");
    }
    try {
      return new Wanted.Constant(Columns.value(field.type(), value), Columns.type(field.type()));
    } catch (ArithmeticException e) {
      throw fault("has a value of '" + field.name() + "' outside the years 1678 to 2261");
    }
  }

  private TableException fault(String what) {
    return new TableException(file.location() + " " + what);
  }
}
