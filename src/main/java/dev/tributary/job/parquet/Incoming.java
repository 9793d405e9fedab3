package dev.tributary.job.parquet;

import static java.util.stream.Collectors.groupingBy;

import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Files that are committed under a name which no listing picks up. Each then gets its real name as
 * a second one, in the place of a file that it replaces. So the manifest is exact throughout, and a
 * partition of one file never shows both the old rows and the new, or neither.
 */
final class Incoming {
  private Incoming() {}

  static DataFile shown(DataFile file) {
    return new DataFile(ExportNames.shown(file.path()), file.rows(), file.bytes(), file.times());
  }

  /** Goes through the partitions one by one. It can be done again from wherever it stopped. */
  static void show(Store store, List<String> hidden, List<String> replaced) throws IOException {
    Map<String, List<String>> old = byPartition(replaced);
    for (Map.Entry<String, List<String>> partition : byPartition(hidden).entrySet()) {
      List<String> coming = partition.getValue();
      List<String> going = old.getOrDefault(partition.getKey(), List.of());
      for (String file : coming) {
        // No old file goes until all the new are there.
        boolean swaps = !going.isEmpty() && file.equals(coming.getLast());
        store.link(file, ExportNames.shown(file), swaps ? going.getFirst() : null);
      }
      for (String file : going) {
        store.delete(file);
      }
    }
  }

  private static Map<String, List<String>> byPartition(List<String> paths) {
    return paths.stream()
        .collect(groupingBy(path -> ExportNames.shown(path).replaceFirst("[^/]*$", "")));
  }
}
