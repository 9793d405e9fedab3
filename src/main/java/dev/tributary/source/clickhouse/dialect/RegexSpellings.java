package dev.tributary.source.clickhouse.dialect;

import dev.tributary.function.PlainRegex;
import dev.tributary.function.Replacement;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Spellings;
import org.jspecify.annotations.Nullable;

/** Regular expressions that are constant, {@linkplain PlainRegex plain} and without flags. */
final class RegexSpellings {
  private RegexSpellings() {}

  static void addTo(Spellings spellings) {
    spellings
        .add("regexp_like", RegexSpellings::like)
        .add("regexp_replace", RegexSpellings::replace);
  }

  private static @Nullable String like(Call call) {
    PlainRegex pattern = pattern(call);
    return pattern == null || !hasFlags(call, 2, "")
        ? null
        : "match(" + call.text(0) + ", " + Literals.string(pattern.text()) + ")";
  }

  /** Engines differ in where they find empty matches, so the pattern must have none. */
  private static @Nullable String replace(Call call) {
    PlainRegex pattern = pattern(call);
    boolean all = hasFlags(call, 3, "g");
    if (pattern == null
        || !pattern.takesText()
        || !(all || hasFlags(call, 3, ""))
        || !(call.value(2) instanceof String replacement)) {
      return null;
    }
    StringBuilder written = new StringBuilder();
    for (Replacement part : Replacement.parts(replacement, pattern.groups(), _ -> null)) {
      if (part.group() > 9) {
        return null;
      }
      written.append(part.text().replace("\\", "\\\\"));
      written.append(part.group() < 0 ? "" : "\\" + part.group());
    }
    return "replaceRegexp%s(%s, %s, %s)"
        .formatted(
            all ? "All" : "One",
            call.text(0),
            Literals.string(pattern.text()),
            Literals.string(written.toString()));
  }

  /** With no bare literal, ClickHouse takes none of its own shortcuts, and RE2 alone decides. */
  private static @Nullable PlainRegex pattern(Call call) {
    return call.value(1) instanceof String pattern ? PlainRegex.of(pattern, true) : null;
  }

  private static boolean hasFlags(Call call, int index, String flags) {
    return flags.equals(index < call.arity() ? call.value(index) : "");
  }
}
