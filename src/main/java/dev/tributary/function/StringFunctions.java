package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import java.util.List;

final class StringFunctions {
  private StringFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar("||", "printable, printable -> text", "Joins two values as text; NULL if either is.", row -> Text.join("", List.of(row.text(0), row.text(1)))));
  }
}
