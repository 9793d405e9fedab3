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
    return List.of(new PropertiesConfigSource(derived, "derived from tributary.*", ORDINAL));
  }

  private static boolean isSet(ConfigSourceContext context, String name) {
    ConfigValue value = context.getValue(name);
    return value != null && value.getValue() != null && !value.getValue().isEmpty();
  }
}
