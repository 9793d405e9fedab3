package dev.tributary.source.relational;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns each part of a result into a batch. A value that its column cannot hold is an error. */
final class Decoder implements Stage<Rows, Batch> {
  private static final int LIGHT_BYTES = 64 << 10;
  private static final int SHOWN_BYTES = 60;

  private final Product product;
  private final List<Field> fields;
  private @Nullable Rows pending;

  Decoder(Product product, List<Field> fields) {
    this.product = product;
    this.fields = fields;
  }

  @Override
  public void add(Rows input, Arena scratch) {
    pending = input;
  }

  @Override
  public boolean isHeavy(Rows input) {
    return input.wireBytes() > LIGHT_BYTES;
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    Rows rows = pending;
    if (rows == null) {
      return null;
    }
    pending = null;
    List<Column> columns = new ArrayList<>();
    for (Field field : fields) {
      columns.add(column(rows, columns.size(), field, scratch));
    }
    return new Batch(columns, rows.count());
  }

  private Column column(Rows rows, int index, Field field, Arena arena) {
    int count = rows.count();
    ColumnBuilder column = new ColumnBuilder(field.type(), count, arena);
    for (int row = 0; row < count; row++) {
      byte[] converted = rows.converted(row, index);
      byte[] text = converted == null ? rows.bytes() : converted;
      int start = converted == null ? rows.start(row, index) : 0;
      int length = converted == null ? rows.length(row, index) : converted.length;
      try {
        append(column, field.type(), text, start, length);
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        throw misfit(field, new String(text, start, Math.min(length, SHOWN_BYTES), UTF_8));
      }
    }
    return column.build();
  }

  private void append(ColumnBuilder column, Type type, byte[] text, int start, int length) {
    int end = start + length;
    if (length < 0) {
      column.appendNull();
      return;
    }
    switch (type.kind()) {
      case BIGINT -> column.appendLong(Texts.integer(text, start, end));
      case DATE -> column.appendLong(Texts.date(text, start, end));
      case TIMESTAMP, TIMESTAMPTZ -> column.appendLong(Texts.timestamp(text, start, end));
      case VARCHAR -> {
        if (!Utf8.isWellFormed(text, start, length)) {
          throw new IllegalArgumentException();
        }
        column.appendBytes(text, start, length);
      }
      case HUGEINT, DECIMAL -> {
        long unscaled = Texts.smallDecimal(type, text, start, end);
        if (unscaled == Long.MIN_VALUE) {
          column.append(Texts.value(type, text, start, end));
        } else {
          column.appendInt128(unscaled >> 63, unscaled);
        }
      }
      case BINARY, LIST -> column.append(product.value(type, Arrays.copyOfRange(text, start, end)));
      default -> column.append(Texts.value(type, text, start, end));
    }
  }

  private QueryException misfit(Field field, String value) {
    String advice =
        switch (field.type().kind()) {
          case DECIMAL -> "; the source's numeric_scale sets the scale of a column that is wider";
          case TIMESTAMP, TIMESTAMPTZ -> ", the years 1678 to 2261";
          default -> "";
        };
    return new QueryException(
        Code.INVALID_VALUE,
        "%s gave '%s' for the column '%s', which is out of range for %s%s"
            .formatted(product.title(), value, field.name(), field.type(), advice));
  }
}
