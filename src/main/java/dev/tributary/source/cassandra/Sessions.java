package dev.tributary.source.cassandra;

import static com.datastax.oss.driver.api.core.config.TypedDriverOption.CONNECTION_CONNECT_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.CONNECTION_INIT_QUERY_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.CONNECTION_MAX_REQUESTS;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.CONTROL_CONNECTION_AGREEMENT_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.CONTROL_CONNECTION_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.HEARTBEAT_INTERVAL;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.HEARTBEAT_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.LOAD_BALANCING_POLICY_CLASS;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.METADATA_SCHEMA_REFRESHED_KEYSPACES;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.METADATA_SCHEMA_REQUEST_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.METRICS_FACTORY_CLASS;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.MONITOR_REPORTING_ENABLED;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.NETTY_ADMIN_SIZE;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.NETTY_DAEMON;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.NETTY_IO_SIZE;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.PROTOCOL_MAX_FRAME_LENGTH;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.RECONNECTION_BASE_DELAY;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.RECONNECTION_MAX_DELAY;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.REQUEST_LOG_WARNINGS;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.REQUEST_TIMEOUT;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.SESSION_LEAK_THRESHOLD;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.SOCKET_KEEP_ALIVE;
import static com.datastax.oss.driver.api.core.config.TypedDriverOption.TIMESTAMP_GENERATOR_FORCE_JAVA_CLOCK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.auth.PlainTextAuthProviderBase;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.OptionsMap;
import com.datastax.oss.driver.api.core.metadata.EndPoint;
import com.datastax.oss.driver.api.core.ssl.ProgrammaticSslEngineFactory;
import com.datastax.oss.driver.internal.core.config.cloud.CloudConfig;
import com.datastax.oss.driver.internal.core.config.cloud.CloudConfigFactory;
import com.google.common.primitives.Ints;
import dev.tributary.source.Secret;
import dev.tributary.source.ServerUrl;
import dev.tributary.source.SourceServices;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens the driver's sessions. It reads no configuration of its own from files or properties. */
final class Sessions {
  private Sessions() {}

  /** It blocks while it looks up host names, or asks Astra where its nodes are. */
  static CompletionStage<CqlSession> open(Contact contact, SourceServices services)
      throws IOException, GeneralSecurityException {
    Duration patience = services.connectTimeout();
    CqlSessionBuilder builder =
        CqlSession.builder()
            .withConfigLoader(DriverConfigLoader.fromMap(settings(contact, patience)))
            .withApplicationName("Tributary");
    if (contact.password() != null) {
      builder.withAuthProvider(new Login(contact.user(), contact.password()));
    }
    if (contact.bundle() != null) {
      CloudConfig cloud;
      try (InputStream zip = Files.newInputStream(contact.bundle())) {
        cloud = new Bundle(patience).createCloudConfig(zip);
      }
      return builder
          .addContactEndPoints(cloud.getEndPoints())
          .withCloudProxyAddress(cloud.getProxyAddress())
          .withLocalDatacenter(cloud.getLocalDatacenter())
          .withSslEngineFactory(cloud.getSslEngineFactory())
          .buildAsync();
    }
    if (contact.tls() != null) {
      builder.withSslEngineFactory(
          new ProgrammaticSslEngineFactory(contact.tls().sslContext(services.vertx()), null, true));
    }
    if (contact.datacenter() != null) {
      builder.withLocalDatacenter(contact.datacenter());
    }
    return builder.addContactPoints(resolve(contact.addresses())).buildAsync();
  }

  /** With no contact point at all, the driver would try one of its own choosing. */
  private static List<InetSocketAddress> resolve(List<ServerUrl.Address> addresses)
      throws UnknownHostException {
    List<InetSocketAddress> found = new ArrayList<>();
    UnknownHostException unknown = null;
    for (ServerUrl.Address address : addresses) {
      try {
        for (InetAddress node : InetAddress.getAllByName(address.host())) {
          // Named, so that a certificate is checked against what was configured.
          InetAddress named = InetAddress.getByAddress(address.host(), node.getAddress());
          found.add(new InetSocketAddress(named, address.port()));
        }
      } catch (UnknownHostException e) {
        unknown = e;
      }
    }
    if (found.isEmpty()) {
      throw requireNonNull(unknown);
    }
    return found;
  }

  private static OptionsMap settings(Contact contact, Duration patience) {
    OptionsMap map = OptionsMap.driverDefaults();
    Stream.of(
            CONNECTION_CONNECT_TIMEOUT,
            CONNECTION_INIT_QUERY_TIMEOUT,
            CONTROL_CONNECTION_TIMEOUT,
            HEARTBEAT_TIMEOUT,
            METADATA_SCHEMA_REQUEST_TIMEOUT,
            REQUEST_TIMEOUT)
        .forEach(timeout -> map.put(timeout, patience));
    map.put(LOAD_BALANCING_POLICY_CLASS, "DcInferringLoadBalancingPolicy");
    map.put(METADATA_SCHEMA_REFRESHED_KEYSPACES, List.of(contact.keyspace()));
    map.put(CONTROL_CONNECTION_AGREEMENT_TIMEOUT, Duration.ZERO);
    map.put(CONNECTION_MAX_REQUESTS, (int) Short.MAX_VALUE);
    map.put(PROTOCOL_MAX_FRAME_LENGTH, (long) Backend.MAX_ANSWER_BYTES);
    map.put(HEARTBEAT_INTERVAL, Duration.ofSeconds(10));
    map.put(RECONNECTION_BASE_DELAY, Duration.ofMillis(200));
    map.put(RECONNECTION_MAX_DELAY, Duration.ofSeconds(10));
    map.put(SOCKET_KEEP_ALIVE, true);
    // A server's warning is logged with the statement's values.
    map.put(REQUEST_LOG_WARNINGS, false);
    map.put(MONITOR_REPORTING_ENABLED, false);
    map.put(METRICS_FACTORY_CLASS, "NoopMetricsFactory");
    map.put(TIMESTAMP_GENERATOR_FORCE_JAVA_CLOCK, true);
    map.put(SESSION_LEAK_THRESHOLD, 0);
    map.put(NETTY_DAEMON, true);
    map.put(NETTY_IO_SIZE, 1);
    map.put(NETTY_ADMIN_SIZE, 1);
    map.put(NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0);
    map.put(NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0);
    return map;
  }

  /** Gives each new connection the secrets as they are then. */
  private static final class Login extends PlainTextAuthProviderBase {
    private final @Nullable Secret user;
    private final Secret password;

    Login(@Nullable Secret user, Secret password) {
      super("");
      this.user = user;
      this.password = password;
    }

    @Override
    protected Credentials getCredentials(EndPoint node, String authenticator) {
      String name = user == null ? "token" : user.current();
      return new Credentials(name.toCharArray(), password.current().toCharArray());
    }
  }

  /** The driver's own request for a bundle's metadata would wait for ever. */
  private static final class Bundle extends CloudConfigFactory {
    private final int millis;

    Bundle(Duration patience) {
      millis = Ints.saturatedCast(patience.toMillis());
    }

    @Override
    protected BufferedReader fetchProxyMetadata(URL service, SSLContext tls) throws IOException {
      HttpsURLConnection connection = (HttpsURLConnection) service.openConnection();
      connection.setSSLSocketFactory(tls.getSocketFactory());
      connection.setConnectTimeout(millis);
      connection.setReadTimeout(millis);
      return new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
    }
  }
}
