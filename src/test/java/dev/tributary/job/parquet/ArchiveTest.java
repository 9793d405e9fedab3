package dev.tributary.job.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.job.parquet.Manifest.Contents;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Lease;
import dev.tributary.storage.Store;
import dev.tributary.storage.Upload;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits in a directory. Each file holds its partition's letter and its generation. */
class ArchiveTest {
  @TempDir Path scratch;

  /** Nothing catches it, so nothing is tidied up. */
  private static final class Death extends Error {
    private static final long serialVersionUID = 1L;
  }

  /** Dies at that call, and stays dead. */
  private static Store dying(Store store, AtomicInteger callsLeft) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (_, method, arguments) -> {
              if (callsLeft.decrementAndGet() < 0) {
                throw new Death();
              }
              return method.invoke(store, arguments);
            });
  }

  /** Overwrites the export with a file for each letter, or without letters only opens it. */
  private static void export(Place place, Store store, String letters) throws IOException {
    String run = "0".repeat(32);
    try (Lease lease = place.store().lease(Duration.ZERO, () -> {})) {
      Archive archive = Archive.open(store, lease, "job", run);
      long generation = archive.manifest().contents().generation() + 1;
      List<StagedFile> added = new ArrayList<>();
      for (int i = 0; i < letters.length(); i++) {
        char letter = letters.charAt(i);
        String name = "k=" + letter + "/" + Manifest.fileName(generation, i, run);
        DataFile file = new DataFile(ExportNames.hidden(name), 1, 2, null);
        Upload upload = place.store().create(file.path());
        upload.write(("" + letter + generation).getBytes(UTF_8));
        upload.seal();
        added.add(new StagedFile(Partition.WHOLE, file, upload));
      }
      if (!added.isEmpty()) {
        List<DataFile> files = added.stream().map(StagedFile::file).toList();
        Shape shape = Contents.NONE.shape();
        archive.commit(
            new Contents(generation, run, null, null, Map.of(), List.of(), shape, files), added);
      }
    }
  }

  private static String read(Place place, List<String> files) throws IOException {
    List<String> texts = new ArrayList<>();
    for (String file : files) {
      texts.add(Files.readString(Path.of(place.path(), file)));
    }
    return String.join(" ", texts.stream().sorted().toList());
  }

  @Test
  void whereverARunDiesAListingFindsEachPartitionOfOneFileOnce() throws IOException {
    String old = "a1 b1 c1 c1 d1";
    String fresh = "a2 b2 c2 c2 e2";
    for (int calls = 0, left = -1; left < 0; calls++) {
      try (Place place = Place.directory(scratch.resolve("" + calls))) {
        export(place, place.store(), "abccd");
        AtomicInteger callsLeft = new AtomicInteger(calls);
        try {
          export(place, dying(place.store(), callsLeft), "abcce");
        } catch (Death expected) {
          // What it leaves is checked below.
        }
        left = callsLeft.get();

        boolean committed = place.manifest().contents().generation() == 2;
        assertThat(read(place, place.committed())).isEqualTo(committed ? fresh : old);
        assertThat(read(place, place.visible()))
            .matches(committed ? "a. b. (c1 c1( c2)?|(c1 )?c2 c2)( d1)?( e2)?" : old);
        export(place, place.store(), "");
        place.assertSettled();
        assertThat(read(place, place.visible())).isEqualTo(committed ? fresh : old);
        assertThat(Path.of(place.path(), "_tributary/incoming")).doesNotExist();
      }
    }
  }
}
