package dev.tributary.source.influxdb;

import dev.tributary.batch.QueryException;
import dev.tributary.source.Secret;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What every call says of its database and its caller.
 *
 * @param headers by lower-case name; they include the database, and may hold credentials
 * @param token the bearer token, if the headers have no authorization
 */
record Identity(Map<String, String> headers, @Nullable Secret token) {
  static final String DATABASE = "database";
  static final String AUTHORIZATION = "authorization";

  static boolean fitsHeader(String value) {
    return value.chars().allMatch(c -> c >= ' ' && c <= '~');
  }

  String database() {
    return Objects.requireNonNull(headers.get(DATABASE));
  }

  /** The headers of one call. */
  Uni<MultiMap> metadata() {
    return token == null
        ? Uni.createFrom().item(this::fixed)
        : token.value().map(value -> fixed().set(AUTHORIZATION, bearer(value.strip())));
  }

  private MultiMap fixed() {
    return MultiMap.caseInsensitiveMultiMap().addAll(headers);
  }

  /** A file can change after it was checked, and the HTTP client's own refusal may quote it. */
  private static String bearer(String value) {
    if (!fitsHeader(value)) {
      throw new QueryException(
          QueryException.Code.SOURCE_FAILED,
          "An InfluxDB token_file no longer holds printable ASCII on one line");
    }
    return "Bearer " + value;
  }

  @Override
  public String toString() {
    return "database " + database();
  }
}
