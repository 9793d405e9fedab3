package dev.tributary.job.parquet;

import dev.tributary.job.Destination;
import dev.tributary.job.JobException;
import dev.tributary.job.JobException.Kind;
import dev.tributary.job.JobQuery;
import dev.tributary.job.Run;
import dev.tributary.job.RunRequest;
import dev.tributary.job.parquet.ExportOptions.Mode;
import dev.tributary.job.parquet.Manifest.Contents;
import dev.tributary.storage.Lease;
import dev.tributary.storage.Location;
import dev.tributary.storage.Store;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One job's Parquet files. A run holds the destination's lease from its first write to its last.
 */
record ParquetDestination(String job, ExportOptions options, Vertx vertx) implements Destination {
  @Override
  public Map<String, Object> describe() {
    Map<String, Object> shown = new LinkedHashMap<>();
    shown.put("path", options.path().text());
    shown.put("format", "parquet");
    shown.put("mode", ExportOptions.word(options.mode()));
    shown.put("partition_by", options.partitioning().texts());
    shown.put("compression", ExportOptions.word(options.codec()));
    shown.put("timestamps", ExportOptions.word(options.timestamps()));
    return shown;
  }

  @Override
  public Set<String> parameters() {
    return options.path().parameters();
  }

  @Override
  public void check(JobQuery query, RunRequest request) {
    if (request.backfill() != null && options.mode() != Mode.INCREMENTAL) {
      throw new JobException(
          Kind.INVALID_REQUEST, "Only a job whose mode is incremental takes a backfill");
    }
    options.path().resolve(request.parameters());
    Layout.of(query, options, Budget.of(1));
  }

  /** The other modes may have more to do after a commit, and can safely be run again. */
  @Override
  public @Nullable String committed(String run, Map<String, @Nullable Object> parameters) {
    if (options.mode() != Mode.APPEND) {
      return null;
    }
    Location location = options.path().resolve(parameters);
    try (Store store = location.open(options.s3(), vertx)) {
      store.hurry();
      Store.Versioned file = store.read(ManifestJson.NAME);
      Contents last = file == null ? Contents.NONE : ManifestJson.read(file.content()).contents();
      return run.equals(last.run()) ? Long.toString(last.generation()) : null;
    } catch (IOException e) {
      throw new JobException(
          Kind.DESTINATION_FAILED, "Cannot read " + location + ": " + Location.reason(e), e);
    }
  }

  @Override
  public String write(Run run) {
    Location location = options.path().resolve(run.request().parameters());
    try (Store store = location.open(options.s3(), vertx)) {
      run.onStop(store::hurry);
      try (Lease lease = store.lease(options.leaseTimeout(), run::check)) {
        if (lease == null) {
          throw new JobException(Kind.DESTINATION_BUSY, "Another run is writing to " + location);
        }
        Archive archive = Archive.open(store, lease, job, run.id());
        new Export(run, options, store, archive).write();
        return Long.toString(archive.manifest().contents().generation());
      }
    } catch (IOException e) {
      throw new JobException(
          Kind.DESTINATION_FAILED, "Cannot write to " + location + ": " + Location.reason(e), e);
    }
  }
}
