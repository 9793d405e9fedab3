package dev.tributary.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The replacement of {@code regexp_replace}, as a list of parts: some text, and then the index of a
 * group to insert, or -1.
 */
public record Replacement(String text, int group) {
  private static final Pattern GROUP_REFERENCE =
      Pattern.compile("[\\\\$](\\d+)|\\$\\{(\\w+)\\}|\\$\\$|\\\\\\\\");

  /** A reference to a group that does not exist inserts nothing. */
  public static List<Replacement> parts(
      String replacement, int groups, Function<String, @Nullable Integer> named) {
    List<Replacement> parts = new ArrayList<>();
    Matcher reference = GROUP_REFERENCE.matcher(replacement);
    int copied = 0;
    while (reference.find()) {
      String name = reference.group(1) == null ? reference.group(2) : reference.group(1);
      Integer index = name == null ? null : named.apply(name);
      if (index == null && name != null && name.matches("[0-9]{1,9}")) {
        index = Integer.valueOf(name);
      }
      // Of a doubled sign, one is kept.
      String text = replacement.substring(copied, reference.start() + (name == null ? 1 : 0));
      parts.add(new Replacement(text, index == null || index > groups ? -1 : index));
      copied = reference.end();
    }
    parts.add(new Replacement(replacement.substring(copied), -1));
    return parts;
  }
}
