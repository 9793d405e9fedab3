package dev.tributary;

import dev.tributary.config.ConfigException;
import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.PropertiesConfigSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Sets the Quarkus properties that follow from whether a setting of ours is present. */
public final class QuarkusSettings implements ConfigSourceFactory {
  /** Above the application.yaml in the jar, and below whatever an operator sets. */
  private static final int ORDINAL = 258;

  private static final String OIDC = "tributary.access.oidc.";

  @Override
  public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
    Map<String, String> derived = new HashMap<>();
    boolean tls = isSet(context, "tributary.http.tls-certificate");
    if (tls != isSet(context, "tributary.http.tls-key")) {
      throw new ConfigException(
          "tributary.http.tls-certificate and tributary.http.tls-key must be set together");
    }
    if (tls) {
      derived.put("quarkus.http.ssl.certificate.files", "${tributary.http.tls-certificate}");
      derived.put("quarkus.http.ssl.certificate.key-files", "${tributary.http.tls-key}");
      derived.put("quarkus.http.ssl.certificate.reload-period", "1m");
      derived.put("quarkus.http.ssl-port", "${tributary.http.port}");
      derived.put("quarkus.http.insecure-requests", "disabled");
    }
    if (isSet(context, "tributary.tracing.endpoint")) {
      derived.put("quarkus.otel.sdk.disabled", "false");
      derived.put("quarkus.otel.exporter.otlp.endpoint", "${tributary.tracing.endpoint}");
      derived.put("quarkus.otel.exporter.otlp.protocol", "${tributary.tracing.protocol}");
    }
    if (isSet(context, "tributary.http.allowed-origins")) {
      derived.put("quarkus.http.cors.enabled", "true");
      derived.put("quarkus.http.cors.origins", "${tributary.http.allowed-origins}");
    }
    if (isSet(context, OIDC + "issuer")) {
      derived.putAll(oidc(context));
    }
    return List.of(new PropertiesConfigSource(derived, "derived from tributary.*", ORDINAL));
  }

  private static Map<String, String> oidc(ConfigSourceContext context) {
    // Without an audience, a token that the issuer made for any other service would pass.
    if (!isSet(context, OIDC + "audience")) {
      throw new ConfigException(OIDC + "audience is required with an issuer");
    }
    boolean ownKey = isSet(context, OIDC + "public-key");
    if (!ownKey && !context.getValue(OIDC + "issuer").getValue().matches("https?://\\S+")) {
      throw new ConfigException(OIDC + "issuer must be an http or https URL, or have a public-key");
    }
    return Map.of(
        "quarkus.oidc.tenant-enabled",
        "true",
        "quarkus.oidc.token.issuer",
        "${" + OIDC + "issuer}",
        "quarkus.oidc.token.audience",
        "${" + OIDC + "audience}",
        ownKey ? "quarkus.oidc.public-key" : "quarkus.oidc.auth-server-url",
        "${" + OIDC + (ownKey ? "public-key}" : "issuer}"));
  }

  private static boolean isSet(ConfigSourceContext context, String name) {
    ConfigValue value = context.getValue(name);
    return value != null && value.getValue() != null && !value.getValue().isEmpty();
  }
}
