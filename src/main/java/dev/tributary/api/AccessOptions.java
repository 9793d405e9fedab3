package dev.tributary.api;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code tributary.access}, as they were given.
 *
 * @param reloadInterval how often the keys are read again; zero is never
 * @param anonymous the rights of a caller without a credential; empty for the default
 */
public record AccessOptions(
    @Nullable Path keysFile, Duration reloadInterval, List<String> anonymous, @Nullable Oidc oidc) {
  /**
   * What a valid token may do.
   *
   * @param rights those of every token
   * @param rightsClaim the claim that lists further ones
   */
  public record Oidc(List<String> rights, @Nullable String rightsClaim) {}

  boolean authenticates() {
    return keysFile != null || oidc != null;
  }
}
