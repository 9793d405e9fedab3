package dev.tributary.storage;

import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/** Lets a thread's calls to any store end early, once nobody waits for their result. */
public final class Patience {
  private static final ThreadLocal<BooleanSupplier> ABANDONED = new ThreadLocal<>();

  private Patience() {}

  /** Runs the work. Soon after the test holds, its requests are reset and fail. */
  public static <T> T until(BooleanSupplier abandoned, Callable<T> work) throws Exception {
    ABANDONED.set(abandoned);
    try {
      return work.call();
    } finally {
      ABANDONED.remove();
    }
  }

  /** Whether nobody waits for this thread's work any more. */
  public static boolean isOver() {
    BooleanSupplier abandoned = ABANDONED.get();
    return abandoned != null && abandoned.getAsBoolean();
  }
}
