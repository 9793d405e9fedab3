package dev.tributary.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import io.netty.buffer.ByteBuf;
import java.time.Instant;

/** Skardi's success envelope. Only its end makes it valid JSON. */
record JsonEnvelope(JsonRows rows) implements Encoder {
  private static final String TIMES = ",\"execution_time_ms\":";
  private static final int LONGEST_TIMES = 128;

  static int steadyBytes(byte[] body) {
    int tail = Math.max(0, body.length - LONGEST_TIMES);
    return tail + new String(body, tail, body.length - tail, US_ASCII).lastIndexOf(TIMES);
  }

  @Override
  public void begin(ByteBuf out) {
    out.writeCharSequence("{\"success\":true,\"data\":[", US_ASCII);
  }

  @Override
  public int write(Batch batch, int from, int to, ByteBuf out, Arena scratch) {
    return rows.write(batch, from, to, out, scratch);
  }

  @Override
  public void end(Summary summary, ByteBuf out) {
    String trailer =
        "],\"rows\":"
            + summary.rows()
            + (summary.truncated() == null ? "" : ",\"truncated\":" + summary.truncated())
            + TIMES
            + summary.millis()
            + ",\"timestamp\":\""
            + Instant.now()
            + "\"}";
    out.writeCharSequence(trailer, US_ASCII);
  }
}
