package dev.tributary.source.parquet;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a file, or a part of one. A LIST has its element as its one child, a MAP a STRUCT of
 * key and value, and a STRUCT its members, whichever of Parquet's forms the file uses.
 */
public final class Node {
  private final String name;
  private final @Nullable Integer id;
  private final Type type;
  private final List<Node> children;

  final Levels levels;

  /** The first leaf below, from whose levels this one's rows are told. */
  final Leaf leaf;

  /**
   * How to read a node's rows from the levels of a leaf's entries.
   *
   * @param repetition an entry starts a row if its repetition level is at most this
   * @param row and its definition level is at least this
   * @param value the row is not NULL if its definition level is at least this
   */
  record Levels(int repetition, int row, int value) {}

  /** A stored column, by its number in the file. */
  record Leaf(int index, Meaning meaning, Levels levels) {}

  Node(
      String name, @Nullable Integer id, Type type, List<Node> children, Levels levels, Leaf leaf) {
    this.name = name;
    this.id = id;
    this.type = type;
    this.children = children;
    this.levels = levels;
    this.leaf = leaf;
  }

  public String name() {
    return name;
  }

  /** Its field id, if the writer gave it one. */
  public @Nullable Integer id() {
    return id;
  }

  public Type type() {
    return type;
  }

  public List<Node> children() {
    return children;
  }

  /** This node as a UUID, if it is 16 plain bytes. */
  public Node asUuid() {
    Meaning uuid = leaf.meaning().asUuid();
    return type.isNested()
        ? this
        : new Node(name, id, uuid.type(), children, levels, new Leaf(leaf.index(), uuid, levels));
  }

  static List<Field> fields(List<Node> nodes) {
    return nodes.stream().map(node -> new Field(node.name, node.type)).toList();
  }
}
