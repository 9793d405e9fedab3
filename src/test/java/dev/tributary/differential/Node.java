package dev.tributary.differential;

import dev.tributary.corpus.Differences;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A piece of SQL: a pattern, and a part for each of its holes such as {@code <int>}. */
record Node(Sort sort, String pattern, List<Node> parts) {
  static final Pattern HOLE = Pattern.compile("<(\\w+)>");
  static final Node NOTHING = leaf(Sort.SYNTAX, "");

  static Node leaf(Sort sort, String text) {
    return new Node(sort, text, List.of());
  }

  static Node of(Sort sort, String pattern, Node... parts) {
    return new Node(sort, pattern, List.of(parts));
  }

  static Node syntax(String pattern, Node... parts) {
    return of(Sort.SYNTAX, pattern, parts);
  }

  /** Marks where DuckDB is told the width of a decimal. */
  static Node sized(Node value) {
    return value.sort == Sort.DECIMAL ? of(value.sort, Differences.SIZED_DECIMAL, value) : value;
  }

  static Node list(List<Node> items) {
    return new Node(
        Sort.SYNTAX, String.join(", ", Collections.nCopies(items.size(), "<_>")), items);
  }

  String sql() {
    return sql(UnaryOperator.identity());
  }

  String sql(UnaryOperator<String> spelling) {
    Iterator<Node> next = parts.iterator();
    return HOLE.matcher(spelling.apply(pattern))
        .replaceAll(_ -> Matcher.quoteReplacement(next.next().sql(spelling)));
  }

  /** This node with one piece made simpler, boldest first. Not every result is valid SQL. */
  Stream<Node> simpler() {
    Stream<Node> here =
        switch (sort) {
          case SYNTAX -> Stream.empty();
          case CLAUSE -> Stream.of(NOTHING);
          case QUERY -> descendants().filter(node -> node.sort == sort);
          default ->
              parts.isEmpty()
                  ? Stream.empty()
                  : Stream.concat(
                      Stream.of(
                          leaf(
                              sort,
                              sort == Sort.BOOL ? "true" : "CAST(NULL AS " + sort.type() + ")")),
                      descendants().filter(node -> node.sort == sort));
        };
    return Stream.concat(
        here,
        IntStream.range(0, parts.size())
            .boxed()
            .flatMap(i -> parts.get(i).simpler().map(part -> with(i, part))));
  }

  private Stream<Node> descendants() {
    return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.descendants()));
  }

  private Node with(int index, Node part) {
    List<Node> changed = new ArrayList<>(parts);
    changed.set(index, part);
    return new Node(sort, pattern, changed);
  }
}
