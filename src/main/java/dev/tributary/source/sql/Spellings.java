package dev.tributary.source.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An allow-list of functions by canonical name. The first spelling that fits a call is used, and a
 * call that none fits stays local. It is filled once and only read from then on.
 */
public final class Spellings {
  private final Map<String, List<Spelling>> byName = new HashMap<>();

  /**
   * Adds a spelling. An aggregate's must itself honour or decline DISTINCT, FILTER and ORDER BY.
   */
  public Spellings add(String function, Spelling spelling) {
    byName.computeIfAbsent(function, name -> new ArrayList<>()).add(spelling);
    return this;
  }

  /** Adds a template, as {@link Spelling#of} describes. */
  public Spellings add(String function, String template) {
    return add(function, Spelling.of(template));
  }

  public Spellings add(String function, Predicate<Call> when, Spelling spelling) {
    return add(function, call -> when.test(call) ? spelling.write(call) : null);
  }

  public Spellings add(String function, Predicate<Call> when, String template) {
    return add(function, when, Spelling.of(template));
  }

  /** Adds AND, OR, NOT, IS [NOT] NULL, CASE and COALESCE as the standard spells them. */
  public Spellings addLogic() {
    return add("and", call -> "(" + call.joined(" AND ") + ")")
        .add("or", call -> "(" + call.joined(" OR ") + ")")
        .add("not", "(NOT {0})")
        .add("is_null", "({0} IS NULL)")
        .add("is_not_null", "({0} IS NOT NULL)")
        .add("coalesce", call -> !call.type().isNested(), "COALESCE({*})")
        .add("case", call -> !call.type().isNested(), Spellings::searchedCase);
  }

  /**
   * The functions that are pushed, at least for some arguments. Names that start with {@code $} are
   * a dialect's own, and are left out.
   */
  public SortedSet<String> names() {
    SortedSet<String> names = new TreeSet<>(byName.keySet());
    names.removeIf(name -> name.startsWith("$"));
    return names;
  }

  /** The call's text, or null if no spelling fits. */
  public @Nullable String write(Call call) {
    for (Spelling spelling : byName.getOrDefault(call.function(), List.of())) {
      String text = spelling.write(call);
      if (text != null) {
        return text;
      }
    }
    return null;
  }

  /** CASE as the standard spells it. */
  public static String searchedCase(Call call) {
    StringBuilder text = new StringBuilder("(CASE");
    for (int i = 0; i + 1 < call.arity(); i += 2) {
      text.append(" WHEN ").append(call.text(i)).append(" THEN ").append(call.text(i + 1));
    }
    return text.append(" ELSE ").append(call.text(call.arity() - 1)).append(" END)").toString();
  }
}
