package dev.tributary.storage;

import com.google.common.base.CharMatcher;
import com.google.common.net.PercentEscaper;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The names of files in a store. */
final class Names {
  private static final PercentEscaper PATH = new PercentEscaper("-_.~/", false);
  private static final PercentEscaper VALUE = new PercentEscaper("-_.~", false);

  private static final Set<String> NO_NAMES = Set.of("", ".", "..");

  private static final CharMatcher FORBIDDEN =
      CharMatcher.inRange('\0', '\u001f').or(CharMatcher.is('\\'));

  private Names() {}

  /** Whether each part names something inside the one before. */
  static boolean isPlain(String name) {
    return Collections.disjoint(NO_NAMES, List.of(name.split("/", -1)))
        && FORBIDDEN.matchesNoneOf(name);
  }

  /** A name as the path of a URL. */
  static String toPath(String name) throws IOException {
    return escape(checked(name));
  }

  /** Every use of a name passes here. */
  static String checked(String name) throws IOException {
    if (!isPlain(name)) {
      throw new IOException("'" + name + "' is not the name of a file inside the directory");
    }
    return name;
  }

  static String escape(String name) {
    return PATH.escape(name);
  }

  /** Text as a value in a URL's query, or in a form. */
  static String toValue(String text) {
    return VALUE.escape(text);
  }
}
