package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The packaged application as a process on a free loopback port: the jar, or the native binary that
 * the system property {@code tributary.binary} names. It ends with this JVM at the latest.
 */
public final class Tributary implements AutoCloseable {
  private static final Pattern LISTENING =
      Pattern.compile("Listening on: (https?)://[^\\s\"]+:(\\d+)");
  private static final Duration LIMIT = Duration.ofMinutes(3);
  private static final String BINARY = System.getProperty("tributary.binary", "");
  private static Tributary examples;

  /** How a process ended, and what it wrote. */
  public record Exit(int code, String out, String err) {}

  /** What to start. */
  public static final class Launch {
    private final List<String> arguments = new ArrayList<>();
    private final List<String> runtimeOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private List<String> program = List.of();
    private File directory;

    private Launch() {}

    public Launch arguments(String... more) {
      arguments.addAll(List.of(more));
      return this;
    }

    public Launch environment(Map<String, String> more) {
      environment.putAll(more);
      return this;
    }

    /** Sets a setting, such as {@code tributary.query.timeout}, through the environment. */
    public Launch set(String setting, Object value) {
      String variable = setting.replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
      return environment(Map.of(variable, value.toString()));
    }

    /** Options that both the JVM and a native image know, such as {@code -Xmx256m}. */
    public Launch runtimeOptions(String... more) {
      runtimeOptions.addAll(List.of(more));
      return this;
    }

    /** Runs an installed copy, in its own working directory, instead of what is in target/. */
    public Launch installed(List<String> command, Path workingDirectory) {
      program = command;
      directory = workingDirectory.toFile();
      return this;
    }

    /** Starts it, and waits until it listens. */
    public Tributary start() {
      Tributary server = new Tributary(this);
      server.awaitListening();
      return server;
    }

    /** Starts it with its listener switched off, and waits until it is up or has exited. */
    public Tributary startWithoutListener() {
      Tributary server = new Tributary(set("quarkus.http.host-enabled", false));
      Eventually.holds(() -> !server.process.isAlive() || server.log().contains("started in"));
      return server;
    }

    /** Starts it, and waits for nothing. */
    public Tributary spawn() {
      return new Tributary(this);
    }

    /** Starts it, and waits until it exits. */
    public Exit run() {
      return new Tributary(this).awaitExit();
    }

    private List<String> command() {
      List<String> command = new ArrayList<>();
      if (!program.isEmpty()) {
        command.addAll(program);
      } else if (isNative()) {
        command.add(BINARY);
        command.addAll(runtimeOptions);
      } else {
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // A process that lives for seconds never repays the optimising compiler.
        command.add("-XX:TieredStopAtLevel=1");
        command.addAll(runtimeOptions);
        command.addAll(List.of("-jar", "target/quarkus-app/quarkus-run.jar"));
      }
      command.addAll(arguments);
      return command;
    }
  }

  private final Path out;
  private final Path err;
  private final Process process;
  private final String credential;
  private HttpClient client;
  private HttpClient http2Client;
  private URI base;

  private Tributary(Tributary server, String credential) {
    this.out = server.out;
    this.err = server.err;
    this.process = server.process;
    this.client = server.client;
    this.base = server.base;
    this.credential = credential;
  }

  private Tributary(Launch launch) {
    credential = null;
    Path directory = Cleanup.temporaryDirectory();
    out = directory.resolve("out");
    err = directory.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(launch.command())
            .directory(launch.directory)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("TRIBUTARY_.*|.*JAVA.*_OPTIONS"));
    builder.environment().put("TZ", "Australia/Adelaide");
    builder.environment().put("TRIBUTARY_HTTP_PORT", "0");
    builder.environment().putAll(launch.environment);
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Cleanup.atExit(this);
  }

  public static Launch launch() {
    return new Launch();
  }

  /** With the shared servers' credentials in the environment. */
  public static Launch serving(Path context, Path pipelines) {
    return launch()
        .arguments("--ctx", context.toString(), "--pipeline", pipelines.toString())
        .environment(SampleData.environment());
  }

  /** One process that serves the examples with default settings. Do not close it. */
  public static synchronized Tributary examples() {
    if (examples == null) {
      examples = serving(SampleData.context(), SampleData.pipelines()).start();
    }
    return examples;
  }

  public static boolean isNative() {
    return !BINARY.isEmpty();
  }

  /** The same process, called with this API key or token. */
  public Tributary as(String bearer) {
    return new Tributary(this, bearer);
  }

  public URI uri(String path) {
    return URI.create(base + path);
  }

  public int port() {
    return base.getPort();
  }

  public long pid() {
    return process.pid();
  }

  /** Standard output so far, which is the log. */
  public String log() {
    return read(out);
  }

  public String errors() {
    return read(err);
  }

  public Reply get(String path) {
    return send(request(path));
  }

  public Reply post(String path, String json) {
    return send(request(path, json));
  }

  public Reply execute(String pipeline, String json) {
    return post("/" + pipeline + "/execute", json);
  }

  public Reply query(String sql) {
    return post("/query", Reply.JSON.createObjectNode().put("sql", sql).toString());
  }

  /** The sum of the samples whose name and labels start with {@code series}. */
  public double metric(String series) {
    return send(request("/q/metrics").header("Accept", "text/plain"))
        .text()
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElseThrow(() -> new AssertionError("There is no series " + series));
  }

  /** Waits until no query runs, and all that queries held is given back. */
  public void awaitIdle() {
    Eventually.holds(() -> metric("tributary_queries_running") == 0);
    for (String held : List.of("memory_arrow", "memory_request", "memory_response", "spill")) {
      Eventually.holds(() -> metric("tributary_" + held + "_used_bytes") == 0);
    }
  }

  /** The data of the readiness check. */
  public JsonNode health() {
    return get("/q/health/ready").json().findValue("data");
  }

  public HttpRequest.Builder request(String path) {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri(path)).timeout(LIMIT);
    return credential == null ? request : request.header("Authorization", "Bearer " + credential);
  }

  public HttpRequest.Builder request(String path, String json) {
    return request(path)
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(json));
  }

  public Reply send(HttpRequest.Builder request) {
    HttpResponse<String> response = send(request, HttpResponse.BodyHandlers.ofString());
    return new Reply(response.statusCode(), response.headers(), response.body());
  }

  public CompletableFuture<Reply> sendAsync(HttpRequest.Builder request) {
    return CompletableFuture.supplyAsync(() -> send(request), Thread::startVirtualThread);
  }

  /** Returns when the headers have come. */
  public HttpResponse<InputStream> stream(HttpRequest.Builder request) {
    return send(request, HttpResponse.BodyHandlers.ofInputStream());
  }

  /** Sends SIGTERM, and does not wait. */
  public void terminate() {
    process.toHandle().destroy();
  }

  public Exit awaitExit() {
    if (!waitFor(LIMIT)) {
      throw new AssertionError("Tributary did not exit:\n" + log() + errors());
    }
    return new Exit(process.exitValue(), log(), errors());
  }

  @Override
  public void close() {
    process.destroyForcibly();
    waitFor(LIMIT);
  }

  private <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      HttpRequest built = request.build();
      boolean http2 = built.version().equals(Optional.of(HttpClient.Version.HTTP_2));
      return (http2 ? http2Client() : client).send(built, body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Without TLS, only the first request on a connection can upgrade it. */
  private synchronized HttpClient http2Client() throws IOException, InterruptedException {
    if (http2Client == null) {
      http2Client = newClient(HttpClient.Version.HTTP_2);
      http2Client.send(request("/health").build(), HttpResponse.BodyHandlers.discarding());
    }
    return http2Client;
  }

  private HttpClient newClient(HttpClient.Version version) {
    HttpClient.Builder builder = HttpClient.newBuilder().version(version);
    if (base.getScheme().equals("https")) {
      builder.sslContext(Certificates.shared().clientContext());
    }
    return builder.build();
  }

  private void awaitListening() {
    long giveUp = System.nanoTime() + LIMIT.toNanos();
    Matcher listening = LISTENING.matcher("");
    while (!listening.reset(log()).find()) {
      if (waitFor(Duration.ofMillis(20)) || System.nanoTime() - giveUp > 0) {
        throw new AssertionError("Tributary did not start:\n" + log() + errors());
      }
    }
    base = URI.create(listening.group(1) + "://127.0.0.1:" + listening.group(2));
    client = newClient(HttpClient.Version.HTTP_1_1);
  }

  private boolean waitFor(Duration time) {
    try {
      return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
