package dev.tributary.source.sql;

import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Names that occur once in a statement and match no column, because in some sources an alias hides
 * a column of the same name.
 */
final class Aliases {
  private final Set<String> taken = new HashSet<>();
  private int tables;
  private int columns;

  Aliases(List<SourceTable> scanned) {
    for (SourceTable table : scanned) {
      for (SourceColumn column : table.columns()) {
        String name = column.name();
        if (name.length() > 1 && Character.isDigit(name.charAt(1))) {
          int dot = name.indexOf('.');
          taken.add((dot < 0 ? name : name.substring(0, dot)).toLowerCase(Locale.ROOT));
        }
      }
    }
  }

  String table() {
    String name = "t" + tables++;
    return taken.contains(name) ? table() : name;
  }

  String column() {
    String name;
    do {
      name = "c" + columns++;
    } while (taken.contains(name));
    return name;
  }
}
