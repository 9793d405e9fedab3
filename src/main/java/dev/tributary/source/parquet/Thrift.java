package dev.tributary.source.parquet;

import dev.tributary.batch.QueryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Parses Parquet's metadata. Unlike the library's own entry points, it limits lists as well. */
final class Thrift {
  private static final int MAX_DEPTH = 64;

  private Thrift() {}

  /**
   * Fills the structure. Nothing is allocated for a text or a list that claims more than the limit.
   *
   * @param bytes it gives a failure to read as an {@link UncheckedIOException}
   */
  static <T extends TBase<?, ?>> T read(T structure, InputStream bytes, int limit, String what)
      throws IOException {
    try {
      var transport = new TIOStreamTransport(new TConfiguration(limit, limit, MAX_DEPTH), bytes);
      structure.read(new TCompactProtocol(transport, limit, limit));
      return structure;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (QueryException e) {
      throw e;
    } catch (TException | RuntimeException | StackOverflowError e) {
      throw Unreadable.damaged(what + " is malformed");
    }
  }
}
