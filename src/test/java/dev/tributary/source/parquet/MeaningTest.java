package dev.tributary.source.parquet;

import static org.apache.parquet.format.Type.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.util.function.Function;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MeaningTest {
  @AutoClose final Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);

  @Test
  void aDecimalMayNotHaveMoreDigitsThanItsType() {
    Meaning meaning =
        Meaning.of(
            new SchemaElement("d")
                .setType(INT64)
                .setConverted_type(ConvertedType.DECIMAL)
                .setPrecision(3)
                .setScale(0));
    try (Scope scope = memory.open("decimals");
        Arena arena = scope.arena()) {
      Function<Long, Column> read =
          value ->
              meaning.apply(
                  new ColumnBuilder(Type.BIGINT, 2, arena).append(value).append(0L).build(), arena);
      for (long fitting : new long[] {999, -999}) {
        assertThat(read.apply(fitting).get(0)).isEqualTo(BigDecimal.valueOf(fitting));
      }
      for (long beyond : new long[] {1000, -1000, Long.MAX_VALUE, Long.MIN_VALUE}) {
        assertThatThrownBy(() -> read.apply(beyond)).hasMessageContaining("more digits");
      }
    }
  }
}
