# Tributary's own settings and their defaults are in dev.tributary.Settings and
# docs/configuration.md. This file fits Quarkus to them.
quarkus:
  banner:
    enabled: false
  class-loading:
    removed-resources:
      # It stands in for the driver's use of JNR, which is left out, and so cannot be applied.
      "org.apache.cassandra:java-driver-core": com/datastax/oss/driver/internal/core/os/JnrLibcSubstitution.class
  package:
    jar:
      manifest:
        attributes:
          # Arrow reads the address of direct buffers.
          Add-Opens: java.base/java.nio
          Enable-Native-Access: ALL-UNNAMED
  http:
    host: ${tributary.http.host}
    port: ${tributary.http.port}
    limits:
      # The routes apply tributary.http.max-body-size themselves, to answer in the envelope.
      max-body-size: 1024G
    auth:
      # FrontDoor asks for tokens to be verified, and Quarkus would take API keys for bad ones.
      proactive: false
    cors:
      access-control-allow-credentials: false
      access-control-max-age: 10m
      exposed-headers: "*"
  oidc:
    tenant-enabled: false
    default-token-cache-enabled: false
    token:
      # Tokens are checked here, against the issuer's keys, and are never sent anywhere.
      allow-jwt-introspection: false
      allow-opaque-token-introspection: false
      # A new signing key is fetched at once, but made-up ones cannot flood the issuer.
      forced-jwk-refresh-interval: 30s
      issued-at-required: false
  shutdown:
    delay-enabled: true
    delay: ${tributary.shutdown.delay}
    timeout: ${tributary.shutdown.timeout}
  arc:
    # No bean is request-scoped, so Mutiny's callbacks need not carry that context.
    context-propagation:
      enabled: false
  log:
    console:
      format: "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5p [%c{1}] %s%e%n"
      json:
        enabled: ${tributary.log.json}
    category:
      # It announces its choice of allocator.
      "org.apache.arrow":
        level: WARN
      # It announces each scan.
      "org.apache.iceberg":
        level: WARN
      # It logs each failed connection with a stack trace. The source's own failure names the cause.
      "com.datastax":
        level: ERROR
      # It logs its settings, and a stack trace for each failed heartbeat. The probes report those.
      "org.mongodb.driver":
        level: ERROR
      # It logs every client's greeting and mistake, with the caller's text.
      "io.modelcontextprotocol":
        level: "OFF"
      # It warns of each connection that closes before the server's greeting, without naming it.
      "io.vertx.core.http.impl.HttpClientConnection":
        level: ERROR
  micrometer:
    binder:
      # These label by path, method or address, which callers choose.
      http-server:
        enabled: false
      http-client:
        enabled: false
      vertx:
        enabled: false
      grpc-client:
        enabled: false
      grpc-server:
        enabled: false
      # Its meters have no help text, which promtool refuses.
      netty:
        enabled: false
  otel:
    sdk:
      disabled: true
    instrument:
      # The spans are our own: these would record URLs, which carry the callers' values to sources.
      vertx-http: false
      rest: false
      grpc: false
  native:
    resources:
      includes: tributary-version.txt,console/*
