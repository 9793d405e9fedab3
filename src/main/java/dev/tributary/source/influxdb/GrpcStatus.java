package dev.tributary.source.influxdb;

import io.grpc.Status.Code;
import org.jspecify.annotations.Nullable;

/** A call's ending other than OK, whether the server sent it or the transport implies it. */
final class GrpcStatus extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Code code;

  GrpcStatus(Code code, String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
    this.code = code;
  }

  Code code() {
    return code;
  }

  boolean says(String text) {
    return String.valueOf(getMessage()).contains(text);
  }
}
