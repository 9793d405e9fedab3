package dev.tributary.source.relational;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a result, as the server sent it. Each result begins with a part that has no rows. */
final class Rows {
  private final int result;
  private final List<Shape> shapes;
  private final Wire.Format format;
  private final byte[] bytes;

  /** Each cell's start and length, row by row. NULL has a length of -1. */
  private final int[] cells;

  private final int wireBytes;

  Rows(
      int result,
      List<Shape> shapes,
      Wire.Format format,
      byte[] bytes,
      int[] cells,
      int wireBytes) {
    this.result = result;
    this.shapes = shapes;
    this.format = format;
    this.bytes = bytes;
    this.cells = cells;
    this.wireBytes = wireBytes;
  }

  /** Which of the request's results this belongs to, from 0. */
  int result() {
    return result;
  }

  List<Shape> shapes() {
    return shapes;
  }

  int count() {
    return cells.length / 2 / shapes.size();
  }

  /** How much was received since the part before. */
  int wireBytes() {
    return wireBytes;
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int row, int column) {
    return cells[2 * (row * shapes.size() + column)];
  }

  int length(int row, int column) {
    return cells[2 * (row * shapes.size() + column) + 1];
  }

  /** The text of a cell that was sent in another form. Null for any other, and for NULL. */
  byte @Nullable [] converted(int row, int column) {
    int length = length(row, column);
    return length < 0 ? null : format.text(shapes.get(column), bytes, start(row, column), length);
  }

  /** The rows of one result that was sent as text, with NULL as empty text. */
  static List<List<String>> texts(List<Rows> parts, int result) {
    List<List<String>> texts = new ArrayList<>();
    for (Rows part : parts) {
      for (int row = 0; part.result == result && row < part.count(); row++) {
        List<String> cells = new ArrayList<>();
        for (int column = 0; column < part.shapes.size(); column++) {
          int length = Math.max(0, part.length(row, column));
          cells.add(new String(part.bytes, part.start(row, column), length, UTF_8));
        }
        texts.add(cells);
      }
    }
    return texts;
  }
}
