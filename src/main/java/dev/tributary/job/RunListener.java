package dev.tributary.job;

import dev.tributary.exec.Observer;

/** Hears what runs do, for metrics. Called from any thread. */
public interface RunListener {
  RunListener NONE = new RunListener() {};

  /** The observer of one reading of a job's query. */
  default Observer observer() {
    return Observer.NONE;
  }

  default void wrote(String job, long rows, long bytes) {}

  /** Called before anybody can see that the run has ended. */
  default void ended(RunRecord run) {}
}
