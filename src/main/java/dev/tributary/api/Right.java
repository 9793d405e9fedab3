package dev.tributary.api;

import java.util.Locale;

/** A kind of thing that a caller may do. docs/security.md lists the routes of each. */
enum Right {
  /** Running a pipeline. */
  PIPELINE(true),
  /** Running a job, and seeing and cancelling its runs. */
  JOB(true),
  /** Writing to a source. */
  OUTPUT(true),
  /** Ad-hoc SQL, which reads every declared table. */
  SQL(false),
  /** Plans, of what the caller may also run. */
  EXPLAIN(false),
  /** The descriptions of all pipelines and sources. */
  METADATA(false),
  /** Listing and cancelling everyone's running queries. */
  QUERIES(false),
  /** The Prometheus metrics. */
  METRICS(false);

  private final boolean named;

  Right(boolean named) {
    this.named = named;
  }

  /** Whether it is granted by name, as in {@code pipeline:cpu_*}. */
  boolean isNamed() {
    return named;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
