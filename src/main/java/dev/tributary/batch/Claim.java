package dev.tributary.batch;

/**
 * Memory that is promised to an operator which could spill instead. An operator may have half of
 * what all others leave, in its query and in the process. So however many there are, there is room
 * for the next one, and for the batches on their way.
 */
public final class Claim implements AutoCloseable {
  private final Scope scope;

  /** Promised, but not allocated yet. */
  private long promised;

  Claim(Scope scope) {
    this.scope = scope;
  }

  /**
   * Whether an operator that holds {@code held} bytes may go on to a peak of {@code peak}. A
   * refusal ends the earlier promise too.
   */
  public boolean grow(long held, long peak) {
    close();
    // The promise comes first, so that two operators who ask at once see each other.
    promised = Math.max(0, peak - held);
    scope.promise(promised);
    if (!scope.canSpill() || peak <= scope.room(held + promised)) {
      return true;
    }
    close();
    return false;
  }

  /** The operator has stopped growing. It may ask again later. */
  @Override
  public void close() {
    if (promised > 0) {
      scope.promise(-promised);
      promised = 0;
    }
  }
}
