package dev.tributary.storage;

/** The right to be a store's one writer. It ends when it is closed, or when its process dies. */
public interface Lease extends AutoCloseable {
  /**
   * Whether nothing that was begun earlier can still take effect. Otherwise a holder that was only
   * paused may wake, or a request may arrive late, and only a conditional write keeps them out.
   */
  boolean isAbsolute();

  /** Whether another writer is known to have taken over. */
  boolean isLost();

  @Override
  void close();
}
