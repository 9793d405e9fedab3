package dev.tributary.source.csv;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tributary.source.csv.Reading.Misfit;
import dev.tributary.source.csv.Reading.Spelling;
import java.util.regex.Pattern;

/** Reads numbers. A code such as 007 or +49, and an integer that would lose digits, is none. */
final class NumberCells {
  static final long MAX_EXACT_DOUBLE = 1L << 53;
  private static final String GROUPED = "-?[1-9]\\d{0,2}([%s'’\\u00A0\\u202F]\\d{3})+(\\%s\\d+)?";
  private static final Pattern AMERICAN_GROUPS = Pattern.compile(GROUPED.formatted(",", "."));
  private static final Pattern EUROPEAN_GROUPS = Pattern.compile(GROUPED.formatted(".", ","));
  private static final Pattern IP_ADDRESS = Pattern.compile("([012]?\\d?\\d\\.){3}[012]\\d\\d");

  private enum Form {
    INTEGER,
    FRACTION,
    OTHER
  }

  private NumberCells() {}

  static long readLong(String text, Spelling spelling) throws Misfit {
    String plain = form(text) == Form.INTEGER ? text : plain(text, spelling, Form.INTEGER);
    try {
      return Long.parseLong(plain);
    } catch (NumberFormatException _) {
      throw new Misfit();
    }
  }

  static double readDouble(String text, Spelling spelling) throws Misfit {
    Form form = form(text);
    if (form == Form.OTHER || (form == Form.FRACTION && spelling == Spelling.EUROPEAN)) {
      return switch (text) {
        case "NaN", "nan" -> Double.NaN;
        case "Infinity", "infinity", "Inf", "inf" -> Double.POSITIVE_INFINITY;
        case "-Infinity", "-infinity", "-Inf", "-inf" -> Double.NEGATIVE_INFINITY;
        default -> exactDouble(plain(text, spelling, Form.FRACTION));
      };
    }
    return exactDouble(text);
  }

  private static double exactDouble(String plain) throws Misfit {
    double value = NumberInput.parseDouble(plain, true);
    if (Double.isInfinite(value)
        || (Math.abs(value) >= MAX_EXACT_DOUBLE && form(plain) == Form.INTEGER)) {
      throw new Misfit();
    }
    return value;
  }

  /** The number as a program writes it, which must be an integer or of the form {@code widest}. */
  private static String plain(String text, Spelling spelling, Form widest) throws Misfit {
    String plain = respell(text.replace('−', '-'), spelling);
    Form form = form(plain);
    if (form != Form.INTEGER && form != widest) {
      throw new Misfit();
    }
    return plain;
  }

  private static String respell(String text, Spelling spelling) {
    return switch (spelling) {
      case AMERICAN ->
          AMERICAN_GROUPS.matcher(text).matches() ? text.replaceAll("[^-\\d.]", "") : text;
      case EUROPEAN -> {
        // Without decimals, digits in groups between plain spaces are as likely a telephone number.
        String grouped = text.contains(",") ? text.replace(' ', '.') : text;
        if (EUROPEAN_GROUPS.matcher(grouped).matches() && !IP_ADDRESS.matcher(text).matches()) {
          yield text.replaceAll("[^-\\d,]", "").replace(',', '.');
        }
        yield text.contains(".") ? "" : text.replace(',', '.');
      }
      case COMMON -> text.contains(",") ? "" : respell(text, Spelling.AMERICAN);
    };
  }

  private static Form form(String text) {
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    int end = skipDigits(text, start);
    int digits = end - start;
    if (digits > 1 && text.charAt(start) == '0') {
      return Form.OTHER;
    }
    if (end == text.length()) {
      return digits > 0 && text.charAt(0) != '+' ? Form.INTEGER : Form.OTHER;
    }
    if (text.charAt(end) == '.') {
      int point = end;
      end = skipDigits(text, point + 1);
      digits = end - point - 1;
    }
    if (end + 1 < text.length() && (text.charAt(end) | 0x20) == 'e') {
      int exponent = end + (text.charAt(end + 1) == '-' || text.charAt(end + 1) == '+' ? 2 : 1);
      end = exponent < text.length() ? skipDigits(text, exponent) : end;
    }
    return digits > 0 && end == text.length() ? Form.FRACTION : Form.OTHER;
  }

  private static int skipDigits(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }
}
