package dev.tributary.source.parquet;

/**
 * Something in a file cannot be read. {@link ParquetFile} adds the source's and the file's name.
 */
final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unreadable(String reason) {
    super(reason);
  }

  static Unreadable damaged(String what) {
    return new Unreadable("the file is damaged (" + what + ")");
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw damaged(otherwise);
    }
  }

  Unreadable in(String column) {
    return new Unreadable("column '" + column + "': " + getMessage());
  }
}
