package dev.tributary;

import dev.tributary.api.AccessOptions;
import dev.tributary.api.ApiOptions;
import dev.tributary.config.ConfigException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.Config;

/** Turns the settings into the options of the HTTP side. */
final class ApiSettings {
  private ApiSettings() {}

  static ApiOptions options(Settings settings, Config config) {
    // Quarkus's own property is what counts, and an operator can set it directly.
    boolean loopback = isLoopback(config.getValue("quarkus.http.host", String.class));
    Settings.Http http = settings.http();
    return new ApiOptions(
        loopback,
        http.allowedHosts().orElse(List.of()).stream()
            .map(host -> host.strip().toLowerCase(Locale.ROOT))
            .collect(Collectors.toUnmodifiableSet()),
        Set.copyOf(http.allowedOrigins().orElse(List.of())),
        access(settings),
        http.maxBodySize().asLongValue(),
        settings.query().maxSqlLength(),
        settings.query().timeout(),
        settings.log().slowQuery(),
        !config.getValue("quarkus.otel.sdk.disabled", Boolean.class));
  }

  private static AccessOptions access(Settings settings) {
    Settings.Access access = settings.access();
    Settings.Oidc oidc = access.oidc();
    return new AccessOptions(
        access.keysFile().orElse(null),
        settings.reload().interval(),
        access.anonymous().orElse(List.of()),
        oidc.issuer().isEmpty()
            ? null
            : new AccessOptions.Oidc(
                oidc.rights().orElse(List.of()), oidc.rightsClaim().orElse(null)));
  }

  static boolean isLoopback(String host) {
    try {
      return InetAddress.getByName(host).isLoopbackAddress();
    } catch (UnknownHostException e) {
      throw new ConfigException("tributary.http.host: '" + host + "' is not a known address");
    }
  }
}
