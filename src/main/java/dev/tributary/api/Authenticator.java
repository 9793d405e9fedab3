package dev.tributary.api;

import dev.tributary.config.ConfigException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.oidc.TenantIdentityProvider;
import io.smallrye.mutiny.Uni;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Finds the caller of a request. A bad credential is refused, and never counts as none. */
@Singleton
final class Authenticator {
  private static final String BEARER = "Bearer ";
  private static final String API_KEY = "X-API-Key";

  private final Uni<Caller> anonymous;
  private final @Nullable ApiKeys keys;
  private final @Nullable Tokens tokens;

  Authenticator(
      ApiOptions options,
      Vertx vertx,
      MeterRegistry meters,
      Instance<TenantIdentityProvider> verifier) {
    AccessOptions access = options.access();
    Rights everyone = anonymousRights(access, options.loopback());
    this.anonymous = Uni.createFrom().item(Caller.anonymous(everyone));
    this.keys =
        access.keysFile() == null
            ? null
            : follow(new ApiKeys(access.keysFile(), System.getenv(), everyone), access, vertx);
    Gauge.builder("tributary.keys.failing", this, it -> it.keysAreFailing() ? 1 : 0)
        .description("1 while the keys file, or a key in it, is refused")
        .register(meters);
    AccessOptions.Oidc oidc = access.oidc();
    this.tokens =
        oidc == null
            ? null
            : new Tokens(
                verifier.get(),
                rights("oidc.rights", oidc.rights()).and(everyone),
                oidc.rightsClaim());
  }

  /** Throws a ConfigException for settings that would open a network listener by accident. */
  static Rights anonymousRights(AccessOptions access, boolean loopback) {
    if (!access.anonymous().isEmpty()) {
      Rights rights = rights("anonymous", access.anonymous());
      if (!loopback && rights.coverAny(Right.SQL)) {
        throw new ConfigException(
            "tributary.access.anonymous: beyond loopback, ad-hoc SQL needs a key or a token;"
                + " list the other rights instead, such as pipeline:*,metadata");
      }
      return rights;
    }
    if (access.authenticates()) {
      return Rights.NONE;
    }
    if (!loopback) {
      throw new ConfigException(
          "the listener is not on loopback, and has no access settings. Set"
              + " tributary.access.keys-file or tributary.access.oidc.issuer; or let anyone who"
              + " reaches the port run the pipelines, with TRIBUTARY_ACCESS_ANONYMOUS='pipeline:*'."
              + " See docs/security.md");
    }
    return Rights.ALL;
  }

  static ApiError unauthorized(String message) {
    return new ApiError(401, "unauthorized", message);
  }

  /** With no way to check a credential, one that is meant for a proxy does no harm. */
  Uni<Caller> identify(MultiMap headers) {
    if (keys == null && tokens == null) {
      return anonymous;
    }
    Set<String> credentials = credentials(headers);
    if (credentials.isEmpty()) {
      return anonymous;
    }
    if (credentials.size() > 1) {
      return Uni.createFrom().failure(unauthorized("The request has more than one credential"));
    }
    String credential = credentials.iterator().next();
    Caller holder = keys == null ? null : keys.find(credential);
    if (holder != null) {
      return Uni.createFrom().item(holder);
    }
    return tokens != null && Tokens.looksSigned(credential)
        ? tokens.verify(credential)
        : Uni.createFrom().failure(unauthorized("The API key or token is not known"));
  }

  private boolean keysAreFailing() {
    return keys != null && keys.isFailing();
  }

  private static Set<String> credentials(MultiMap headers) {
    Set<String> credentials = new HashSet<>(headers.getAll(API_KEY));
    for (String value : headers.getAll(HttpHeaders.AUTHORIZATION)) {
      if (value.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
        credentials.add(value.substring(BEARER.length()).strip());
      }
    }
    return credentials;
  }

  private static ApiKeys follow(ApiKeys keys, AccessOptions access, Vertx vertx) {
    if (access.reloadInterval().isPositive()) {
      vertx.setPeriodic(
          Math.max(1, access.reloadInterval().toMillis()),
          _ -> vertx.executeBlocking(Executors.callable(keys::poll)));
    }
    return keys;
  }

  private static Rights rights(String setting, List<String> words) {
    try {
      return Rights.parse(words.stream().map(String::strip).toList());
    } catch (IllegalArgumentException e) {
      throw new ConfigException("tributary.access." + setting + ": " + e.getMessage());
    }
  }
}
