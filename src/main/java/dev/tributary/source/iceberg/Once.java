package dev.tributary.source.iceberg;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** Has each delete file read once in a scan, however many data files need it at the same time. */
final class Once<T> {
  private final Map<String, Slot<T>> slots = new ConcurrentHashMap<>();

  private static final class Slot<T> {
    private @Nullable T result;

    synchronized T get(IcebergSource.Work<T> read) throws IOException {
      if (result == null) {
        result = read.run();
      }
      return result;
    }
  }

  T get(DeleteFile file, IcebergSource.Work<T> read) throws IOException {
    return slots.computeIfAbsent(file.location(), _ -> new Slot<>()).get(read);
  }
}
