package dev.tributary.source.influxdb1;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import java.io.IOException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Builds one column. A field of several types has a cell for each, of which a point fills its own.
 * A number fills both the float's and the integer's, since the server casts these to each other.
 */
final class ColumnReader {
  private static final double EXACT_LIMIT = 0x1p53;

  private final Key key;
  private @Nullable ColumnBuilder builder;
  private boolean hasFloat;
  private boolean hasInteger;
  private double fraction;
  private long integer;

  /** A string, or a boolean or an unsigned integer as it was written. */
  private @Nullable String text;

  ColumnReader(Key key) {
    this.key = key;
  }

  void begin(int expectedRows, Arena arena) {
    builder = new ColumnBuilder(key.type(), expectedRows, arena);
  }

  Column build() {
    return requireNonNull(builder).build();
  }

  /** Takes a cell that is not null. The float 1.0 is written as 1, so the token tells no type. */
  void take(Stored stored, JsonParser value) throws IOException {
    switch (stored) {
      case FLOAT -> {
        fraction = isMinusZero(value) ? -0.0 : value.getDoubleValue();
        hasFloat = true;
      }
      case INTEGER -> {
        integer = value.getLongValue();
        hasInteger = true;
      }
      case UNSIGNED, BOOLEAN, STRING -> text = value.getText();
    }
  }

  /** The parser drops the sign of -0, but has gone past the token's first byte to read it. */
  private static boolean isMinusZero(JsonParser value) throws IOException {
    return value.currentToken() == JsonToken.VALUE_NUMBER_INT
        && value.getTextLength() == 1
        && value.getIntValue() == 0
        && value.currentLocation().getByteOffset() > value.currentTokenLocation().getByteOffset();
  }

  void endRow() {
    ColumnBuilder column = requireNonNull(builder);
    if (!hasFloat && !hasInteger && text == null) {
      column.appendNull();
      return;
    }
    switch (key.type().kind()) {
      case TIMESTAMP, BIGINT -> column.appendLong(integer);
      case DOUBLE -> column.appendDouble(exactDouble());
      case BOOLEAN -> column.appendBoolean("true".equals(text));
      case HUGEINT -> column.append(new BigDecimal(requireNonNull(text)));
      default -> column.append(asText());
    }
    hasFloat = false;
    hasInteger = false;
    text = null;
  }

  private double exactDouble() {
    if (Math.abs(fraction) >= EXACT_LIMIT
        && isInteger()
        && new BigDecimal(fraction).compareTo(BigDecimal.valueOf(integer)) != 0) {
      throw new QueryException(
          Code.INVALID_VALUE,
          "InfluxDB's field '%s' holds floats, and also an integer that no float equals; name it in the source's option text_fields"
              .formatted(key.name()));
    }
    return fraction;
  }

  private boolean isInteger() {
    return hasInteger && (!hasFloat || (double) integer == fraction);
  }

  private String asText() {
    if (text != null) {
      return text;
    }
    return isInteger() ? Long.toString(integer) : Double.toString(fraction);
  }
}
