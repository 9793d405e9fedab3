package dev.tributary.function;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Valid patterns, most of them plain, and texts that they often match. */
public final class RandomRegexes {
  private static final List<String> SINGLES =
      words(
          "a a a b b A é 😀 - _ & \\. \\\\ . . \\d \\w \\s [ab] [^a] [aA] [kK] [a-é] [^\\d\\s] [-a&&] [.-] [😀b]");
  private static final List<String> REPEATS = words("     * + ? *? +? ?? {2} {0,2} {1,}?");
  private static final List<String> LETTERS =
      words("a a a b b A é 😀 - _ & . \\ 1 k \u212A ٣ \n \r \u000b");

  private final Random random;

  public RandomRegexes(long seed) {
    random = new Random(seed);
  }

  public String pattern() {
    return pattern(2);
  }

  public String text() {
    return join(random.nextInt(9), "", () -> pick(LETTERS));
  }

  private String pattern(int depth) {
    return join(
        Math.max(1, random.nextInt(4)),
        "|",
        () -> join(1 + random.nextInt(3), "", () -> item(depth)));
  }

  private String item(int depth) {
    int kind = random.nextInt(10);
    if (kind < 2 && depth > 0) {
      return pick(words("( ( (?:")) + pattern(depth - 1) + pick(words(") ) ) )? )? )*"));
    }
    return kind == 2 ? pick(words("^ $")) : pick(SINGLES) + pick(REPEATS);
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String join(int count, String separator, Supplier<String> part) {
    return Stream.generate(part).limit(count).collect(Collectors.joining(separator));
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
