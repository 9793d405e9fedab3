package dev.tributary.source.influxdb;

import dev.tributary.batch.QueryException;
import dev.tributary.fuzz.FuzzTarget;
import io.vertx.core.buffer.Buffer;
import java.util.List;

/** gRPC's framing and FlightData's fields, in two pieces. */
final class FlightFuzz implements FuzzTarget {
  @Override
  public List<byte[]> seeds() {
    return List.of(new FlightFramerTest().stream.getBytes());
  }

  @Override
  public void accept(byte[] input) {
    Buffer bytes = Buffer.buffer(input);
    int half = input.length / 2;
    try {
      FlightFramerTest.decode(bytes.slice(0, half), bytes.slice(half, input.length));
    } catch (QueryException | GrpcStatus refused) {
      // The query fails with this message.
    }
  }
}
