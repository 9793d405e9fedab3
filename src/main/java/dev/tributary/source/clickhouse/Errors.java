package dev.tributary.source.clickhouse;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Transport;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns ClickHouse's errors, and those on the way to it, into ours. */
final class Errors {
  static final int TIMED_OUT = 159;
  static final int READ_ONLY = 164;
  static final int ILLEGAL_FINAL = 181;
  static final int KILLED = 394;
  static final int DECIMAL_OVERFLOW = 407;
  static final int SETTING_CONSTRAINED = 452;

  private static final Pattern START = Pattern.compile("Code: (\\d{1,6})\\. [\\w:]*Exception: ");
  private static final Pattern NAME = Pattern.compile("\\(([A-Z][A-Z0-9_]+)\\) \\(version ");

  /**
   * What follows the cause: the statement or its plan, the version, a stack or a closing marker.
   */
  private static final Pattern DETAIL =
      Pattern.compile(
          "[:.]? (?:[Ww]hile (?:executing|processing)|[Ii]n scope|Stack trace)"
              + "|\\.? \\([A-Z][A-Z0-9_]+\\) \\(version | \\(version |\\n\\d+ \\w+\\r\\n__exception__");

  private static final int MAX_MESSAGE = 500;

  /** An error that the server itself reported. */
  static final class Reported extends QueryException {
    private static final long serialVersionUID = 1L;

    private final int number;

    private Reported(int number, String message) {
      super(classify(number), message);
      this.number = number;
    }
  }

  private Errors() {}

  /** Whether the server reported an error with one of these numbers. */
  static boolean is(Throwable failure, int... numbers) {
    return failure instanceof Reported reported
        && IntStream.of(numbers).anyMatch(number -> number == reported.number);
  }

  /** The last error in the end of a response, where it may follow binary data. */
  static @Nullable Reported find(String tail) {
    MatchResult start = START.matcher(tail).results().reduce((_, later) -> later).orElse(null);
    if (start == null) {
      return null;
    }
    int number = Integer.parseInt(start.group(1));
    String text = tail.substring(start.end());
    String name =
        NAME.matcher(text).results().map(found -> found.group(1)).findFirst().orElse("error");
    return new Reported(
        number, "ClickHouse: " + cause(number, text) + " (" + name + " " + number + ")");
  }

  /** The failure for a response that is not a result. */
  static QueryException of(Endpoint endpoint, int status, String body) {
    Reported reported = find(body);
    if (reported != null) {
      return reported;
    }
    return new QueryException(
        Transport.isPassing(status) ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED,
        "ClickHouse at %s answered with HTTP status %s%s"
            .formatted(endpoint, status, hint(endpoint, status, body)));
  }

  private static String hint(Endpoint endpoint, int status, String body) {
    if (body.contains("is for clickhouse-client")) {
      return "; this is its native port, and the HTTP port is needed";
    }
    return status == 404 && !endpoint.path().isEmpty()
        ? "; a path in connection_string is only for a proxy, and a database is an option"
        : "";
  }

  static QueryException unreachable(Endpoint endpoint, Throwable cause) {
    if (cause instanceof QueryException known) {
      return known;
    }
    return new QueryException(
        Code.SOURCE_UNAVAILABLE,
        "ClickHouse at " + endpoint + " cannot be reached: " + shortened(Transport.reason(cause)),
        cause);
  }

  private static String cause(int number, String text) {
    // These messages start with the user's name.
    return switch (number) {
      case 192, 193, 194, 195, 516 -> "the user name or the password was not accepted";
      case 497 ->
          "the user lacks a privilege. "
              + withoutDetail(text).replaceFirst("(?s).*?privileges\\. ?", "");
      case 201 -> "the user's quota is used up";
      case 202 -> "too many queries are running";
      default -> withoutDetail(text);
    };
  }

  private static String withoutDetail(String text) {
    return shortened(DETAIL.split(text, 2)[0].strip());
  }

  private static String shortened(String text) {
    return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "…" : text;
  }

  private static Code classify(int number) {
    return switch (number) {
      // No such column, table or database, or a column of another type.
      case 8, 10, 16, 43, 47, 53, 60, 81, 386, 691 -> Code.SCHEMA_CHANGED;
      // A setting that we send may no longer be changed, or FINAL no longer applies.
      case 115, READ_ONLY, SETTING_CONSTRAINED, ILLEGAL_FINAL -> Code.SCHEMA_CHANGED;
      // A failed conversion, a division by zero, a throwIf, an overflow.
      case 6, 38, 41, 69, 70, 72, 153, 321, 349, 395, DECIMAL_OVERFLOW -> Code.INVALID_VALUE;
      case TIMED_OUT, 160 -> Code.TIMEOUT;
      // A quota, too many queries, or a shard or Keeper that cannot be reached.
      case 201, 202, 203, 209, 210, 279, 439, 519, 745, 999 -> Code.SOURCE_UNAVAILABLE;
      default -> Code.SOURCE_FAILED;
    };
  }
}
