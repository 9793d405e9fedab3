package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Functions of text. Positions start at 1, and they and lengths count code points. */
final class StringFunctions {
  private StringFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
            "||",
            "printable, printable -> text",
            "Joins two values as text; NULL if either is.",
            row -> Text.join("", List.of(row.text(0), row.text(1)))),
        scalar(
                "concat",
                "printable... -> text",
                "Joins the values that are not NULL.",
                row -> Text.join("", present(row, 0)))
            .seesNulls(),
        scalar(
                "concat_ws",
                "text, printable... -> text",
                "Joins the values that are not NULL, with the first argument between them.",
                row ->
                    row.nullable(0) instanceof String separator
                        ? Text.join(separator, present(row, 1))
                        : null)
            .seesNulls(),
        scalar(
            "length char_length character_length",
            "text -> bigint",
            "The number of characters.",
            row -> Text.length(row.text(0))),
        scalar(
            "lower",
            "text -> text",
            "In lower case, by Unicode's rules.",
            row -> row.text(0).toLowerCase(Locale.ROOT)),
        scalar(
            "upper",
            "text -> text",
            "In upper case, by Unicode's rules.",
            row -> row.text(0).toUpperCase(Locale.ROOT)),
        scalar(
            "initcap",
            "text -> text",
            "Each run of letters and digits capitalised.",
            row -> capitalise(row.text(0))),
        scalar(
            "btrim trim",
            "text, text? -> text",
            "Without the given characters (a space) at both ends.",
            row -> trim(row, true, true)),
        scalar(
            "ltrim",
            "text, text? -> text",
            "Without the given characters (a space) at the start.",
            row -> trim(row, true, false)),
        scalar(
            "rtrim",
            "text, text? -> text",
            "Without the given characters (a space) at the end.",
            row -> trim(row, false, true)),
        scalar(
            "substr substring",
            "text, bigint, bigint? -> text",
            "From a position, for a length. Positions before 1 use up length.",
            StringFunctions::substring),
        scalar(
            "left",
            "text, bigint -> text",
            "The first n characters, or all but the last -n.",
            row ->
                Text.slice(
                    row.text(0),
                    0,
                    row.integer(1) + (row.integer(1) < 0 ? Text.length(row.text(0)) : 0))),
        scalar(
            "right",
            "text, bigint -> text",
            "The last n characters, or all but the first -n.",
            row -> right(row.text(0), row.integer(1))),
        scalar(
            "strpos instr position",
            "text, text -> bigint",
            "Where the second text first occurs in the first, or 0.",
            row -> position(row.text(0), row.text(1))),
        scalar(
            "lpad",
            "text, bigint, text? -> text",
            "Cut to a length, or filled to it on the left (with spaces).",
            row -> padding(row) + Text.slice(row.text(0), 0, row.integer(1))),
        scalar(
            "rpad",
            "text, bigint, text? -> text",
            "Cut to a length, or filled to it on the right (with spaces).",
            row -> Text.slice(row.text(0), 0, row.integer(1)) + padding(row)),
        scalar(
            "repeat",
            "text, bigint -> text",
            "The text n times.",
            row -> repeat(row.text(0), row.integer(1))),
        scalar(
            "replace",
            "text, text, text -> text",
            "Every occurrence of the second text replaced by the third.",
            row -> Text.join(row.text(2), split(row.text(0), row.text(1)))),
        scalar(
            "overlay",
            "text, text, bigint, bigint? -> text",
            "The second text in place of the part at a position (of its own length).",
            StringFunctions::overlay),
        scalar(
            "reverse",
            "text -> text",
            "The characters in reverse order.",
            row -> new StringBuilder(row.text(0)).reverse().toString()),
        scalar(
            "translate",
            "text, text, text -> text",
            "Each character of the second text replaced by its match in the third, or dropped.",
            StringFunctions::translate),
        scalar(
            "split_part",
            "text, text, bigint -> text",
            "The nth part between separators, from the end if negative; empty if there is none.",
            StringFunctions::splitPart),
        scalar(
            "string_to_array string_to_list",
            "text, text -> list",
            "The parts between separators.",
            row -> split(row.text(0), row.text(1))),
        scalar(
            "starts_with",
            "text, text -> boolean",
            "Whether the first text starts with the second.",
            row -> row.text(0).startsWith(row.text(1))),
        scalar(
            "ends_with",
            "text, text -> boolean",
            "Whether the first text ends with the second.",
            row -> row.text(0).endsWith(row.text(1))),
        scalar(
            "contains",
            "text, text -> boolean",
            "Whether the first text contains the second.",
            row -> row.text(0).contains(row.text(1))));
  }

  private static List<String> present(Row row, int first) {
    List<String> parts = new ArrayList<>();
    for (int i = first; i < row.count(); i++) {
      if (row.nullable(i) instanceof String part) {
        parts.add(part);
      }
    }
    return parts;
  }

  private static String capitalise(String text) {
    StringBuilder result = new StringBuilder(text.length());
    boolean inWord = false;
    for (int character : text.codePoints().toArray()) {
      result.appendCodePoint(
          inWord ? Character.toLowerCase(character) : Character.toUpperCase(character));
      inWord = Character.isLetterOrDigit(character);
    }
    return result.toString();
  }

  private static String trim(Row row, boolean leading, boolean trailing) {
    String text = row.text(0);
    String unwanted = row.text(1, " ");
    int start = 0;
    int end = text.length();
    while (leading && start < end && unwanted.indexOf(text.codePointAt(start)) >= 0) {
      start = text.offsetByCodePoints(start, 1);
    }
    while (trailing && start < end && unwanted.indexOf(text.codePointBefore(end)) >= 0) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(start, end);
  }

  private static String substring(Row row) {
    long start = row.integer(1);
    long end = row.count() > 2 ? endOf(start, row.integer(2)) : Long.MAX_VALUE;
    return Text.slice(row.text(0), Math.max(start, 1) - 1, Math.max(end, 1) - 1);
  }

  private static long endOf(long start, long length) {
    if (length < 0) {
      throw Errors.invalidValue("The length of a substring cannot be negative");
    }
    return start + length < start ? Long.MAX_VALUE : start + length;
  }

  private static String right(String text, long count) {
    long start = count < 0 ? -Math.max(count, -Long.MAX_VALUE) : Text.length(text) - count;
    return Text.slice(text, start, Long.MAX_VALUE);
  }

  private static long position(String text, String sought) {
    int index = text.indexOf(sought);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1L;
  }

  private static String padding(Row row) {
    String fill = row.text(2, " ");
    long missing = Math.max(row.integer(1), 0) - Text.length(row.text(0));
    if (missing <= 0 || fill.isEmpty()) {
      return "";
    }
    return repeat(fill, missing / Text.length(fill))
        + Text.slice(fill, 0, missing % Text.length(fill));
  }

  private static String repeat(String text, long times) {
    int count = Math.clamp(times, 0, Integer.MAX_VALUE);
    Text.checkLength((long) count * text.length());
    return text.repeat(count);
  }

  private static String overlay(Row row) {
    long start = row.integer(2);
    if (start < 1) {
      throw Errors.invalidValue("The position of an overlay starts at 1");
    }
    long end = endOf(start, row.integer(3, Text.length(row.text(1))));
    return Text.join(
        row.text(1),
        List.of(
            Text.slice(row.text(0), 0, start - 1),
            Text.slice(row.text(0), end - 1, Long.MAX_VALUE)));
  }

  private static String translate(Row row) {
    String from = row.text(1);
    int[] to = row.text(2).codePoints().toArray();
    StringBuilder result = new StringBuilder();
    for (int character : row.text(0).codePoints().toArray()) {
      int found = from.indexOf(character);
      if (found < 0) {
        result.appendCodePoint(character);
      } else if (from.codePointCount(0, found) < to.length) {
        result.appendCodePoint(to[from.codePointCount(0, found)]);
      }
    }
    return result.toString();
  }

  /** An empty separator occurs nowhere. */
  private static List<String> split(String text, String separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int end = separator.isEmpty() ? -1 : text.indexOf(separator);
    while (end >= 0) {
      parts.add(text.substring(start, end));
      start = end + separator.length();
      end = text.indexOf(separator, start);
    }
    parts.add(text.substring(start));
    return parts;
  }

  private static String splitPart(Row row) {
    long number = row.integer(2);
    if (number == 0) {
      throw Errors.invalidValue("The parts of split_part count from 1, or from -1 at the end");
    }
    List<String> parts = split(row.text(0), row.text(1));
    long index = number < 0 ? parts.size() + number : number - 1;
    return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
  }
}
