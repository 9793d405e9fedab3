package dev.tributary.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.storage.ExportNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Columns whose values are the names of directories, in Hive's style: {@code host=web01}. */
public final class Partitions {
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  /** Only what reads back as the same text, so that 007 stays a code. */
  private static final List<Map.Entry<Type, Pattern>> SPELLINGS =
      List.of(
          Map.entry(Type.BIGINT, Pattern.compile("0|-?[1-9]\\d*")),
          Map.entry(Type.DATE, Pattern.compile("\\d{4}-\\d\\d-\\d\\d")),
          Map.entry(Type.BOOLEAN, Pattern.compile("true|false")));

  private Partitions() {}

  static boolean isPartition(String directory) {
    return directory.indexOf('=') > 0;
  }

  /** The keys and values of a path of directories, outermost first. */
  static Map<String, String> parse(String directories) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String part : directories.split("/", -1)) {
      if (isPartition(part)) {
        int equals = part.indexOf('=');
        values.put(unescape(part.substring(0, equals)), part.substring(equals + 1));
      }
    }
    return values;
  }

  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            run ->
                Matcher.quoteReplacement(
                    new String(HexFormat.of().withPrefix("%").parseHex(run.group()), UTF_8)));
  }

  /** A column for each key, with the first type that all of its values spell. */
  public static List<Field> columns(List<FileSet.File> files) {
    Map<String, Set<String>> values = new LinkedHashMap<>();
    for (FileSet.File file : files) {
      file.partitions()
          .forEach((key, value) -> values.computeIfAbsent(key, _ -> new HashSet<>()).add(value));
    }
    List<Field> columns = new ArrayList<>();
    values.forEach((key, texts) -> columns.add(new Field(key, infer(texts))));
    return columns;
  }

  private static Type infer(Set<String> texts) {
    List<String> values = texts.stream().filter(text -> !isNull(text, Type.BIGINT)).toList();
    for (Map.Entry<Type, Pattern> spelling : SPELLINGS) {
      if (!values.isEmpty() && values.stream().allMatch(text -> spells(text, spelling))) {
        return spelling.getKey();
      }
    }
    return Type.VARCHAR;
  }

  private static boolean spells(String text, Map.Entry<Type, Pattern> spelling) {
    try {
      return spelling.getValue().matcher(text).matches() && value(text, spelling.getKey()) != null;
    } catch (QueryException e) {
      return false;
    }
  }

  /**
   * Some writers spell NULL out, or leave it empty, which among texts cannot be told from a value.
   */
  private static boolean isNull(String text, Type type) {
    return text.equals(ExportNames.NULL_PARTITION)
        || (!type.equals(Type.VARCHAR) && (text.isEmpty() || text.equalsIgnoreCase("null")));
  }

  private static @Nullable Object value(String text, Type type) {
    return isNull(text, type) ? null : Widening.cast(unescape(text), Type.VARCHAR, type);
  }

  /** For each column the text that a file's directories give it, or null. */
  public static List<@Nullable String> texts(FileSet.File file, List<Field> columns) {
    List<String> keys = List.copyOf(file.partitions().keySet());
    int[] found =
        Schemas.match(columns, keys.stream().map(key -> new Field(key, Type.VARCHAR)).toList());
    return Arrays.stream(found)
        .<@Nullable String>mapToObj(key -> key < 0 ? null : file.partitions().get(keys.get(key)))
        .toList();
  }

  /** One of a file's {@link #texts} as its column's value. */
  public static @Nullable Object value(
      @Nullable String text, Field column, FileSet.File file, SourceFiles source) {
    try {
      return text == null ? null : value(text, column.type());
    } catch (QueryException e) {
      throw source.fault(
          QueryException.Code.SOURCE_FAILED,
          "%s: the directory's value of '%s' is not a %s"
              .formatted(file.entry().name(), column.name(), column.type()));
    }
  }
}
