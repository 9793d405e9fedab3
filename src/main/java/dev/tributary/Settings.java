package dev.tributary;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Every setting, all read at run time. docs/configuration.md lists them, and a test compares. */
@ConfigMapping(prefix = "tributary")
public interface Settings {
  /** The context file. */
  Optional<Path> ctx();

  /** A pipeline file, or a directory of them. */
  Optional<Path> pipeline();

  Http http();

  Access access();

  Query query();

  Sources sources();

  MemoryLimits memory();

  Spill spill();

  Cache cache();

  Reload reload();

  Shutdown shutdown();

  Log log();

  Tracing tracing();

  /** Not {@code tributary.port}: Kubernetes sets TRIBUTARY_PORT for a Service of that name. */
  interface Http {
    /** The address to listen on. */
    @WithDefault("127.0.0.1")
    String host();

    /** The port to listen on; 0 picks a free one. */
    @WithDefault("8080")
    int port();

    /** A PEM certificate chain. With it, the port speaks only HTTPS. */
    Optional<Path> tlsCertificate();

    /** The certificate's PEM key. */
    Optional<Path> tlsKey();

    /** Further names that the listener answers to. */
    Optional<List<String>> allowedHosts();

    /** The sites whose pages may call the service. Without any there is no CORS. */
    Optional<List<String>> allowedOrigins();

    /** The largest request body. */
    @WithDefault("2M")
    MemorySize maxBodySize();
  }

  /** Who may do what. */
  interface Access {
    /** The file of API keys. */
    Optional<Path> keysFile();

    /** The rights of a caller without a credential. */
    Optional<List<String>> anonymous();

    Oidc oidc();
  }

  /** JSON Web Tokens. */
  interface Oidc {
    /** The tokens' {@code iss}, which is also where its keys are discovered. */
    Optional<String> issuer();

    /** What a token's {@code aud} must hold. */
    Optional<String> audience();

    /** An RSA public key in PEM, for an issuer that publishes none. */
    Optional<String> publicKey();

    /** The rights of every valid token. */
    Optional<List<String>> rights();

    /** The claim that lists a token's further rights. */
    Optional<String> rightsClaim();
  }

  /** Limits on queries. */
  interface Query {
    /** The deadline for a request's body to arrive, and again from then to the last byte. */
    @WithDefault("30s")
    Duration timeout();

    /** How many run at once; by default as many as the memory allows, up to 256. */
    OptionalInt maxRunning();

    /** How many more may wait. */
    @WithDefault("1024")
    int maxQueued();

    /** Threads for heavy work; by default one per core. */
    OptionalInt workers();

    /** The longest ad-hoc SQL, in characters. */
    @WithDefault("65536")
    int maxSqlLength();

    /** How many ad-hoc statements stay planned. */
    @WithDefault("256")
    int cachedPlans();

    /** Whether sources get more than their scans. */
    @WithDefault("true")
    boolean pushdown();
  }

  /** What holds for all sources. */
  interface Sources {
    /** Whether a source that cannot be reached stops the start. */
    @WithDefault("true")
    boolean required();

    /** How long a source may take to accept a connection or answer a probe. */
    @WithDefault("5s")
    Duration connectTimeout();

    /** How long a source may take to give its tables. */
    @WithDefault("60s")
    Duration schemaTimeout();

    /** The most connections open to one server. */
    @WithDefault("512")
    int maxConnections();

    /** How many queries read one source at once; by default three quarters of all that run. */
    OptionalInt maxRunning();

    /** How often sources are probed; 0 is never. */
    @WithDefault("10s")
    Duration probeInterval();

    /** How often schemas are read again; 0 is never. */
    @WithDefault("60s")
    Duration refreshInterval();
  }

  /** What is unset here, {@link MemoryBudget} derives. */
  interface MemoryLimits {
    /** What the whole process may use; by default the container's limit. */
    Optional<MemorySize> limit();

    /** The Arrow memory that queries share. */
    Optional<MemorySize> arrow();

    /** The Arrow memory of one query. */
    Optional<MemorySize> query();
  }

  /** Where sorts, aggregates, joins and windows go when they outgrow their memory. */
  interface Spill {
    /** By default the temporary directory. */
    Optional<Path> directory();

    /** The disk space that queries share; 0 turns spilling off. */
    @WithDefault("8G")
    MemorySize limit();
  }

  /** The results of pipelines that ask for a cache. */
  interface Cache {
    /** The heap that they share; by default an eighth of it, up to 256M. 0 turns the cache off. */
    Optional<MemorySize> size();
  }

  /** Following the files. */
  interface Reload {
    /** How often the context, pipeline and keys files are compared; 0 is never. */
    @WithDefault("2s")
    Duration interval();
  }

  /** What follows SIGTERM. */
  interface Shutdown {
    /** How long to go on serving while reporting not ready. */
    @WithDefault("0s")
    Duration delay();

    /** How long running requests then have to finish. */
    @WithDefault("35s")
    Duration timeout();
  }

  /** The log, on standard output. */
  interface Log {
    /** Whether each line is a JSON object. */
    @WithDefault("false")
    boolean json();

    /** Queries that take longer are logged; 0 logs none. */
    @WithDefault("5s")
    Duration slowQuery();
  }

  /** OpenTelemetry. */
  interface Tracing {
    /** An OTLP collector. Without one there is no tracing. */
    Optional<String> endpoint();

    /** {@code grpc} or {@code http/protobuf}. */
    @WithDefault("grpc")
    String protocol();
  }
}
