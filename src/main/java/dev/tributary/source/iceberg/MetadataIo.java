package dev.tributary.source.iceberg;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.tributary.batch.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Gives the library manifest lists and manifests, each read whole in one request. */
record MetadataIo(Content content) implements FileIO {
  private static final int MAX_REASON = 300;

  /** The bytes of a file that the metadata names. */
  interface Content {
    byte[] of(String location) throws Exception;
  }

  /**
   * Calls the library, whose exceptions do not tell a store's failure from a damaged table.
   *
   * @throws IOException only if a store failed
   */
  static <T> T call(String subject, Callable<T> library) throws IOException {
    try {
      return library.call();
    } catch (Exception failure) {
      for (Throwable cause : Throwables.getCausalChain(failure)) {
        if (cause instanceof StoreFailure store) {
          throw store.failure;
        } else if (cause instanceof QueryException ours) {
          throw ours;
        }
      }
      Throwable root = Throwables.getRootCause(failure);
      String reason = root.getMessage() == null ? root.toString() : root.getMessage();
      throw new TableException(
          subject + " cannot be understood: " + Ascii.truncate(reason, MAX_REASON, "..."), failure);
    }
  }

  @Override
  public InputFile newInputFile(ManifestFile manifest) {
    if (manifest.keyMetadata() != null) {
      throw TableException.unsupported("encryption");
    }
    return open(manifest.path(), manifest.length());
  }

  @Override
  public InputFile newInputFile(String location) {
    return open(location, 0);
  }

  private InputFile open(String location, long leastBytes) {
    try {
      byte[] bytes = content.of(location);
      if (bytes.length < leastBytes) {
        throw new TableException(location + " is cut short");
      }
      return new InMemoryInputFile(location, bytes);
    } catch (IOException e) {
      throw new StoreFailure(e);
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }

  @Override
  public OutputFile newOutputFile(String location) {
    throw new UnsupportedOperationException("Tables are only read");
  }

  @Override
  public void deleteFile(String location) {
    throw new UnsupportedOperationException("Tables are only read");
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private static final class StoreFailure extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    private final IOException failure;

    StoreFailure(IOException failure) {
      super(failure);
      this.failure = failure;
    }
  }
}
