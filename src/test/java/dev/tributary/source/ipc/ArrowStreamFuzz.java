package dev.tributary.source.ipc;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Arrow's stream, planned with the types that its own schema names. */
final class ArrowStreamFuzz implements FuzzTarget {
  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (String codec : List.of("none", "lz4_frame", "zstd")) {
      for (String columns :
          List.of(
              "toInt32(number), if(number = 1, NULL, repeat('aé', number * 9))",
              "range(number), map('k', toDecimal64(number, 2))",
              "(number, NULL, true), toFixedString('ab', 2)",
              "toLowCardinality(toString(number)), toDateTime64(number, 3), toDate32(number)",
              "toDecimal256(number, 3), toFloat32(number), toIntervalSecond(number)")) {
        String settings =
            "max_block_size = 3, output_format_arrow_low_cardinality_as_dictionary = 1";
        seeds.add(
            Streams.fromClickHouse(
                "SELECT " + columns + " FROM numbers(5) SETTINGS " + settings, codec));
      }
    }
    return seeds;
  }

  @Override
  public void accept(byte[] input) {
    try {
      Streams.drain(
          input,
          ArrowTypes.fields(input).stream()
              .map(field -> Objects.requireNonNullElse(ArrowTypes.type(field), Type.VARCHAR))
              .toArray(Type[]::new));
    } catch (QueryException refused) {
      // The query fails with this message.
    }
  }
}
