package dev.tributary.job.parquet;

import dev.tributary.job.TimeSpan;
import dev.tributary.storage.ExportNames;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of an export. It lies with the files, so a run needs no other state.
 *
 * @param writer the run that wrote this revision
 * @param revision counts every write, so that no two have the same content and the same ETag
 * @param leftovers the files that may exist and are no part of the export: those of a commit that
 *     has not happened yet, or those that one has replaced
 */
record Manifest(
    String job, String writer, long revision, Contents contents, List<String> leftovers) {

  /** Each run reads and writes the whole list. */
  static final int MAX_FILES = 100_000;

  private static final Pattern FILE =
      Pattern.compile("(?:[^/=]+=[^/]*/)*+part-\\d+-\\d+-[0-9a-f]+\\.parquet");

  /**
   * What a commit changes.
   *
   * @param generation counts the commits
   * @param run the run of the last commit
   * @param watermark the time up to which incremental runs have come
   * @param parameters those of the incremental runs
   * @param keys the digests of the latest appending runs' keys and parameters
   */
  record Contents(
      long generation,
      @Nullable String run,
      @Nullable Instant committedAt,
      @Nullable Long watermark,
      Map<String, String> parameters,
      List<String> keys,
      Shape shape,
      List<DataFile> files) {

    static final Contents NONE =
        new Contents(
            0,
            null,
            null,
            null,
            Map.of(),
            List.of(),
            new Shape(List.of(), "nanos", List.of()),
            List.of());

    Contents with(List<DataFile> others) {
      return new Contents(generation, run, committedAt, watermark, parameters, keys, shape, others);
    }
  }

  /** A column of the query. Its role is {@code time}, {@code tag} or {@code field}, if any. */
  record StoredColumn(String name, String type, @Nullable String role) {}

  /** A file, with the least span that holds its times if it is in a day or an hour. */
  record DataFile(String path, long rows, long bytes, @Nullable TimeSpan times) {}

  static String fileName(long generation, int number, String run) {
    return String.format(
        Locale.ROOT, "part-%06d-%05d-%s.parquet", generation, number, run.substring(0, 16));
  }

  /** Whether an export could have given a file this name. No other file is ever deleted. */
  static boolean isOurs(String path) {
    return FILE.matcher(ExportNames.shown(path)).matches();
  }
}
