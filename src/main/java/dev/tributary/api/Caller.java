package dev.tributary.api;

import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request, and what they may do.
 *
 * @param name a key's name or a token's subject, which is no secret; null without a credential
 * @param claims each a String, a BigDecimal, a Boolean, or a List or Map of such
 */
record Caller(@Nullable String name, Rights rights, Map<String, Object> claims) {
  private static final String KEY = Caller.class.getName();
  private static final Caller NOBODY = anonymous(Rights.NONE);

  static Caller anonymous(Rights rights) {
    return new Caller(null, rights, Map.of());
  }

  /** A request that has somehow not passed the front door has no rights. */
  static Caller of(RoutingContext http) {
    return Objects.requireNonNullElse(http.get(KEY), NOBODY);
  }

  void attachTo(RoutingContext http) {
    http.put(KEY, this);
  }

  /** For a named right: whether it holds for every name. */
  boolean may(Right right) {
    return rights.coverAll(right);
  }

  boolean may(Right right, String subject) {
    return rights.cover(right, subject);
  }

  /** Whether the caller may learn that this pipeline or job exists. */
  boolean maySee(Right right, String subject) {
    return may(Right.METADATA) || may(right, subject);
  }

  void require(Right right) {
    if (!may(right)) {
      throw lacks(right.isNamed() ? right.word() + ":*" : right.word());
    }
  }

  void require(Right right, String subject) {
    if (!may(right, subject)) {
      throw lacks(right.isNamed() ? right.word() + ":" + subject : right.word());
    }
  }

  void requireAny(Right right) {
    if (!rights.coverAny(right)) {
      require(right);
    }
  }

  void requireSomeRight() {
    if (rights.grants().isEmpty()) {
      throw refusal("This needs at least one right", Map.of());
    }
  }

  /**
   * The claim of this name, or else at this dotted path. One that is absent or null refuses the
   * request, since a null would switch off a filter such as {@code {x} IS NULL OR …}.
   */
  Object claim(String claim) {
    Object value = find(claims, claim);
    if (value == null) {
      throw refusal("This needs the claim '" + claim + "'", Map.of("claim", claim));
    }
    return value;
  }

  static @Nullable Object find(Map<String, Object> claims, String claim) {
    Object value = claims.get(claim);
    if (value == null) {
      value = claims;
      for (String step : claim.split("\\.", -1)) {
        value = value instanceof Map<?, ?> map ? map.get(step) : null;
      }
    }
    return value;
  }

  private ApiError lacks(String right) {
    return refusal("This needs the right '" + right + "'", Map.of("right", right));
  }

  private ApiError refusal(String need, Map<String, ?> details) {
    return name == null
        ? new ApiError(401, "unauthorized", need + "; send an API key or a token", details)
        : new ApiError(403, "forbidden", need + ", which '" + name + "' lacks", details);
  }

  /** Claims can be personal data. */
  @Override
  public String toString() {
    return Objects.requireNonNullElse(name, "anonymous");
  }
}
