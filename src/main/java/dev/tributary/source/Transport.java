package dev.tributary.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.ssl.NotSslRecordException;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.Base64;

/** What the sources' network clients have in common. */
public final class Transport {
  private Transport() {}

  /** The value of an Authorization header. The user's name ends at its first colon. */
  public static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Whether an HTTP status says that the server, or a proxy before it, may answer later. */
  public static boolean isPassing(int status) {
    return status == 429 || (status >= 502 && status <= 504);
  }

  /** Runs the work on the context's event loop, and at once if this is it. */
  public static void onContext(Context context, Runnable work) {
    if (context.equals(Vertx.currentContext()) && Context.isOnEventLoopThread()) {
      work.run();
    } else {
      context.runOnContext(_ -> work.run());
    }
  }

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
