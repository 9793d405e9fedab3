package dev.tributary.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Names the construct of another dialect at which the grammar stopped. */
final class ForeignSyntax {
  /** How many tokens before the one that stopped the grammar a construct may start. */
  private static final int REACH = 8;

  /**
   * {@code tokens} matches lower-case tokens that each end in a space, with a string as one quote.
   * In {@code name}, %s stands for its first group.
   */
  private record Construct(Pattern tokens, String name) {
    Construct(String tokens, String name) {
      this(Pattern.compile(tokens + " "), name);
    }
  }

  private static final List<Construct> CONSTRUCTS =
      List.of(
          new Construct("(lateral|tablesample|into|collate|similar to|similar)", "%s"),
          new Construct("(- > >|- >|@ >|< @|< <|> >|& &|= >|[\\^&|#])", "The operator %s"),
          new Construct("(time|timetz|uuid|json|jsonb) '", "The type %s"),
          new Construct("\\* (except|exclude|replace|rename|ilike) (?:\\( )?\\S+", "* %s"),
          new Construct("(union|intersect|except) (?:all |distinct )?by name", "%s BY NAME"),
          new Construct("(pivot|unpivot|match_recognize) \\( \\S+ \\S+", "%s"),
          new Construct("(with ties|with fill|with totals|with rollup|with cube)", "%s"),
          new Construct("(between symmetric|for update|for share|as materialized) \\S*", "%s"),
          new Construct("(prewhere|settings|sample|format|regexp|rlike|glob) [\\w'(]\\S*", "%s"),
          new Construct("(cross apply|outer apply|any (?:left |right |inner )?join)", "%s"),
          new Construct("select (top) \\S+", "%s"),
          new Construct("limit \\S+ (by)", "LIMIT … %s"),
          new Construct("limit \\S+ (,)", "LIMIT offset%s count"),
          new Construct("(\\{) \\S+ :", "A struct literal"),
          new Construct("\\[ \\S+ (:)", "A slice"),
          new Construct("(\\?|\\$ \\d+)", "A placeholder other than {name}"));

  private ForeignSyntax() {}

  /** {@code tokens} run from the query's start to a few past {@code failed}. */
  static @Nullable SqlException at(List<Token> tokens, int failed) {
    List<String> words = new ArrayList<>();
    int first = Math.max(0, failed - REACH);
    for (Token token : tokens.subList(first, tokens.size())) {
      String word = token.kind == GrammarConstants.STRING ? "'" : token.image;
      words.add(word.toLowerCase(Locale.ROOT).replace(' ', '_') + " ");
    }
    for (int start = first; start <= failed; start++) {
      String text = String.join("", words.subList(start - first, words.size()));
      int before = String.join("", words.subList(start - first, failed - first)).length();
      for (Construct construct : CONSTRUCTS) {
        Matcher matcher = construct.tokens.matcher(text);
        if (matcher.lookingAt() && matcher.end() > before) {
          String named = matcher.group(1).replaceAll(" (?=\\W)", "").toUpperCase(Locale.ROOT);
          Token token = tokens.get(start);
          return SqlException.unsupported(
              new SqlParserPos(token.beginLine, token.beginColumn),
              construct.name.formatted(named));
        }
      }
    }
    return null;
  }
}
