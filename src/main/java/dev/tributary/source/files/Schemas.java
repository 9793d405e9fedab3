package dev.tributary.source.files;

import static java.util.Objects.requireNonNullElse;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The columns of several files as those of one table. */
public final class Schemas {
  private Schemas() {}

  /**
   * For each of the table's columns its place in the file, or -1. Failing an exact match, names
   * that differ only in case, or in a space for an underscore, are the same.
   */
  public static int[] match(List<Field> table, List<Field> file) {
    int[] found = new int[table.size()];
    Map<String, Integer> exact = new LinkedHashMap<>();
    for (int i = 0; i < file.size(); i++) {
      exact.put(file.get(i).name(), i);
    }
    for (int i = 0; i < found.length; i++) {
      found[i] = requireNonNullElse(exact.remove(table.get(i).name()), -1);
    }
    Map<String, Integer> folded = new HashMap<>();
    exact.forEach((name, place) -> folded.putIfAbsent(fold(name), place));
    for (int i = 0; i < found.length && !folded.isEmpty(); i++) {
      if (found[i] < 0) {
        found[i] = requireNonNullElse(folded.remove(fold(table.get(i).name())), -1);
      }
    }
    return found;
  }

  /** What the spellings of one name have in common. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replace(' ', '_');
  }

  /**
   * The table's columns, widened to hold the file's, and then those that only the file has.
   *
   * @throws IllegalArgumentException if a column's types have nothing in common
   */
  public static List<Field> unite(List<Field> table, List<Field> file) {
    int[] found = match(table, file);
    List<Field> united = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      Field column = table.get(i);
      if (found[i] >= 0) {
        column =
            new Field(
                column.name(), common(column.name(), column.type(), file.get(found[i]).type()));
      }
      united.add(column);
    }
    united.addAll(others(table, file));
    return List.copyOf(united);
  }

  /** Those of a file's columns that the table lacks. */
  public static List<Field> others(List<Field> table, List<Field> file) {
    BitSet matched = new BitSet();
    Arrays.stream(match(table, file)).filter(place -> place >= 0).forEach(matched::set);
    return IntStream.range(0, file.size())
        .filter(i -> !matched.get(i))
        .mapToObj(file::get)
        .toList();
  }

  private static Type common(String name, Type earlier, Type type) {
    if (earlier.equals(type) || type.equals(Type.NULL)) {
      return earlier;
    }
    if (earlier.equals(Type.NULL)) {
      return type;
    }
    if (type.isNested() && type.kind() == earlier.kind()) {
      return switch (type.kind()) {
        case LIST -> Type.list(common(name, earlier.child(0), type.child(0)));
        case MAP ->
            Type.map(
                common(name, earlier.child(0).child(0), type.child(0).child(0)),
                common(name, earlier.child(0).child(1), type.child(0).child(1)));
        default -> Type.struct(unite(earlier.children(), type.children()));
      };
    }
    if (type.layout() == Type.Layout.BYTES && earlier.layout() == Type.Layout.BYTES) {
      return Type.VARCHAR;
    }
    Type common =
        type.isNumber() && earlier.isNumber() && (type.isFloat() || earlier.isFloat())
            ? Type.DOUBLE
            : Functions.commonType(earlier, type);
    if (common == null
        || !new Widening(type, common).isPossible()
        || !new Widening(earlier, common).isPossible()) {
      throw new IllegalArgumentException(
          "column '%s' is %s, but %s in the files before it; make them separate sources"
              .formatted(name, type, earlier));
    }
    return common;
  }
}
