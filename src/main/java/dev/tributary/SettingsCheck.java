package dev.tributary;

import dev.tributary.config.ConfigException;
import io.quarkus.runtime.configuration.MemorySize;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Refuses settings that have the right type but make no sense. */
final class SettingsCheck {
  private static final String ORIGIN = "https?://[a-z0-9._\\[\\]:-]+";

  private SettingsCheck() {}

  static void check(Settings settings, Vertx vertx) {
    Settings.Http http = settings.http();
    require(http.port() >= 0 && http.port() <= 65_535, "http.port", "must be 0 to 65535");
    positive("http.max-body-size", Optional.of(http.maxBodySize()));
    if (http.tlsCertificate().isPresent()) {
      checkTls(http.tlsCertificate().get(), http.tlsKey().orElseThrow(), vertx);
    }
    require(
        http.allowedOrigins().orElse(List.of()).stream().allMatch(it -> it.matches(ORIGIN)),
        "http.allowed-origins",
        "must be origins in lower case and without a path, such as https://app.example.com:8443");
    checkOidc(settings.access().oidc());

    Settings.Query query = settings.query();
    positive("query.timeout", query.timeout());
    positive("query.max-running", query.maxRunning().orElse(1));
    positive("query.workers", query.workers().orElse(1));
    positive("query.max-sql-length", query.maxSqlLength());
    require(query.maxQueued() >= 0, "query.max-queued", "must not be negative");
    require(query.cachedPlans() >= 0, "query.cached-plans", "must not be negative");

    positive("sources.connect-timeout", settings.sources().connectTimeout());
    positive("sources.schema-timeout", settings.sources().schemaTimeout());
    positive("sources.max-running", settings.sources().maxRunning().orElse(1));
    positive("sources.max-connections", settings.sources().maxConnections());

    positive("memory.limit", settings.memory().limit());
    positive("memory.arrow", settings.memory().arrow());
    positive("memory.query", settings.memory().query());

    require(
        settings
            .spill()
            .directory()
            .map(it -> Files.isDirectory(it) && Files.isWritable(it))
            .orElse(true),
        "spill.directory",
        "must be a writable directory");

    Settings.Tracing tracing = settings.tracing();
    require(
        tracing.endpoint().map(url -> url.matches("https?://\\S+")).orElse(true),
        "tracing.endpoint",
        "must be an http or https URL");
    require(
        tracing.protocol().matches("grpc|http/protobuf"),
        "tracing.protocol",
        "must be grpc or http/protobuf");
  }

  private static void checkOidc(Settings.Oidc oidc) {
    boolean grants = oidc.rights().isPresent() || oidc.rightsClaim().isPresent();
    if (oidc.issuer().isPresent()) {
      require(grants, "access.oidc.rights", "or rights-claim must say what a token may do");
    } else {
      require(
          !grants && oidc.audience().isEmpty() && oidc.publicKey().isEmpty(),
          "access.oidc.issuer",
          "is required with the other settings of tributary.access.oidc");
    }
  }

  private static void checkTls(Path certificate, Path key, Vertx vertx) {
    try {
      new PemKeyCertOptions()
          .setCertPath(certificate.toAbsolutePath().toString())
          .setKeyPath(key.toAbsolutePath().toString())
          .loadKeyStore(vertx);
    } catch (Exception e) {
      throw new ConfigException(
          "tributary.http.tls-certificate: cannot load %s with the key %s: %s"
              .formatted(certificate, key, e.getMessage()));
    }
  }

  private static void positive(String name, Duration value) {
    require(value.toMillis() > 0, name, "must be at least 1ms");
  }

  private static void positive(String name, Optional<MemorySize> value) {
    value.ifPresent(size -> positive(name, size.asBigInteger().signum()));
  }

  private static void positive(String name, int value) {
    require(value > 0, name, "must be more than 0");
  }

  private static void require(boolean condition, String name, String reason) {
    if (!condition) {
      throw new ConfigException("tributary." + name + " " + reason);
    }
  }
}
