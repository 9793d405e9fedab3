package dev.tributary.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.quarkus.oidc.AccessTokenCredential;
import io.quarkus.oidc.OIDCException;
import io.quarkus.oidc.TenantIdentityProvider;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jspecify.annotations.Nullable;

/** The callers behind JSON Web Tokens. Quarkus checks the signature, issuer, audience and times. */
final class Tokens {
  private static final Pattern SIGNED = Pattern.compile("[\\w-]+\\.[\\w-]+\\.[\\w-]+");

  private final TenantIdentityProvider verifier;
  private final Rights common;
  private final @Nullable String rightsClaim;
  private final JsonFactory json = new JsonFactory();

  /** Each token gets {@code common}, and the rights that its {@code rightsClaim} lists. */
  Tokens(TenantIdentityProvider verifier, Rights common, @Nullable String rightsClaim) {
    this.verifier = verifier;
    this.common = common;
    this.rightsClaim = rightsClaim;
  }

  /** Nothing else goes to the verifier, so a mistyped API key never reaches the issuer. */
  static boolean looksSigned(String credential) {
    return SIGNED.matcher(credential).matches();
  }

  Uni<Caller> verify(String token) {
    return Uni.createFrom()
        .deferred(() -> verifier.authenticate(new AccessTokenCredential(token)))
        .onFailure()
        .transform(Tokens::refusal)
        .map(_ -> caller(claims(token)));
  }

  private Caller caller(Map<String, Object> claims) {
    Object listed = rightsClaim == null ? null : Caller.find(claims, rightsClaim);
    List<String> words =
        switch (listed) {
          case String scope -> List.of(scope.split(" ", -1));
          case List<?> roles -> roles.stream().map(String::valueOf).toList();
          case null, default -> List.of();
        };
    String name = claims.get("sub") instanceof String subject ? subject : "token";
    return new Caller(name, common.and(Rights.among(words)), claims);
  }

  /** The verifier's own reading would turn a decimal into a double. */
  private Map<String, Object> claims(String token) {
    try (JsonParser parser =
        json.createParser(Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]))) {
      parser.nextToken();
      return object(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, Object> object(JsonParser parser) throws IOException {
    Map<String, Object> members = new LinkedHashMap<>();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        members.put(name, value(parser));
      }
    }
    return members;
  }

  private static List<Object> array(JsonParser parser) throws IOException {
    List<Object> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (parser.currentToken() != JsonToken.VALUE_NULL) {
        items.add(value(parser));
      }
    }
    return items;
  }

  private static Object value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> array(parser);
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
      default -> parser.getText();
    };
  }

  /** The verifier's messages quote the token, so none is passed on. */
  private static ApiError refusal(Throwable failure) {
    if (failure instanceof OIDCException) {
      return new ApiError(503, "issuer_unavailable", "The issuer's keys cannot be fetched");
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof InvalidJwtException invalid) {
        return Authenticator.unauthorized("The token " + fault(invalid));
      }
    }
    return Authenticator.unauthorized("The token is not valid, or not signed by the issuer");
  }

  private static String fault(InvalidJwtException invalid) {
    int code =
        invalid.getErrorDetails().isEmpty()
            ? ErrorCodes.MISCELLANEOUS
            : invalid.getErrorDetails().getFirst().getErrorCode();
    return switch (code) {
      case ErrorCodes.EXPIRED -> "has expired";
      case ErrorCodes.EXPIRATION_MISSING -> "has no expiry time";
      case ErrorCodes.NOT_YET_VALID -> "is not valid yet";
      case ErrorCodes.AUDIENCE_INVALID, ErrorCodes.AUDIENCE_MISSING -> "is for another audience";
      case ErrorCodes.ISSUER_INVALID, ErrorCodes.ISSUER_MISSING -> "is from another issuer";
      default -> "is not valid, or not signed by the issuer";
    };
  }
}
