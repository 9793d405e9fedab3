package dev.tributary.job.parquet;

import static java.util.stream.Collectors.toSet;

import dev.tributary.job.JobException;
import dev.tributary.job.JobException.Kind;
import dev.tributary.job.parquet.Manifest.Contents;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Lease;
import dev.tributary.storage.Location;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * An export, as the holder of its lease changes it. At every moment the manifest's files all exist,
 * and any other visible file of ours is among its leftovers. So wherever a run dies, deleting the
 * leftovers puts the export right. A commit is these steps:
 *
 * <ol>
 *   <li>list the new files as leftovers;
 *   <li>publish them;
 *   <li>list them as files, and those that they replace as leftovers, which is the commit itself;
 *   <li>delete the leftovers.
 * </ol>
 *
 * <p>New files may have the hidden names of {@link Incoming} until step 3. Then step 4 shows them,
 * and is likewise finished by the next run.
 *
 * <p>Each write of the manifest is conditional on the one before. Where an earlier holder of the
 * lease may still be alive, the new one starts with such a write, after which the other cannot.
 */
final class Archive {
  private static final Logger LOG = Logger.getLogger(Archive.class.getName());

  private final Store store;
  private final Lease lease;
  private final String job;
  private final String run;
  private Manifest manifest;
  private @Nullable String version;

  private Archive(Store store, Lease lease, String job, String run) {
    this.store = store;
    this.lease = lease;
    this.job = job;
    this.run = run;
    this.manifest = new Manifest(job, run, 0, Contents.NONE, List.of());
  }

  /** Takes the export over, and clears away what an unfinished run has left. */
  static Archive open(Store store, Lease lease, String job, String run) throws IOException {
    Archive archive = new Archive(store, lease, job, run);
    archive.load();
    archive.requireOwnership();
    archive.fence();
    try {
      store.discardUploads(Manifest::isOurs);
    } catch (IOException e) {
      LOG.warning("Unfinished uploads may be left: " + Location.reason(e));
    }
    archive.tidy();
    return archive;
  }

  Manifest manifest() {
    return manifest;
  }

  /** Throws if another run is known to have taken over. */
  void checkLease() {
    if (lease.isLost()) {
      throw takenOver();
    }
  }

  private void requireOwnership() throws IOException {
    if (version == null && store.list().stream().anyMatch(file -> Manifest.isOurs(file.name()))) {
      throw new IOException(
          "it has the files of an export, but not its %s; restore that, or remove the files"
              .formatted(ManifestJson.NAME));
    }
    if (manifest.contents().generation() > 0 && !manifest.job().equals(job)) {
      throw new IOException(
          "it holds the export of job '%s'. If this job is that one renamed, change \"job\" in %s"
              .formatted(manifest.job(), ManifestJson.NAME));
    }
  }

  /** Makes {@code next} the export. Its new files are {@code added}. */
  void commit(Contents next, List<StagedFile> added) throws IOException {
    Set<String> kept = next.files().stream().map(DataFile::path).collect(toSet());
    List<String> replaced =
        manifest.contents().files().stream()
            .map(DataFile::path)
            .filter(path -> !kept.contains(path))
            .toList();
    List<String> names = added.stream().map(staged -> staged.file().path()).toList();
    try {
      if (!added.isEmpty()) {
        save(manifest.contents(), names);
        Parallel.each(added, staged -> staged.upload().publish());
      }
      save(next, replaced);
    } catch (IOException | RuntimeException failure) {
      if (!settle(next, added, failure)) {
        throw failure;
      }
    }
    try {
      tidy();
    } catch (IOException e) {
      String message =
          "the new files are committed, but have not all taken the place of the old ("
              + Location.reason(e)
              + "). Until the next run, a reader that lists the files may see old rows, or rows twice";
      LOG.warning(message);
      throw new IOException(message, e);
    }
  }

  /** Finds out whether a commit that failed took effect all the same, and undoes it if not. */
  private boolean settle(Contents next, List<StagedFile> added, Exception failure)
      throws IOException {
    try {
      load();
      boolean ours = manifest.writer().equals(run);
      if (ours) {
        fence();
      }
      Contents now = manifest.contents();
      Set<String> live = now.files().stream().map(DataFile::path).collect(toSet());
      if ((now.generation() == next.generation() && run.equals(now.run()))
          || added.stream().anyMatch(staged -> live.contains(staged.file().path()))) {
        manifest = ours ? manifest : new Manifest(job, run, manifest.revision(), next, List.of());
        return true;
      }
      // An upload is dropped first, or a slow request could publish it after its deletion.
      Parallel.each(added, staged -> staged.upload().discard());
      Parallel.each(added, staged -> store.delete(staged.file().path()));
      if (ours) {
        forgetLeftovers();
      }
      return false;
    } catch (IOException | JobException e) {
      String reason =
          failure instanceof IOException io ? Location.reason(io) : failure.getMessage();
      failure.addSuppressed(e);
      throw new IOException(
          ("%s. The commit could not be undone either: %s says whether it took effect, and until"
                  + " the next run, a reader that lists the files may see rows twice")
              .formatted(reason, ManifestJson.NAME),
          failure);
    }
  }

  /** Makes a listing find just the manifest's files. */
  private void tidy() throws IOException {
    Contents now = manifest.contents();
    List<String> hidden =
        now.files().stream().map(DataFile::path).filter(ExportNames::isHidden).toList();
    if (!hidden.isEmpty()) {
      Incoming.show(store, hidden, manifest.leftovers());
      Parallel.each(manifest.leftovers(), store::delete);
      save(now.with(now.files().stream().map(Incoming::shown).toList()), hidden);
    }
    Parallel.each(manifest.leftovers(), store::delete);
    forgetLeftovers();
  }

  /** To list a file that is gone does no harm, so a failure here is not the run's. */
  private void forgetLeftovers() {
    try {
      if (!manifest.leftovers().isEmpty()) {
        save(manifest.contents(), List.of());
      }
    } catch (IOException | JobException e) {
      LOG.warning("The manifest still lists deleted files as leftovers: " + e.getMessage());
    }
  }

  private void fence() throws IOException {
    if (!lease.isAbsolute()) {
      save(manifest.contents(), manifest.leftovers());
    }
  }

  private void load() throws IOException {
    Store.Versioned file = store.read(ManifestJson.NAME);
    if (file != null) {
      manifest = ManifestJson.read(file.content());
      version = file.version();
    }
  }

  private void save(Contents contents, List<String> leftovers) throws IOException {
    Manifest next = new Manifest(job, run, manifest.revision() + 1, contents, leftovers);
    String written = store.replace(ManifestJson.NAME, ManifestJson.write(next), version);
    if (written == null) {
      throw takenOver();
    }
    manifest = next;
    version = written;
  }

  private static JobException takenOver() {
    return new JobException(
        Kind.DESTINATION_BUSY,
        "Another run has taken the destination over, or its manifest was changed during this run");
  }
}
