package dev.tributary.job;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where one job's rows go. It holds nothing open between runs. Its methods may block, and are never
 * called on an event loop. The message of a {@link JobException} or a {@link
 * dev.tributary.batch.QueryException} is shown to users; of any other failure, only the class.
 */
public interface Destination {
  /** What the API shows of it: strings, numbers, booleans, lists and maps, and no secret. */
  Map<String, Object> describe();

  /**
   * The placeholders of its own, as in a path. A run must give each a value, which {@link
   * RunRequest#parameters} then holds.
   */
  default Set<String> parameters() {
    return Set.of();
  }

  /**
   * Refuses a run that cannot succeed, before it is recorded. It is quick, and changes nothing.
   *
   * @throws JobException if the columns or the request do not suit this destination
   */
  void check(JobQuery query, RunRequest request);

  /**
   * Carries out a run, on a thread of its own. Returning means that the rows are committed, even if
   * the run was cancelled meanwhile.
   *
   * @return the name of the destination's new version, if it has versions
   */
  @Nullable String write(Run run);

  /**
   * Tells whether a run whose process died had done all its work.
   *
   * @return the version that it made, or null if the job is to be run again
   * @throws JobException if the destination cannot tell
   */
  default @Nullable String committed(String run, Map<String, @Nullable Object> parameters) {
    return null;
  }
}
