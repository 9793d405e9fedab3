package dev.tributary.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RegexSearchTest {
  @Test
  void aPlainPatternFindsWhatRe2Finds() {
    RandomRegexes random = new RandomRegexes(1);
    int plain = 0;
    for (int i = 0; i < Integer.getInteger("regexes", 3000); i++) {
      String pattern = random.pattern();
      plain += PlainRegex.of(pattern, false) == null ? 0 : 1;
      RegexSearch search = new RegexSearch(pattern);
      // A flag, here the default, leaves a pattern to RE2/J.
      RegexSearch oracle = new RegexSearch("(?-s)" + pattern);
      for (int j = 0; j < 10; j++) {
        String text = random.text();
        int from = text.isEmpty() ? 0 : text.offsetByCodePoints(0, j % 2);
        RegexSearch expected = oracle.in(text);
        assertThat(search.in(text).find(from) ? groups(search) : null)
            .as("%s in '%s' from %d", pattern, text, from)
            .isEqualTo(expected.find(from) ? groups(expected) : null);
      }
    }
    assertThat(plain).isGreaterThan(1000);
  }

  @Test
  void alternativesThatStartWithOneLetterEachKeepTheirRegardForCase() {
    for (String pattern : List.of("A.|[aA]\\b", "A.|(?i:a)", "(?s)A.|(?i)a", "A.|(?:a|A)\\b")) {
      assertThat(new RegexSearch(pattern).in("a").find(0)).as(pattern).isTrue();
    }
    assertThat(new RegexSearch("(?i:a)x+|Ay+").in("ay").find(0)).isFalse();
    assertThat(new RegexSearch("^[|]\\|\\Q|\\E\\B").in("|||").find(0)).isTrue();
  }

  @Test
  void aTextOnWhichBacktrackingWouldNotEndIsHandedOver() {
    String pattern = "a*".repeat(30) + "(b)";
    RegexSearch search = new RegexSearch(pattern);
    assertThat(PlainRegex.of(pattern, false)).isNotNull();
    assertThat(search.in("a".repeat(1000) + "-ab").find(0)).isTrue();
    assertThat(groups(search)).isEqualTo("1001 [ab, b]");
    assertThat(search.in("b").find(0)).isTrue();
  }

  @Test
  void whatEnginesReadDifferentlyOrCouldRepeatWithoutReadingIsNotPlain() {
    for (String pattern :
        List.of(
            "(a|)",
            "(a*)?",
            "(ab)+",
            "(?i)a",
            "(?P<n>a)",
            "\\b",
            "\\pL",
            "[[:alpha:]]",
            "[]a]",
            "a{,2}",
            "a{",
            "a*+",
            "^*",
            "a)",
            "(a",
            "[a",
            "[\\d-a]",
            "\\",
            "\n")) {
      assertThat(PlainRegex.of(pattern, false)).as(pattern).isNull();
    }
  }

  private static String groups(RegexSearch match) {
    return match.start()
        + " "
        + IntStream.rangeClosed(0, match.groupCount()).mapToObj(match::group).toList();
  }
}
