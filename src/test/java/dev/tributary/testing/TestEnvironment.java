package dev.tributary.testing;

import java.util.Optional;
import java.util.UUID;

/** The TRIBUTARY_TEST_* variables, and names that are safe on the servers that they point to. */
final class TestEnvironment {
  private TestEnvironment() {}

  static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv("TRIBUTARY_TEST_" + name)).filter(v -> !v.isEmpty());
  }

  static Optional<String> url(String name) {
    return variable(name).map(url -> url.replaceFirst("/+$", ""));
  }

  static String uniqueDatabaseName() {
    return "tributary_test_" + UUID.randomUUID().toString().replace("-", "").substring(0, 12);
  }
}
