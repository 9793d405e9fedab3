package dev.tributary.job;

import dev.tributary.batch.Field;
import dev.tributary.source.SourceColumn;
import java.util.List;
import java.util.Optional;

/**
 * A job's query with one run's values, one reading of {@code now()} and one set of schemas. It may
 * be read any number of times, also at once. Sources share no snapshot between two reads.
 */
public interface JobQuery {
  /** The result's columns, whose names are unique. */
  List<Field> fields();

  /**
   * The stored column that a result's column passes on unchanged, if there is one. For InfluxDB its
   * {@code nativeType} is {@code TIME}, {@code TAG} or {@code FIELD}.
   */
  Optional<SourceColumn> origin(int column);

  /**
   * Whether {@link #within} on this timestamp column reaches a source's scan, and the column is
   * never NULL. If so, slices together give exactly the query's rows and cost about as much as it.
   * If not, each slice may compute the whole query.
   */
  boolean slicesBy(int column);

  /** Whether the query has an ORDER BY, which a reading keeps. */
  boolean ordered();

  /** Just the rows whose timestamp in this column lies in the span, and so is not NULL. */
  JobQuery within(int column, TimeSpan span);

  /** The least span that holds a timestamp column's values, if it has any. It runs a query. */
  Optional<TimeSpan> extent(int column);

  /** Starts the query. The caller closes the result. */
  Rows read();
}
