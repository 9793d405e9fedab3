package dev.tributary.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.base.Ascii;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.Output;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request's rows. A value is written as the API's JSON shows its type. A row that does not fit is
 * a failure of its own; only an array that is not JSON at all refuses the request.
 */
final class JsonReadings {
  /** Python writes NaN bare, and that should cost no other row. */
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private static final int MAX_NAME_SHOWN = 100;

  /** What is wrong with a row. It never quotes a value. */
  private static final class Misfit extends Exception {
    private static final long serialVersionUID = 1L;

    Misfit(String reason) {
      super(reason, null, false, false);
    }
  }

  private final OutputTable table;
  private final List<Field> columns;
  private final List<Output.Row> rows = new ArrayList<>();

  private JsonReadings(OutputTable table) {
    this.table = table;
    this.columns = table.fields();
  }

  static List<Output.Row> ofArray(byte[] body, OutputTable table) {
    JsonReadings readings = new JsonReadings(table);
    try (JsonParser json = JSON.createParser(body)) {
      if (json.nextToken() != JsonToken.START_ARRAY) {
        throw new ApiError(
            400,
            ApiError.INVALID_REQUEST,
            "The body must be a JSON array of rows, or lines sent as application/x-ndjson");
      }
      while (json.nextToken() != JsonToken.END_ARRAY) {
        readings.add(readings.row(json));
      }
      if (json.nextToken() != null) {
        throw JsonFields.malformed("something follows the array");
      }
    } catch (JsonProcessingException e) {
      throw JsonFields.malformed(JsonFields.describe(e));
    } catch (IOException e) {
      throw JsonFields.malformed("it is not in UTF-8");
    }
    return readings.rows;
  }

  /** A blank line is no row. */
  static List<Output.Row> ofLines(byte[] body, OutputTable table) {
    JsonReadings readings = new JsonReadings(table);
    for (int start = 0, end; start < body.length; start = end + 1) {
      end = start;
      while (end < body.length && body[end] != '\n') {
        end++;
      }
      try (JsonParser json = JSON.createParser(body, start, end - start)) {
        if (json.nextToken() != null) {
          Output.Row row = readings.row(json);
          readings.add(json.nextToken() == null ? row : bad("The line has more than one value"));
        }
      } catch (IOException e) {
        readings.add(bad("The line is not valid JSON"));
      }
    }
    return readings.rows;
  }

  private void add(Output.Row row) {
    int most = table.output().capacity();
    if (rows.size() == most) {
      throw new ApiError(
          413, ApiError.INVALID_REQUEST, "A request may have at most " + most + " rows");
    }
    rows.add(row);
  }

  /** Leaves the parser at the row's last token. */
  private Output.Row row(JsonParser json) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      json.skipChildren();
      return bad("A row must be a JSON object");
    }
    int depth = json.getParsingContext().getNestingDepth();
    BitSet given = new BitSet();
    try {
      return table.row(fields(json, columns, given), given);
    } catch (Misfit misfit) {
      while (json.getParsingContext().getNestingDepth() >= depth) {
        json.nextToken();
      }
      return bad(String.valueOf(misfit.getMessage()));
    }
  }

  private static @Nullable Object[] fields(JsonParser json, List<Field> fields, BitSet given)
      throws IOException, Misfit {
    @Nullable Object[] values = new Object[fields.size()];
    for (String name; (name = json.nextFieldName()) != null; ) {
      int index = 0;
      while (index < fields.size() && !fields.get(index).name().equals(name)) {
        index++;
      }
      if (index == fields.size() || given.get(index)) {
        String shown = Ascii.truncate(name, MAX_NAME_SHOWN, "...");
        throw new Misfit(
            "'" + shown + (index == fields.size() ? "' is not a column" : "' is given twice"));
      }
      given.set(index);
      json.nextToken();
      values[index] = value(json, fields.get(index).type(), name);
    }
    return values;
  }

  private static @Nullable Object value(JsonParser json, Type type, String name)
      throws IOException, Misfit {
    JsonToken token = json.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      return null;
    }
    List<@Nullable Object> items = new ArrayList<>(0);
    if (token == JsonToken.START_ARRAY && type.kind() == Type.Kind.LIST) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(json, type.child(0), name));
      }
      return items;
    }
    if (token == JsonToken.START_OBJECT && type.kind() == Type.Kind.MAP) {
      Type entry = type.child(0);
      for (String key; (key = json.nextFieldName()) != null; ) {
        Object typedKey = scalar(key, true, entry.child(0), name);
        json.nextToken();
        items.add(Arrays.asList(typedKey, value(json, entry.child(1), name)));
      }
      return items;
    }
    if (token == JsonToken.START_OBJECT && type.kind() == Type.Kind.STRUCT) {
      return Arrays.asList(fields(json, type.children(), new BitSet()));
    }
    if (!token.isScalarValue()) {
      throw misfit(type, name);
    }
    return scalar(json.getText(), token == JsonToken.VALUE_STRING, type, name);
  }

  /** A number may be in quotes, as the API gives large ones when asked to. */
  private static Object scalar(String text, boolean quoted, Type type, String name) throws Misfit {
    try {
      Object value =
          switch (type.kind()) {
            case BOOLEAN -> text.matches("true|false") ? Boolean.valueOf(text) : null;
            case BIGINT -> Long.valueOf(number(text).longValueExact());
            case HUGEINT, DECIMAL -> number(text);
            case REAL, DOUBLE -> real(text, type);
            case VARCHAR -> quoted && UTF_8.newEncoder().canEncode(text) ? text : null;
            case BINARY -> quoted ? HexFormat.of().parseHex(text) : null;
            case DATE -> Long.valueOf(LocalDate.parse(text).toEpochDay());
            case TIMESTAMP, TIMESTAMPTZ ->
                Long.valueOf(
                    quoted
                        ? Timestamps.parse(text)
                        : Timestamps.toNanos(Instant.ofEpochMilli(Long.parseLong(text))));
            default -> null;
          };
      if (value != null) {
        return value;
      }
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | QueryException e) {
      // It is refused below.
    }
    throw misfit(type, name);
  }

  private static BigDecimal number(String text) {
    // Reading a numeral takes quadratic time, and the parser limits only those without quotes.
    checkArgument(text.length() <= StreamReadConstraints.DEFAULT_MAX_NUM_LEN);
    return new BigDecimal(text);
  }

  /** Null for a number that is too large to be finite. */
  private static @Nullable Double real(String text, Type type) {
    if (text.endsWith("Infinity") || text.equals("NaN")) {
      return Double.valueOf(text);
    }
    BigDecimal exact = number(text);
    double value = type.kind() == Type.Kind.REAL ? exact.floatValue() : exact.doubleValue();
    return Double.isFinite(value) ? Math.copySign(value, text.startsWith("-") ? -1 : 1) : null;
  }

  private static Misfit misfit(Type type, String name) {
    String expected =
        switch (type.kind()) {
          case BOOLEAN -> "true or false";
          case BIGINT -> "an integer of at most 64 bits";
          case HUGEINT, DECIMAL, REAL, DOUBLE -> "a number within the range of its type";
          case VARCHAR -> "a string of valid Unicode";
          case BINARY -> "a string of hexadecimal digits";
          case DATE -> "a date such as 2024-02-29";
          case TIMESTAMP, TIMESTAMPTZ ->
              "a time such as 2024-02-29T13:45:00.123Z, or whole milliseconds since 1970,"
                  + " in the years 1678 to 2261";
          case LIST -> "an array";
          default -> "an object";
        };
    return new Misfit("'" + name + "' must be " + expected);
  }

  private static Output.Row bad(String reason) {
    return new Failure(Blame.ROW, reason);
  }
}
