package dev.tributary.source.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** See {@link Spelling#of}. */
final class Template implements Spelling {
  /** Plain text at the even positions, and the names of placeholders at the odd ones. */
  private final List<String> parts;

  private final int arity;
  private final boolean takesAll;
  private final boolean takesDistinct;
  private final boolean takesFilter;

  Template(String template) {
    parts = List.of(template.split("[{}]", -1));
    takesAll = template.contains("{*}");
    takesDistinct = template.contains("{distinct}");
    takesFilter = template.contains("{filter}");
    int count = 10;
    while (count > 0 && !template.contains("{" + (count - 1) + "}")) {
      count--;
    }
    arity = count;
  }

  @Override
  public @Nullable String write(Call call) {
    Sql filter = call.filter();
    if ((takesAll ? call.arity() < arity : call.arity() != arity)
        || (call.distinct() && !takesDistinct)
        || (filter != null && !takesFilter)
        || !call.order().isEmpty()) {
      return null;
    }
    StringBuilder text = new StringBuilder(parts.getFirst());
    for (int i = 1; i < parts.size(); i += 2) {
      String name = parts.get(i);
      text.append(
          switch (name) {
            case "*" -> call.joined(", ");
            case "distinct" -> call.distinct() ? "DISTINCT " : "";
            case "filter" -> filter == null ? "" : " FILTER (WHERE " + filter.text() + ")";
            default -> call.text(Integer.parseInt(name));
          });
      text.append(parts.get(i + 1));
    }
    return text.toString();
  }
}
