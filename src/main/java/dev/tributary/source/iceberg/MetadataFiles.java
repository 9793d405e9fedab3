package dev.tributary.source.iceberg;

import static java.util.stream.Collectors.joining;

import dev.tributary.storage.Store.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The metadata files of one directory, and which is current. Hadoop's tables commit by making
 * {@code v7.metadata.json}, so the highest of those is. A catalog writes {@code
 * 00007-uuid.metadata.json} and keeps the pointer to itself, so there it is an inference.
 */
final class MetadataFiles {
  static final String HINT = "version-hint.text";

  private static final String SUFFIX = "(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?";
  private static final Pattern NAME = Pattern.compile("(?:v(\\d{1,18})|(\\d{1,18})-.+?)" + SUFFIX);
  private static final String REMEDY =
      "; name the current one in " + HINT + ", or give its location as the path";

  private final List<Entry> entries;
  private final NavigableMap<Long, List<Entry>> hadoop = new TreeMap<>();
  private final NavigableMap<Long, List<Entry>> catalog = new TreeMap<>();

  /** Takes what {@link #matters} of a directory. */
  MetadataFiles(List<Entry> entries) {
    this.entries = entries;
    for (Entry entry : entries) {
      Matcher name = NAME.matcher(base(entry));
      if (name.matches()) {
        boolean plain = name.group(1) != null;
        (plain ? hadoop : catalog)
            .computeIfAbsent(Long.valueOf(name.group(plain ? 1 : 2)), _ -> new ArrayList<>())
            .add(entry);
      }
    }
  }

  /** Why a file is taken for the current one. */
  enum Ground {
    /** The path or a hint names it. */
    NAMED,
    /** It has the highest number, and making it was the commit. */
    COMMITTED,
    /** It has the highest number, but only a catalog knows whether it was committed. */
    NEWEST
  }

  /**
   * The file to read.
   *
   * @param witnesses files that speak against it if they were written after it
   */
  record Choice(Entry current, Ground ground, List<Entry> witnesses) {}

  static boolean matters(Entry entry) {
    String name = base(entry);
    return name.equals(HINT)
        || (!name.startsWith(".")
            && (name.endsWith(".metadata.json") || name.endsWith(".metadata.json.gz")));
  }

  static String base(Entry entry) {
    return entry.name().substring(entry.name().lastIndexOf('/') + 1);
  }

  static TableException ambiguous(List<Entry> rivals, String why) {
    String names = rivals.stream().limit(3).map(MetadataFiles::base).collect(joining(" and "));
    return new TableException("the current metadata file is in doubt: " + names + why + REMEDY);
  }

  /** The hint is empty if there is none, as it is for a moment while Hadoop replaces it. */
  Choice choose(String hint) {
    Matcher version = Pattern.compile("v?(\\d{1,18})(" + SUFFIX + ")?").matcher(hint);
    Long number = version.matches() ? Long.valueOf(version.group(1)) : null;
    if (!hint.isEmpty() && (number == null || hadoop.isEmpty())) {
      Entry named = only(hinted(hint, number));
      return new Choice(named, Ground.NAMED, twoAfter(named));
    }
    if (!hadoop.isEmpty() && !catalog.isEmpty()) {
      throw ambiguous(
          List.of(
              hadoop.lastEntry().getValue().getFirst(), catalog.lastEntry().getValue().getFirst()),
          " are numbered in different ways");
    }
    NavigableMap<Long, List<Entry>> numbered = hadoop.isEmpty() ? catalog : hadoop;
    if (numbered.isEmpty()) {
      throw ambiguous(List.of(), "none is numbered");
    }
    // Hadoop writes the hint after the commit, and may fail to.
    if (number != null && number > numbered.lastKey()) {
      throw missing(hint);
    }
    Entry current = only(numbered.lastEntry().getValue());
    Stream<List<Entry>> doubled =
        numbered.reversed().values().stream().filter(same -> same.size() > 1).limit(1);
    return new Choice(
        current,
        hadoop.isEmpty() ? Ground.NEWEST : Ground.COMMITTED,
        Stream.concat(Stream.of(numbered.firstEntry().getValue()), doubled)
            .flatMap(List::stream)
            .distinct()
            .filter(entry -> !entry.equals(current))
            .toList());
  }

  /**
   * The file after a hinted one may be a failed commit's, but nothing is ever built on such a file.
   */
  private List<Entry> twoAfter(Entry named) {
    Matcher name = NAME.matcher(base(named));
    return name.matches() && name.group(2) != null
        ? catalog.getOrDefault(Long.parseLong(name.group(2)) + 2, List.of())
        : List.of();
  }

  /** Fails if what a witness holds shows that the chosen file may not be the current one. */
  static void hear(Choice choice, TableMetadata chosen, Entry witness, TableMetadata other) {
    boolean sameTable = Objects.equals(other.uuid(), chosen.uuid());
    long lead = other.lastUpdatedMillis() - chosen.lastUpdatedMillis();
    // The log of another table says nothing, since Hadoop's tables all use the same names.
    boolean later =
        sameTable
            ? descends(other, choice.current()) || (!descends(chosen, witness) && lead > 0)
            : lead >= 0;
    if (later) {
      throw ambiguous(
          List.of(choice.current(), witness),
          !sameTable
              ? " are of a dropped table and of its successor"
              : choice.ground() == Ground.NAMED
                  ? " are two commits apart, so the hint is out of date"
                  : " are of two histories, and the lower number was written later");
    }
  }

  private static boolean descends(TableMetadata metadata, Entry from) {
    return metadata.previousFiles().stream().anyMatch(it -> it.file().endsWith("/" + base(from)));
  }

  private List<Entry> hinted(String hint, @Nullable Long number) {
    Pattern name = Pattern.compile(Pattern.quote(hint) + "(" + SUFFIX + ")?");
    List<Entry> found =
        number != null && catalog.containsKey(number)
            ? catalog.get(number)
            : entries.stream().filter(entry -> name.matcher(base(entry)).matches()).toList();
    if (found.isEmpty()) {
      throw missing(hint);
    }
    return found;
  }

  private static TableException missing(String hint) {
    return new TableException(
        HINT
            + " names a metadata file that is not there: "
            + hint.replaceFirst("(?s)^(.{80}).+", "$1..."));
  }

  private static Entry only(List<Entry> same) {
    if (same.size() > 1) {
      throw ambiguous(same, " have the same number");
    }
    return same.getFirst();
  }
}
