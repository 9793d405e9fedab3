package dev.tributary.job;

/**
 * A run, as its destination sees it. Safe on any thread. Cancellation, the job's timeout and a
 * shutdown all stop it in the same way: its reads and {@link #check} throw, and its {@link #onStop}
 * actions run. No thread is interrupted.
 */
public interface Run {
  /** 32 hex digits, unique among all runs anywhere. */
  String id();

  RunRequest request();

  /**
   * Reads the sources' schemas again, plans the job's query for them and binds the request's
   * values. It blocks. The result serves until the run ends.
   */
  JobQuery plan();

  /** How many slices are worth reading at once. */
  int parallelism();

  /** Adds to what the run has written. Negative amounts take back a part that is done again. */
  void wrote(long rows, long bytes);

  /** Sets the share of the time range that is done, from 0 to 1. */
  void covered(double share);

  /** Throws if the run has been stopped. */
  void check();

  /** Runs a quick action when the run is stopped, or now if it has been. */
  void onStop(Runnable action);
}
