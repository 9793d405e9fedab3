package dev.tributary.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks of a job.
 *
 * @param parameters the values of the query's placeholders, as a pipeline takes them
 * @param backfill the times to export again, whatever has been exported; one end may be open
 * @param key the same for every attempt at one piece of work, which is then done only once
 */
public record RunRequest(
    Map<String, @Nullable Object> parameters, @Nullable TimeSpan backfill, @Nullable String key) {
  public RunRequest(Map<String, @Nullable Object> parameters, @Nullable TimeSpan backfill) {
    this(parameters, backfill, null);
  }
}
