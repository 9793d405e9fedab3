package dev.tributary.api;

import dev.tributary.batch.QueryException;
import dev.tributary.pipeline.ClaimException;
import dev.tributary.pipeline.OverloadedException;
import dev.tributary.pipeline.ParametersException;
import dev.tributary.pipeline.UnknownPipelineException;
import dev.tributary.sql.SqlException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.util.Map;
import org.jboss.logging.Logger;

/** A failure as the caller sees it: a status and the error envelope. */
final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = Logger.getLogger(ApiError.class);

  static final String INVALID_REQUEST = "invalid_request";
  static final String INVALID_PARAMETER = "parameter_validation_error";
  static final String OVERLOADED = "too_many_queries";
  static final String INTERNAL = "internal_error";

  private final int status;
  private final String type;
  private final transient Map<String, ?> details;

  ApiError(int status, String type, String message) {
    this(status, type, message, Map.of());
  }

  ApiError(int status, String type, String message, Map<String, ?> details) {
    super(message, null, false, false);
    this.status = status;
    this.type = type;
    this.details = details;
  }

  /** The caller has closed the connection or reset the stream, so only the metrics see this. */
  static ApiError callerLeft() {
    return new ApiError(499, "caller_left", "The caller has left");
  }

  /** A field of the body, or an option in the query string, that is not as it must be. */
  static ApiError field(String field, String reason) {
    return new ApiError(
        400, INVALID_PARAMETER, "'" + field + "' " + reason, Map.of("field", field));
  }

  /** The envelope's JSON Schema. */
  static JsonObject schema() {
    return OpenApiDocument.object(
        "success", "boolean",
        "error", "string",
        "error_type", "string",
        "details", OpenApiDocument.type("object?").put("additionalProperties", true),
        "timestamp", "date-time",
        "request_id", "string");
  }

  static String meaning(int status) {
    return switch (status) {
      case 400 -> "A value is missing, does not fit or cannot be computed, or the JSON is bad";
      case 401 -> "The credential is missing or not valid";
      case 403 -> "The caller lacks a right or a claim";
      case 404 -> "Nothing has this name";
      case 408 -> "The body did not arrive in time";
      case 409 -> "It was cancelled, or conflicts with what is running";
      case 413 -> "The body is too large";
      case 415 -> "The body is not application/json";
      case 422 -> "The body is not an object";
      case 429 -> "The queue is full; see Retry-After";
      case 500 -> "A source or Tributary itself failed";
      case 503 -> "A source cannot be reached, or its schema has changed; see Retry-After";
      case 504 -> "The deadline passed";
      case 507 -> "The memory or the disk budget is used up";
      default -> "The request failed";
    };
  }

  static ApiError of(Throwable failure, RoutingContext http) {
    return of(failure, Caller.of(http), FrontDoor.requestId(http));
  }

  /** An unexpected failure is logged, and the caller learns only the id to look it up by. */
  static ApiError of(Throwable failure, Caller caller, String requestId) {
    return switch (failure) {
      case ApiError error -> error;
      case QueryException query -> of(query, Causes.told(query, caller, requestId));
      case ClaimException e ->
          new ApiError(403, "forbidden", message(e), Map.of("claim", e.claim()));
      case OverloadedException e -> new ApiError(429, OVERLOADED, message(e));
      case UnknownPipelineException e ->
          new ApiError(
              404,
              "pipeline_not_found",
              message(e),
              Map.of("requested_pipeline", e.requested(), "available_pipelines", e.available()));
      case OutOfMemoryError e -> {
        LOG.error("Request " + requestId + " ran out of memory", e);
        yield new ApiError(507, "out_of_memory", "The process is out of heap or network memory");
      }
      default -> {
        LOG.error("Request " + requestId + " failed unexpectedly", failure);
        yield new ApiError(500, INTERNAL, "Internal error; the log has it as request " + requestId);
      }
    };
  }

  private static ApiError of(QueryException failure, String message) {
    Map<String, ?> details =
        switch (failure) {
          case SqlException sql -> sql.details();
          case ParametersException parameters -> parameters.details();
          default -> Map.of();
        };
    return switch (failure.code()) {
      case INVALID_SQL -> new ApiError(400, "sql_validation_error", message, details);
      case INVALID_PARAMETER -> new ApiError(400, INVALID_PARAMETER, message, details);
      case INVALID_VALUE -> execution(400, message);
      case SOURCE_FAILED -> execution(500, message);
      case SOURCE_UNAVAILABLE -> new ApiError(503, "data_source_error", message);
      case SCHEMA_CHANGED -> new ApiError(503, "schema_changed", message);
      case OUT_OF_MEMORY -> new ApiError(507, "out_of_memory", message);
      case OUT_OF_DISK -> new ApiError(507, "out_of_disk", message);
      case TIMEOUT -> new ApiError(504, "query_timeout", message);
      case CANCELLED -> new ApiError(409, "query_cancelled", message);
    };
  }

  private static ApiError execution(int status, String cause) {
    return new ApiError(
        status,
        "query_execution_error",
        "SQL query execution failed: " + cause,
        Map.of("engine_error", cause));
  }

  private static String message(Throwable failure) {
    return String.valueOf(failure.getMessage());
  }

  int status() {
    return status;
  }

  String type() {
    return type;
  }

  /** Ends a response of which nothing has been sent. */
  void send(RoutingContext http) {
    if (!http.request().isEnded()) {
      // The connection's next request waits behind whatever is unread of this one.
      http.request().resume();
    }
    HttpServerResponse response = http.response().setStatusCode(status);
    response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json").end(envelope(http).toBuffer());
  }

  JsonObject envelope(RoutingContext http) {
    return new JsonObject()
        .put("success", false)
        .put("error", getMessage())
        .put("error_type", type)
        .put("details", details.isEmpty() ? null : details)
        .put("timestamp", Instant.now().toString())
        .put("request_id", FrontDoor.requestId(http));
  }
}
