package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import com.google.re2j.PatternSyntaxException;
import dev.tributary.algebra.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Regular expressions in RE2's syntax, which match in time linear in the text. */
final class RegexFunctions {
  private record Source(String pattern, String flags) {}

  private record Substitution(String pattern, String replacement, String flags) {}

  private record Replacer(RegexSearch search, List<Replacement> parts) {}

  private RegexFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
                "regexp_like",
                "text, text, text? -> boolean",
                "`x ~ p`: whether the pattern matches anywhere. Flags are `i`, `m`, `s` and `U`.",
                bounded(row -> matcher(row, row.text(0), 2).find(0)))
            .refined(checking(2)),
        scalar(
                "regexp_match",
                "text, text, text? -> list",
                "The groups of the first match (the match itself if there are none), or NULL.",
                bounded(RegexFunctions::groups))
            .refined(checking(2)),
        scalar(
                "regexp_replace",
                "text, text, text, text? -> text",
                "Replaces the first match, or all with the flag `g`. `\\1`, `$1` and `${name}` insert a group.",
                bounded(RegexFunctions::replace))
            .refined(checking(3)),
        scalar(
                "regexp_count",
                "text, text, bigint?, text? -> bigint",
                "The number of matches from a position (1), with flags.",
                bounded(RegexFunctions::count))
            .refined(checking(3)));
  }

  private static UnaryOperator<Expr.Call> checking(int flagsIndex) {
    return call -> {
      String flags = Calls.constant(call, flagsIndex) instanceof String given ? given : "";
      compile(
          source(
              call.function().equals("regexp_replace"),
              Calls.constant(call, 1) instanceof String pattern ? pattern : "",
              flags));
      return call;
    };
  }

  private static Source source(boolean replacing, String pattern, String flags) {
    return new Source(pattern, replacing ? flags.replace("g", "") : flags);
  }

  private static RegexSearch matcher(Row row, String text, int flagsIndex) {
    Source source = new Source(row.text(1), row.text(flagsIndex, ""));
    return row.compiled(source, RegexFunctions::compile).in(text);
  }

  private static RegexSearch compile(Source source) {
    if (!source.flags().chars().allMatch(flag -> "imsU".indexOf(flag) >= 0)) {
      throw Errors.invalidValue(
          "The flags " + Errors.quote(source.flags()) + " are not among i, m, s and U");
    }
    String flagged =
        (source.flags().isEmpty() ? "" : "(?" + source.flags() + ")") + source.pattern();
    RegexLimits.checkSize(source.pattern());
    RegexLimits.checkFolding(flagged);
    try {
      return new RegexSearch(flagged);
    } catch (StackOverflowError e) {
      throw RegexLimits.tooLarge(source.pattern());
    } catch (PatternSyntaxException e) {
      throw Errors.invalidValue(
          "The regular expression "
              + Errors.quote(source.pattern())
              + " is invalid: "
              + e.getDescription(),
          e);
    }
  }

  /** RE2/J recurses on long runs of optional parts. */
  private static Definition.Body bounded(Definition.Body body) {
    return row -> {
      try {
        return body.apply(row);
      } catch (StackOverflowError e) {
        throw RegexLimits.tooLarge(row.text(1));
      }
    };
  }

  private static @Nullable List<@Nullable String> groups(Row row) {
    RegexSearch match = matcher(row, row.text(0), 2);
    if (!match.find(0)) {
      return null;
    }
    List<@Nullable String> groups = new ArrayList<>();
    for (int i = Math.min(1, match.groupCount()); i <= match.groupCount(); i++) {
      groups.add(match.group(i));
    }
    return groups;
  }

  /**
   * The next match from {@code from}, passing over an empty one that touches the previous match.
   */
  private static boolean findNext(RegexSearch match, String text, int from, boolean afterMatch) {
    if (!match.find(from)) {
      return false;
    }
    return !afterMatch
        || match.end() > from
        || (from < text.length() && match.find(text.offsetByCodePoints(from, 1)));
  }

  private static long count(Row row) {
    long start = row.integer(2, 1);
    if (start < 1) {
      throw Errors.invalidValue("The position of regexp_count starts at 1");
    }
    String text = Text.slice(row.text(0), start - 1, Long.MAX_VALUE);
    RegexSearch match = matcher(row, text, 3);
    long count = 0;
    for (int from = 0; findNext(match, text, from, count > 0); from = match.end()) {
      count++;
    }
    return count;
  }

  private static String replace(Row row) {
    String text = row.text(0);
    String flags = row.text(3, "");
    Replacer replacer =
        row.compiled(new Substitution(row.text(1), row.text(2), flags), RegexFunctions::replacer);
    RegexSearch match = replacer.search().in(text);
    StringBuilder result = new StringBuilder();
    int copied = 0;
    boolean replaced = false;
    while ((!replaced || flags.contains("g")) && findNext(match, text, copied, replaced)) {
      result.append(text, copied, match.start());
      expand(replacer.parts(), match, result);
      copied = match.end();
      replaced = true;
    }
    return result.append(text, copied, text.length()).toString();
  }

  private static Replacer replacer(Substitution given) {
    RegexSearch search = compile(source(true, given.pattern(), given.flags()));
    return new Replacer(
        search, Replacement.parts(given.replacement(), search.groupCount(), search::indexOf));
  }

  /** A group that took no part is empty. */
  private static void expand(List<Replacement> parts, RegexSearch match, StringBuilder result) {
    for (Replacement part : parts) {
      result.append(part.text());
      result.append(
          part.group() < 0 ? "" : Objects.requireNonNullElse(match.group(part.group()), ""));
      Text.checkLength(result.length());
    }
  }
}
