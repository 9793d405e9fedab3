package dev.tributary.source;

import io.netty.handler.ssl.NotSslRecordException;

/** Puts the failures of a connection to a source into words. */
public final class Transport {
  private Transport() {}

  /** The deepest cause, since only that says why a TLS handshake failed. */
  public static String reason(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof NotSslRecordException) {
      // Its own message is the server's answer in hex.
      return "this port does not speak TLS; use http://, or the server's TLS port";
    }
    return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
  }
}
