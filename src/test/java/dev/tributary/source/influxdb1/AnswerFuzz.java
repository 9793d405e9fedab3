package dev.tributary.source.influxdb1;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.QueryException;
import dev.tributary.fuzz.FuzzTarget;
import java.util.List;
import java.util.stream.Stream;

/** The chunks of InfluxDB 1.x's answer. */
final class AnswerFuzz implements FuzzTarget {
  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            "{\"results\":[{\"series\":[{\"values\":[[1,\"é\",null,2.5e3]],\"partial\":true}]}]}\n{\"results\":[{}]}",
            "{\"results\":[{\"error\":\"no\"}]}")
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  public void accept(byte[] input) {
    try {
      Answer.texts(input);
    } catch (QueryException refused) {
      // The query fails with this message.
    }
  }
}
