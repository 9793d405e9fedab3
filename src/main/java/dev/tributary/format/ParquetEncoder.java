package dev.tributary.format;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.format.parquet.Codec;
import dev.tributary.format.parquet.ParquetOptions;
import dev.tributary.format.parquet.ParquetWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One Parquet file, sent a row group at a time. */
final class ParquetEncoder implements Encoder {
  /** Each running query may hold this much heap. */
  private static final int ROW_GROUP_BYTES = 2 << 20;

  /** The writer reads it when it writes the footer. */
  private final Map<String, String> metadata = new HashMap<>();

  private final ParquetWriter writer;

  ParquetEncoder(List<Field> fields) {
    ParquetOptions.Precision nanos = ParquetOptions.Precision.NANOS;
    this.writer =
        new ParquetWriter(
            fields, new ParquetOptions(Codec.ZSTD, nanos, ROW_GROUP_BYTES, Set.of(), metadata));
  }

  @Override
  public int write(Batch batch, int from, int to, ByteBuf out, Arena scratch) {
    int end = ArrowEncoder.sliceEnd(batch, from, to);
    try {
      writer.write(batch, from, end, new ByteBufOutputStream(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return end;
  }

  @Override
  public void end(Summary summary, ByteBuf out) {
    if (summary.isCut()) {
      metadata.put("truncated", "true");
    }
    try {
      writer.finish(new ByteBufOutputStream(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
