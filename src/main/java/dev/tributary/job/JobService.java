package dev.tributary.job;

import java.util.Optional;

/** The jobs of a process, and what runs them. */
public record JobService(Jobs jobs, Runner runner) {
  /** Gives the service once start-up has loaded the files, if the process has jobs. */
  public interface Provider {
    Optional<JobService> find();

    /**
     * The service.
     *
     * @throws JobException if there is none
     */
    default JobService require() {
      return find()
          .orElseThrow(
              () ->
                  new JobException(
                      JobException.Kind.JOBS_DISABLED,
                      "There are no jobs: start with --jobs PATH"));
    }
  }
}
