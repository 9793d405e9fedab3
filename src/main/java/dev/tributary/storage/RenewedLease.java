package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tributary.storage.Store.Versioned;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A file that its holder keeps rewriting, and leaves empty. A newcomer takes over one that stays
 * the same for the timeout, as its own clock measures it, so no two clocks are ever compared.
 */
final class RenewedLease implements Lease {
  private static final Logger LOG = Logger.getLogger(RenewedLease.class.getName());
  private static final String NAME = Store.PRIVATE + "lease";
  private static final int RENEWALS_PER_TIMEOUT = 6;
  private static final Duration TICK = Duration.ofMillis(100);

  private final Store store;
  private final String holder = UUID.randomUUID().toString();
  private final CountDownLatch closed = new CountDownLatch(1);
  private @Nullable String version;
  private long renewals;
  private volatile boolean lost;

  private RenewedLease(Store store, @Nullable String version) {
    this.store = store;
    this.version = version;
  }

  static @Nullable Lease take(Store store, Duration timeout, Runnable check) throws IOException {
    Duration interval = timeout.dividedBy(RENEWALS_PER_TIMEOUT);
    Versioned first = store.read(NAME);
    Versioned seen = first;
    for (int looks = 0; isHeld(seen) && looks < 2 * RENEWALS_PER_TIMEOUT; looks++) {
      if (looks == 0) {
        LOG.info(
            "The lease is held; waiting up to " + timeout.toSeconds() + " s for a sign of life");
      }
      pause(interval.dividedBy(2), check);
      seen = store.read(NAME);
      if (isHeld(seen) && !Objects.equals(version(seen), version(first))) {
        return null;
      }
    }
    RenewedLease lease = new RenewedLease(store, version(seen));
    if (!lease.write(lease.next())) {
      return null;
    }
    try {
      lease.requireConditions();
    } catch (IOException e) {
      lease.close();
      throw e;
    }
    Thread.ofPlatform().name("lease").daemon().start(() -> lease.renew(interval));
    return lease;
  }

  private static boolean isHeld(@Nullable Versioned lease) {
    return lease != null && lease.content().length > 0;
  }

  private static @Nullable String version(@Nullable Versioned lease) {
    return lease == null ? null : lease.version();
  }

  private static void pause(Duration time, Runnable check) {
    for (long left = time.toMillis(); left > 0; left -= TICK.toMillis()) {
      Uninterruptibles.sleepUninterruptibly(Math.min(left, TICK.toMillis()), MILLISECONDS);
      check.run();
    }
  }

  /** Some servers ignore conditions, and would let two writers overwrite each other's work. */
  private void requireConditions() throws IOException {
    if (store.replace(NAME, next(), null) != null
        || store.replace(NAME, next(), '"' + "0".repeat(32) + '"') != null) {
      throw new IOException(
          "the server ignores If-Match or If-None-Match on writes, so it cannot keep two writers"
              + " apart");
    }
  }

  private synchronized byte[] next() {
    return (holder + " " + renewals++ + "\n").getBytes(UTF_8);
  }

  private synchronized boolean write(byte[] content) throws IOException {
    String written = store.replace(NAME, content, version);
    if (written == null) {
      // A renewal that seemed to fail may have arrived.
      Versioned current = store.read(NAME);
      if (current != null && new String(current.content(), UTF_8).startsWith(holder)) {
        written = store.replace(NAME, content, current.version());
      }
    }
    version = written;
    lost = written == null;
    return !lost;
  }

  private void renew(Duration interval) {
    while (!lost && !Uninterruptibles.awaitUninterruptibly(closed, interval)) {
      synchronized (this) {
        if (closed.getCount() > 0) {
          tryTo("renewed", next());
        }
      }
    }
  }

  private void tryTo(String done, byte[] content) {
    try {
      write(content);
    } catch (IOException e) {
      LOG.warning("The lease was not " + done + ": " + e.getMessage());
    }
  }

  @Override
  public boolean isAbsolute() {
    return false;
  }

  @Override
  public boolean isLost() {
    return lost;
  }

  @Override
  public synchronized void close() {
    closed.countDown();
    if (!lost) {
      tryTo("given back", new byte[0]);
    }
  }
}
