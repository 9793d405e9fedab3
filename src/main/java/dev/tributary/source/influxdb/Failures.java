package dev.tributary.source.influxdb;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Endpoint;
import java.util.regex.Pattern;

/**
 * Reads a status by its code and its text, since InfluxDB gives INTERNAL for lasting faults too.
 */
final class Failures {
  private static final Pattern MISSING = Pattern.compile("No field named|table '.*' not found");
  private static final Pattern BAD_VALUE =
      Pattern.compile(
          "(?i)divide by zero|cast error|arithmetic ?overflow|overflow on|out of range|too (large|small) to store");

  private Failures() {}

  static boolean isFileLimit(GrpcStatus status) {
    return status.says("exceed file limit") || status.says("exceeding the file limit");
  }

  /** Whether Core refused time bounds that no instant meets, where it should give no rows. */
  static boolean isEmptyRange(GrpcStatus status) {
    return status.says("did not produce a valid set of boundaries");
  }

  static QueryException ofSchema(GrpcStatus status, String source, Endpoint endpoint) {
    String text = status.getMessage();
    return switch (status.code()) {
      case UNAVAILABLE ->
          failure(
              Code.SOURCE_UNAVAILABLE,
              source,
              "at " + endpoint + " is unavailable: " + text,
              status);
      case UNAUTHENTICATED ->
          failure(Code.SOURCE_FAILED, source, "refused the token, or needs one", status);
      case PERMISSION_DENIED ->
          failure(
              Code.SOURCE_FAILED,
              source,
              "denied access: the token has expired or may not read the database",
              status);
      case DEADLINE_EXCEEDED -> failure(Code.TIMEOUT, source, "timed out: " + text, status);
      default ->
          failure(
              status.says("grpc-timeout elapsed") ? Code.TIMEOUT : Code.SOURCE_FAILED,
              source,
              "failed: " + text,
              status);
    };
  }

  static QueryException ofQuery(GrpcStatus status, String source, Endpoint endpoint) {
    String text = String.valueOf(status.getMessage());
    if (isFileLimit(status)) {
      return failure(
          Code.SOURCE_FAILED,
          source,
          "refused a scan past its file limit, and this one cannot be split by time. Bound time in"
              + " the source's query, or raise the server's --query-file-limit. It said: "
              + text,
          status);
    }
    if (status.code() == io.grpc.Status.Code.INVALID_ARGUMENT && MISSING.matcher(text).find()) {
      return failure(
          Code.SCHEMA_CHANGED, source, "no longer has what was planned: " + text, status);
    }
    if (status.code() != io.grpc.Status.Code.UNAVAILABLE && BAD_VALUE.matcher(text).find()) {
      return failure(Code.INVALID_VALUE, source, "could not compute a value: " + text, status);
    }
    return ofSchema(status, source, endpoint);
  }

  private static QueryException failure(Code code, String source, String what, GrpcStatus status) {
    return new QueryException(code, "Source '" + source + "': InfluxDB " + what, status);
  }
}
