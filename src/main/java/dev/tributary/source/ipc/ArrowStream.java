package dev.tributary.source.ipc;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import io.smallrye.mutiny.Multi;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads Arrow's streaming format. */
public final class ArrowStream {
  private ArrowStream() {}

  /** Makes the exception for a stream that is not whole. */
  @FunctionalInterface
  public interface Broken {
    /**
     * Explains a missing end marker, bytes after it, or other bytes where a message should start.
     *
     * @param tail the last 16 KiB as UTF-8, where a server may have put its error among Arrow bytes
     * @param cause how the transport failed, if it did
     */
    RuntimeException explain(String tail, @Nullable Throwable cause);
  }

  /**
   * The rows of {@code bytes}, which may be split anywhere, as {@link IpcDecoder} gives them.
   *
   * <p>A {@link QueryException} from {@code bytes} passes through. Any other failure goes to {@code
   * broken}, once the bytes before it have been read.
   */
  public static Multi<Batch> read(
      Scope scope, Multi<Buffer> bytes, List<Field> fields, Broken broken) {
    return Multi.createFrom()
        .deferred(
            () -> {
              AtomicReference<Throwable> cause = new AtomicReference<>();
              Multi<Buffer> received =
                  bytes
                      .onFailure(failure -> !(failure instanceof QueryException))
                      .recoverWithMulti(
                          failure -> {
                            cause.set(failure);
                            return Multi.createFrom().empty();
                          });
              return IpcDecoder.decode(
                  scope, scope.pipe(received, _ -> new IpcFramer(scope, broken, cause)), fields);
            });
  }
}
