package dev.tributary.source.ipc;

import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.TimeStampSecVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Layouts that ClickHouse does not send, as Arrow's own library writes them. */
class ArrowLayoutsTest {
  private final RootAllocator allocator = new RootAllocator();

  @AfterEach
  void close() {
    allocator.close();
  }

  private static byte[] stream(int rows, FieldVector... vectors) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (VectorSchemaRoot root = new VectorSchemaRoot(List.of(vectors));
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, bytes)) {
      root.setRowCount(rows);
      writer.writeBatch();
    }
    return bytes.toByteArray();
  }

  @Test
  void viewsAndLargeTextBecomeVarchar() throws IOException {
    var views = new ViewVarCharVector("views", allocator);
    var large = new LargeVarCharVector("large", allocator);
    views.allocateNew();
    large.allocateNew();
    List<String> texts = List.of("", "twelve bytes", "thirteen byte", "日本語のテキスト");
    for (int i = 0; i < texts.size(); i++) {
      views.setSafe(i, texts.get(i).getBytes(UTF_8));
      large.setSafe(i, texts.get(i).getBytes(UTF_8));
    }
    byte[] stream = stream(5, views, large);
    var rows = Streams.decode(stream, Type.VARCHAR, Type.VARCHAR);
    assertThat(rows.subList(0, 4)).isEqualTo(texts.stream().map(text -> row(text, text)).toList());
    assertThat(rows.getLast()).isEqualTo(row(null, null));
    Streams.assertDamageIsContained(stream, Type.VARCHAR, Type.VARCHAR);
  }

  @Test
  void timesBecomeNanosecondsAndWhatANullHidesIsIgnored() throws IOException {
    var seconds = new TimeStampSecVector("seconds", allocator);
    seconds.setSafe(0, -2);
    seconds.setSafe(1, 0, Long.MAX_VALUE);
    var date = new DateMilliVector("date", allocator);
    date.setSafe(0, -86_400_000);
    var span =
        new DurationVector(
            "span", FieldType.nullable(new ArrowType.Duration(TimeUnit.MICROSECOND)), allocator);
    span.setSafe(0, 7);
    var interval = new IntervalMonthDayNanoVector("interval", allocator);
    interval.setSafe(0, 0, 1, 5);
    assertThat(
            Streams.decode(
                stream(2, seconds, date, span, interval),
                Type.TIMESTAMP,
                Type.DATE,
                Type.INTERVAL,
                Type.INTERVAL))
        .containsExactly(
            row(-2_000_000_000L, -1L, 7000L, Timestamps.NANOS_PER_DAY + 5),
            row(null, null, null, null));
  }

  @Test
  void monthsAreNeverTakenForAFixedLength() throws IOException {
    var interval = new IntervalMonthDayNanoVector("interval", allocator);
    interval.setSafe(0, 14, 0, 0);
    byte[] stream = stream(1, interval);
    assertThat(Streams.decode(stream, Type.MONTHS)).containsExactly(row(14L));
    assertThatThrownBy(() -> Streams.decode(stream, Type.INTERVAL))
        .hasMessageContaining("'c0' holds an interval with months");
  }
}
