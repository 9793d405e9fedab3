package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNullElse;

import dev.tributary.batch.Type;
import dev.tributary.source.parquet.Node.Levels;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** A footer's schema as nodes, by the format's rules for the older forms of lists and maps too. */
final class SchemaTree {
  private static final int MAX_DEPTH = 128;

  private final Iterator<SchemaElement> elements;
  private int leaves;

  /** An element with those below it. */
  private record Branch(SchemaElement element, List<Branch> children, int leaf) {
    boolean isRepeated() {
      return element.repetition_type == FieldRepetitionType.REPEATED;
    }

    boolean wrapsRepeated() {
      return children.size() == 1 && children.getFirst().isRepeated();
    }
  }

  final List<Node> columns;

  SchemaTree(List<SchemaElement> schema) {
    this.elements = schema.iterator();
    this.columns = members(branch(0), new Levels(0, 0, 0));
    require(!elements.hasNext(), "the schema is not a tree");
  }

  int leaves() {
    return leaves;
  }

  private Branch branch(int depth) {
    require(elements.hasNext(), "the schema is not a tree");
    if (depth > MAX_DEPTH) {
      throw new Unreadable("a column is nested more than " + MAX_DEPTH + " deep");
    }
    SchemaElement element = elements.next();
    List<Branch> children = new ArrayList<>();
    for (int i = 0; i < element.num_children; i++) {
      Branch child = branch(depth + 1);
      // A group without members holds nothing.
      if (child.leaf >= 0 || !child.children.isEmpty()) {
        children.add(child);
      }
    }
    boolean isLeaf = depth > 0 && element.num_children <= 0 && element.type != null;
    return new Branch(element, children, isLeaf ? leaves++ : -1);
  }

  private static List<Node> members(Branch group, Levels levels) {
    List<Node> members = group.children.stream().map(child -> field(child, levels)).toList();
    Set<String> names = new HashSet<>();
    for (Node member : members) {
      if (!names.add(member.name())) {
        throw new Unreadable("two columns are named '" + member.name() + "'");
      }
    }
    return members;
  }

  private static Node field(Branch branch, Levels parent) {
    if (branch.isRepeated()) {
      return list(branch, content(branch, repeated(parent)), parent);
    }
    boolean optional = branch.element.repetition_type == FieldRepetitionType.OPTIONAL;
    return content(
        branch, new Levels(parent.repetition(), parent.row(), parent.value() + (optional ? 1 : 0)));
  }

  private static Levels repeated(Levels parent) {
    return new Levels(parent.repetition() + 1, parent.value() + 1, parent.value() + 1);
  }

  private static Node content(Branch branch, Levels levels) {
    SchemaElement element = branch.element;
    if (branch.leaf >= 0) {
      Meaning meaning = Meaning.of(element);
      Node.Leaf leaf = new Node.Leaf(branch.leaf, meaning, levels);
      return new Node(element.name, id(element), meaning.type(), List.of(), levels, leaf);
    }
    LogicalType logical = requireNonNullElse(element.logicalType, new LogicalType());
    ConvertedType converted = element.converted_type;
    if (branch.wrapsRepeated() && (logical.isSetLIST() || converted == ConvertedType.LIST)) {
      return list(branch, element(branch, repeated(levels)), levels);
    }
    if (branch.wrapsRepeated()
        && (logical.isSetMAP()
            || converted == ConvertedType.MAP
            || converted == ConvertedType.MAP_KEY_VALUE)) {
      Node entry = struct(branch.children.getFirst(), repeated(levels));
      List<Node> pair = entry.children();
      if (pair.size() == 2) {
        Type map = Type.map(pair.getFirst().type(), pair.getLast().type());
        return group(branch, map, List.of(entry), levels);
      }
      return list(branch, pair.size() == 1 ? pair.getFirst() : entry, levels);
    }
    return struct(branch, levels);
  }

  private static Node element(Branch list, Levels levels) {
    Branch repeated = list.children.getFirst();
    String name = repeated.element.name;
    boolean isElement =
        repeated.children.size() != 1
            || repeated.wrapsRepeated()
            || "array".equals(name)
            || (list.element.name + "_tuple").equals(name);
    return isElement ? content(repeated, levels) : field(repeated.children.getFirst(), levels);
  }

  private static Node list(Branch branch, Node element, Levels levels) {
    return group(branch, Type.list(element.type()), List.of(element), levels);
  }

  private static Node struct(Branch branch, Levels levels) {
    require(branch.leaf < 0, "a map has no entries");
    List<Node> members = members(branch, levels);
    return group(branch, Type.struct(Node.fields(members)), members, levels);
  }

  private static Node group(Branch branch, Type type, List<Node> children, Levels levels) {
    SchemaElement element = branch.element;
    return new Node(element.name, id(element), type, children, levels, children.getFirst().leaf);
  }

  private static @Nullable Integer id(SchemaElement element) {
    return element.isSetField_id() ? element.field_id : null;
  }
}
