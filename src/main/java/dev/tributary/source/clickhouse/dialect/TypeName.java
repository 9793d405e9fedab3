package dev.tributary.source.clickhouse.dialect;

import java.util.ArrayList;
import java.util.List;

/**
 * A type as {@code system.columns} prints it, split at its outermost parentheses and commas.
 *
 * @param arguments as printed: types, numbers, {@code 'label' = 1} or {@code name Type}
 */
record TypeName(String family, List<String> arguments) {
  static TypeName parse(String text) {
    int open = text.indexOf('(');
    if (open < 0) {
      return new TypeName(text.strip(), List.of());
    }
    List<String> arguments = new ArrayList<>();
    int depth = 0;
    int start = open + 1;
    for (int i = start; i < text.length() && depth >= 0; i++) {
      char symbol = text.charAt(i);
      switch (symbol) {
        case '\'', '`' -> i = Literals.closingQuote(text, i);
        case '(' -> depth++;
        case ')' -> depth--;
        default -> {}
      }
      if (depth < 0 || (depth == 0 && symbol == ',')) {
        arguments.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    return new TypeName(text.substring(0, open).strip(), List.copyOf(arguments));
  }

  int number(int index) {
    return Integer.parseInt(arguments.get(index));
  }

  /** The length of the name that a tuple's element starts with, or 0 if it has none. */
  static int nameLength(String element) {
    if (element.startsWith("`")) {
      return Literals.closingQuote(element, 0) + 1;
    }
    int space = element.indexOf(' ');
    int open = element.indexOf('(');
    return space < 0 || (open >= 0 && open < space) ? 0 : space;
  }
}
