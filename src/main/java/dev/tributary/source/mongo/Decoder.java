package dev.tributary.source.mongo;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Stage;
import dev.tributary.source.mongo.Stored.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns each chunk of documents into a batch. */
final class Decoder implements Stage<List<byte[]>, Batch> {
  private static final int LIGHT_BYTES = 64 << 10;

  private final String source;
  private final Stored row;
  private final FieldsReader reader;
  private final List<Member> outputs;
  private long toSkip;
  private @Nullable Batch ready;

  /**
   * @param fields all that must fit, each once
   * @param outputs those of them that are given
   * @param skip the documents to leave out at the start
   */
  Decoder(String source, List<Member> fields, List<Member> outputs, long skip) {
    this.source = source;
    this.row = Stored.struct(fields);
    this.reader = new FieldsReader("", fields);
    this.outputs = outputs;
    this.toSkip = skip;
  }

  static long bytes(List<byte[]> chunk) {
    long bytes = 0;
    for (byte[] document : chunk) {
      bytes += document.length;
    }
    return bytes;
  }

  @Override
  public boolean isHeavy(List<byte[]> chunk) {
    return bytes(chunk) > LIGHT_BYTES;
  }

  @Override
  public void add(List<byte[]> chunk, Arena scratch) {
    int skipped = (int) Math.min(toSkip, chunk.size());
    toSkip -= skipped;
    // A misfit would shift the offset, so skipped documents are checked too.
    decode(chunk.subList(0, skipped), scratch).close();
    ready = decode(chunk.subList(skipped, chunk.size()), scratch);
  }

  private Batch decode(List<byte[]> documents, Arena scratch) {
    if (documents.isEmpty()) {
      return Batch.NOT_YET;
    }
    ColumnBuilder rows = new ColumnBuilder(row.type(), documents.size(), scratch);
    for (byte[] document : documents) {
      try {
        reader.append(document, 0, rows);
      } catch (Misfit misfit) {
        throw misfit.in(source, document);
      }
    }
    List<Column> columns =
        outputs.stream().map(field -> rows.child(row.members().indexOf(field)).build()).toList();
    return new Batch(columns, documents.size());
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    Batch batch = ready;
    ready = null;
    return batch;
  }

  @Override
  public void close() {
    if (ready != null) {
      ready.close();
    }
  }
}
