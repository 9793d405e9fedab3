package dev.tributary.source.mongo;

import com.google.common.base.Throwables;
import com.mongodb.MongoClientException;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoTimeoutException;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Transport;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts the driver's failures into words. Its own quote the command and the user's name. */
final class Failures {
  private static final int UNAUTHORIZED = 13;

  /** From mongos: HostUnreachable, HostNotFound, NetworkTimeout, and the like. */
  private static final Set<Integer> SHARD_UNAVAILABLE = Set.of(6, 7, 89, 133, 134, 262, 9001);

  private Failures() {}

  /** Whether a command may have been sent, and its answer not heard. */
  static boolean isBreak(Throwable failure) {
    return !(failure instanceof MongoServerException || failure instanceof MongoClientException)
        || failure instanceof MongoConnectionPoolClearedException;
  }

  static boolean isUnavailable(Throwable failure) {
    return failure instanceof QueryException known && known.code() == Code.SOURCE_UNAVAILABLE;
  }

  static boolean isUnauthorized(Throwable failure) {
    return failure instanceof MongoException refusal && refusal.getCode() == UNAUTHORIZED;
  }

  static QueryException of(Throwable failure, Options options, @Nullable Client client) {
    String server = "MongoDB at " + options.server();
    Throwable root = Throwables.getRootCause(failure);
    if (failure instanceof MongoSecurityException
        && (root instanceof MongoServerException || failure.getCause() == null)) {
      return new QueryException(Code.SOURCE_FAILED, server + " refused the login");
    }
    if (isUnauthorized(failure)) {
      String who =
          options.user() == null ? " needs a login to read " : " does not let the user read ";
      return new QueryException(Code.SOURCE_FAILED, server + who + options.namespace());
    }
    if (failure instanceof MongoServerException answer) {
      boolean passing =
          answer instanceof MongoNotPrimaryException
              || answer instanceof MongoNodeIsRecoveringException
              || SHARD_UNAVAILABLE.contains(answer.getCode());
      String text =
          answer instanceof MongoCommandException command
              ? command.getErrorMessage()
              : answer.getErrorCodeName();
      return new QueryException(
          passing ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED,
          "%s failed with code %d: %s".formatted(server, answer.getCode(), text));
    }
    Throwable cause =
        failure instanceof MongoTimeoutException && client != null ? client.whyAllFail() : null;
    return new QueryException(
        Code.SOURCE_UNAVAILABLE,
        server + " cannot be read: " + Transport.reason(cause == null ? failure : cause));
  }
}
