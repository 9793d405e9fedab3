package dev.tributary.pipeline;

/** A query that may neither run nor wait, because too many do. */
public final class OverloadedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  OverloadedException(int running, int queued) {
    super(
        "Too many queries; of this kind, %d are running and %d are waiting"
            .formatted(running, queued));
  }
}
