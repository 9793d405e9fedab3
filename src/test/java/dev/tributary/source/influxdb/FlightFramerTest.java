package dev.tributary.source.influxdb;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.source.ipc.IpcDecoder;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import org.apache.arrow.flight.impl.Flight.FlightData;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class FlightFramerTest {
  final Buffer stream = Buffer.buffer();
  private final int lastMessage;

  /** A schema, two messages with nothing for us, and a batch of one row. */
  FlightFramerTest() {
    try (RootAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.of(new BigIntVector("n", allocator))) {
      ((BigIntVector) root.getVector(0)).setSafe(0, 42);
      root.setRowCount(1);
      append(
          FlightData.newBuilder()
              .setDataHeader(
                  ByteString.copyFrom(
                      MessageSerializer.serializeMetadata(root.getSchema(), IpcOption.DEFAULT))));
      append(FlightData.newBuilder());
      append(FlightData.newBuilder().setAppMetadata(ByteString.copyFrom(new byte[200])));
      lastMessage = stream.length();
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        append(
            FlightData.newBuilder()
                .setDataHeader(
                    ByteString.copyFrom(
                        MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT)))
                .setDataBody(
                    ByteString.copyFrom(
                        Buffer.buffer().appendLongLE(1).appendLongLE(42).getBytes())));
      }
    }
  }

  private void append(FlightData.Builder message) {
    byte[] bytes = message.build().toByteArray();
    stream.appendByte((byte) 0).appendInt(bytes.length).appendBytes(bytes);
  }

  static List<List<@Nullable Object>> decode(Buffer... chunks) {
    try (Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      var messages = scope.pipe(Multi.createFrom().items(chunks), _ -> new FlightFramer(scope));
      return Rows.collect(
          IpcDecoder.decode(scope, messages, List.of(new Field("n", Type.BIGINT))), scope);
    }
  }

  @Test
  void chunksMaySplitAnywhere() {
    for (int at = 0; at <= stream.length(); at++) {
      assertThat(decode(stream.slice(0, at), stream.slice(at, stream.length())))
          .containsExactly(row(42L));
    }
  }

  @Test
  void aMessageThatIsCutOrCompressedIsRefused() {
    for (int at = lastMessage + 1; at < stream.length(); at++) {
      Buffer cut = stream.slice(0, at);
      assertThatThrownBy(() -> decode(cut)).hasMessageContaining("not well-formed");
    }
    assertThatThrownBy(() -> decode(stream.setByte(lastMessage, (byte) 1)))
        .hasMessageContaining("not well-formed");
  }
}
